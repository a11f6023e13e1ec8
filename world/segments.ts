import { quantile } from "simple-statistics";
import { spanOf } from "./calendar.ts";
import { customerCount, NONE, type ShopData } from "./catalogue.ts";
import { InputError } from "./errors.ts";

const BUILT_IN = ["regular", "new", "lapsed", "high-spending"] as const;
const [REGULAR, NEW, LAPSED, HIGH_SPENDING] = BUILT_IN.keys();
/** A customer has lapsed once it has stayed away for longer than this share of all gaps between orders, and so long. */
const LAPSE = { shareOfGaps: 0.9, leastDays: 28 };
/** Of the customers who have not lapsed. */
const HIGH_SPENDING_SHARE = 0.2;

/** The groups of customers by which effects are shown, and at which offers can be aimed. */
export interface Segments {
  names: string[];
  /** By past customer, an index into `names`. */
  ofCustomer: Uint8Array;
  /** The segment of those who have yet to order; NONE where they are in that of the customer whom they take after. */
  ofNewcomers: number;
  /** How customers were sorted, in a sentence. */
  rule: string;
}

export function segmentNamesOf({ segmentNames }: ShopData): string[] {
  return segmentNames ?? [...BUILT_IN];
}

/** Throws an `InputError` for a name that is no segment of the shop's. */
export function findSegment(shop: ShopData, name: string): number {
  const names = segmentNamesOf(shop);
  const segment = names.findIndex((own) => own.toLowerCase() === name.toLowerCase());
  if (segment >= 0) return segment;
  throw new InputError(`The shop has no segment ${JSON.stringify(name)}: expected ${names.join(", ")}.`);
}

/** The user's own segments, or else ones that a shop could work out from its orders too. */
export function findSegments(shop: ShopData): Segments {
  const { products, orders, orders: { offsets, day, guest } } = shop;
  const names = segmentNamesOf(shop);
  if (shop.segmentNames && orders.segment) {
    return { names, ofCustomer: orders.segment, ofNewcomers: NONE, rule: "Segments are those of your orders." };
  }
  const gaps: number[] = [];
  const spent = new Float64Array(customerCount(orders)).map((_, customer) => {
    let cents = 0;
    for (let line = offsets[customer]; line < offsets[customer + 1]; line++) {
      cents += orders.quantity[line] * (orders.paidCents[line] || products[orders.product[line]].priceCents || 1);
      if (line > offsets[customer] && day[line] - day[line - 1] >= 1) gaps.push(day[line] - day[line - 1]);
    }
    return cents;
  });
  const end = spanOf(orders)?.end;
  const lapseDays = Math.max(LAPSE.leastDays, gaps.length && Math.round(quantile(gaps, LAPSE.shareOfGaps)));
  const hasLapsed = (customer: number): boolean => end! - day[offsets[customer + 1] - 1] > lapseDays;
  const active = spent.filter((_, customer) => !guest[customer] && !hasLapsed(customer)).sort();
  const high = active[Math.floor(active.length * (1 - HIGH_SPENDING_SHARE))];
  const ofDates = `New customers and guests have not ordered before; lapsed ones not in the last ${lapseDays} days. `;
  return {
    names,
    ofCustomer: Uint8Array.from(spent, (cents, at) => hasLapsed(at) ? LAPSED : cents >= high ? HIGH_SPENDING : REGULAR),
    ofNewcomers: NEW,
    rule: `${end ? ofDates : ""}High-spending customers are the fifth of the active ones who have spent most.`,
  };
}
