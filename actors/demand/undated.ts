import { variance } from "simple-statistics";
import { customerCount, historyOf, type Orders } from "../../world/catalogue.ts";
import { Purpose, Random } from "../../world/random.ts";
import { relativeRate } from "./customers.ts";
import { sumOf } from "./market/levels.ts";
import type { Scorer } from "./taste/scorer.ts";

const MOST_SCORES = 8_000_000;
const CUSTOMERS = { least: 100, most: 2500 };

/**
 * Orders without dates cannot say which products sell now, so taste infers that from the order of purchases. They do
 * say how concentrated sales are, and the levels keep to that. With no orders, all products sell alike.
 * @param fitted By product: its utility, as far as that is the same for every shopper.
 */
export function undatedLevels(
  scorer: Scorer,
  fitted: Float32Array,
  orders: Orders,
  sales: Float32Array,
): { level: Float32Array; appeal: Float32Array } {
  if (orders.product.length === 0) return { level: fitted.map(() => 1 / fitted.length), appeal: fitted };
  const next = nextShares(scorer, fitted, orders);
  const real = smoothedShares(sales);
  // The nth best seller gets the share of the real nth.
  const level = real.slice();
  real.sort();
  Int32Array.from(next.keys()).sort((a, b) => next[a] - next[b]).forEach((product, rank) =>
    level[product] = real[rank]
  );
  return { level, appeal: fitted.map((own, product) => own + Math.log(level[product] / next[product])) };
}

/** By product: its share of what the customers buy next. */
function nextShares(scorer: Scorer, fitted: Float32Array, orders: Orders): Float32Array {
  const count = Math.max(CUSTOMERS.least, Math.min(CUSTOMERS.most, MOST_SCORES / fitted.length));
  const shares = new Float64Array(fitted.length);
  const odds = new Float64Array(fitted.length);
  for (const customer of new Random(0, Purpose.fit, 4).permutation(customerCount(orders)).subarray(0, count)) {
    const history = historyOf(orders, customer);
    scorer.attend(history);
    for (let product = 0; product < odds.length; product++) {
      odds[product] = Math.exp(fitted[product] + scorer.affinity(product));
    }
    const weight = relativeRate(history.length, 1) / sumOf(odds);
    for (let product = 0; product < odds.length; product++) shares[product] += weight * odds[product];
  }
  const total = sumOf(shares);
  return new Float32Array(shares.map((share) => share / total));
}

/**
 * Part of the spread of past sales is luck, and matching it would make a run more concentrated than the shop. So each
 * product gets its posterior mean under a gamma prior with the shop's own mean and variance.
 */
export function smoothedShares(sales: Float32Array): Float32Array {
  const usual = sumOf(sales) / sales.length;
  const trust = Math.max(0, 1 - usual / variance(Array.from(sales)) || 0);
  return sales.map((count) => (1 - trust + (trust && trust * count / usual)) / sales.length);
}
