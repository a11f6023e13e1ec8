import { customerCount, historyOf, type Orders } from "../../world/catalogue.ts";
import { HISTORY_LENGTH } from "./scorer.ts";

/** What makes a society of local minds buy like a shop's customers. A calibration finds it. */
export interface Habits {
  /** The utility of buying nothing, set so that agents buy at the shop's rate. */
  reservation: number;
  /** By product, the utility that brings its share of purchases to what it is in the orders. */
  constants: Float32Array;
  /** How much of the fitted taste counts on a page. Less than all, since the page was picked for that taste. */
  tasteWeight: number;
  /** The share of purchases that are of a product which the buyer bought lately. */
  repeatShare: number;
  /** The utility of such a product that brings this share about. */
  repeatConstant: number;
  /** By product, its group of categories; `NONE` for one without a category. */
  groupOf: Int32Array;
  /** Groups × groups: the utility that a late purchase in one adds to the other, so that they are bought together. */
  pairings: Float32Array;
  /** The percent more demand for 0.01 more utility. Under 1, since a shopper who is sure to buy cannot get surer. */
  response: number;
}

/** The share of visits that end in a purchase. Order files cannot reveal it. */
export const CONVERSION = 0.45;

/** A shop without orders is taken to have had these. */
const ASSUMED = { purchases: 20, repeats: 1 };

export function repeatShareOf(orders: Orders): number {
  let { purchases, repeats } = ASSUMED;
  for (let customer = 0; customer < customerCount(orders); customer++) {
    const history = historyOf(orders, customer);
    for (let line = 1; line < history.length; line++, purchases++) {
      if (history.subarray(Math.max(0, line - HISTORY_LENGTH), line).includes(history[line])) repeats++;
    }
  }
  return repeats / purchases;
}
