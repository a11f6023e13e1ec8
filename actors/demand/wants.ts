import { NONE, type Product } from "../../world/catalogue.ts";
import { countPairs, groupByCategory, type Groups, type Histories, type Pairs } from "../../world/category_pairs.ts";

const PAIRED_CATEGORIES = 16;
/** How many of its latest purchases draw a shopper to the categories that go with theirs. */
const PAIRED_PURCHASES = 3;
/** A pair of categories counts half once it should occur this often by chance. */
const PRIOR_PAIRS = 40;

/** What a need is for. Taste says which product suits a shopper; this says which sort of product it is out to buy. */
export interface Wants {
  /** By kind, in log-odds. */
  kinds: Float32Array;
  /** By product: its place among the largest categories; the last for all smaller ones, and NONE for none. */
  groupOf: Int32Array;
  /** Groups × groups: the log-odds that a late purchase in one adds to the other. */
  pairings: Float32Array;
}

export function groupsOf(products: Product[], purchases: Int32Array): Groups {
  return groupByCategory(products, purchases, PAIRED_CATEGORIES);
}

/** What an agent's latest purchases add to each group. */
export function fillPairings(sums: Float32Array, { groupOf, pairings }: Wants, history: Int32Array): void {
  sums.fill(0);
  for (let line = Math.max(0, history.length - PAIRED_PURCHASES); line < history.length; line++) {
    const group = groupOf[history[line]];
    for (let other = 0; other < sums.length && group !== NONE; other++) {
      sums[other] += pairings[group * sums.length + other];
    }
  }
}

/** Moves the pairings, in place, so that simulated buyers pair categories more as the real ones did. */
export function improvePairings(
  { pairings }: Wants,
  groups: Groups,
  real: Pairs,
  simulated: Histories,
  step: number,
): void {
  const played = countPairs(groups, simulated);
  const pmi = ({ observed, expected }: Pairs, cell: number): number =>
    Math.log((observed[cell] + 1) / (expected[cell] + 1));
  pairings.forEach((_, cell) => {
    const pairs = Math.min(real.expected[cell], played.expected[cell]);
    pairings[cell] += step * pairs / (pairs + PRIOR_PAIRS) * (pmi(real, cell) - pmi(played, cell));
  });
}
