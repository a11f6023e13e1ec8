import { customerCount, type Orders } from "../../world/catalogue.ts";
import { InputError } from "../../world/errors.ts";

/** How often a shop's agents buy. A purchase is an order line. */
export interface Timing {
  /** Null where the orders have no dates. */
  daysPerRound: number | null;
  /** Purchases by the average agent in a round. */
  purchaseRate: number;
  /** An agent's purchases in a round for each unit of its pace, up to `MOST_PURCHASES`. */
  ratePerPace: number;
}

/** Without dates, and with them unless heavy buyers need shorter rounds. */
export const USUAL_RATE = 0.2;
/** In a round. A visit ends with its first purchase, and some visits find nothing. */
const MOST_PURCHASES = 0.85;
/** Shorter rounds would leave a run with too few purchases to study. */
const LEAST_DEFAULT_RATE = 0.05;
/** The share of all purchases that heavy buyers have no turns for, and that others make in their place. */
const OVERFLOW = { byDefault: 0.1, atMost: 0.35 };
/** A customer's own count of purchases is noisy, so its pace is drawn this far towards the average. */
const PACE_SHRINKAGE = 0.25;

/** How often a customer with so many past purchases buys, where the average has 1. */
export function paceOf(orders: Orders, purchases: number): number {
  if (purchases === 0 || orders.product.length === 0) return 1;
  return PACE_SHRINKAGE + (1 - PACE_SHRINKAGE) * purchases * customerCount(orders) / orders.product.length;
}

/** The purchases that an agent should make in a round. */
export function needOf(pace: number, { ratePerPace }: Pick<Timing, "ratePerPace">): number {
  return Math.min(MOST_PURCHASES, pace * ratePerPace);
}

/** Throws an `InputError` where agents cannot keep up with the customers in rounds of `daysPerRound`. */
export function timingOf(orders: Orders, daysPerRound?: number): Timing {
  const paces = pacesOf(orders);
  const meanRate = (ratePerPace: number): number =>
    paces.reduce((sum, { pace, share }) => sum + share * needOf(pace, { ratePerPace }), 0);
  const timing = (daysPerRound: number | null, purchaseRate: number): Timing => ({
    daysPerRound,
    purchaseRate,
    ratePerPace: largest((ratePerPace) => meanRate(ratePerPace) <= purchaseRate),
  });
  const ratePerDay = ratePerDayOf(orders);
  if (ratePerDay === null) {
    if (daysPerRound === undefined) return timing(null, USUAL_RATE);
    throw new InputError(
      `Cannot make a round ${daysPerRound} days long: that needs orders with dates over a day or more. ` +
        "Leave daysPerRound out.",
    );
  }
  const longestDays = (overflow: number, mostRate: number): number => {
    const rate = Math.min(mostRate, largest((rate) => meanRate(rate) >= (1 - overflow) * rate));
    return Number((Math.max(LEAST_DEFAULT_RATE, rate) / ratePerDay).toPrecision(2));
  };
  const days = daysPerRound ?? longestDays(OVERFLOW.byDefault, USUAL_RATE);
  const limit = longestDays(OVERFLOW.atMost, 0.75 * MOST_PURCHASES);
  if (days <= limit) return timing(days, days * ratePerDay);
  throw new InputError(
    `Cannot make a round ${days} days long: customers make ${(days * ratePerDay).toPrecision(2)} purchases in that ` +
      `time, some far more, and an agent makes one a turn. Set daysPerRound to ${limit} or less, with more rounds.`,
  );
}

/** Purchases by the average customer in a day, from the shop's first order to its last. */
function ratePerDayOf(orders: Orders): number | null {
  let [first, last, dated] = [Infinity, -Infinity, 0];
  for (const day of orders.day) {
    if (Number.isNaN(day)) continue;
    first = Math.min(first, day);
    last = Math.max(last, day);
    dated++;
  }
  if (dated < orders.day.length / 2 || !(last - first >= 1)) return null;
  return orders.product.length / customerCount(orders) / (Math.floor(last) - Math.floor(first) + 1);
}

function pacesOf(orders: Orders): { pace: number; share: number }[] {
  const { offsets } = orders;
  const byCount = Map.groupBy(offsets.subarray(1), (end, customer) => end - offsets[customer]);
  if (byCount.size === 0) return [{ pace: 1, share: 1 }];
  return Array.from(byCount, ([count, { length }]) => ({
    pace: paceOf(orders, count),
    share: length / customerCount(orders),
  }));
}

/** The largest rate that passes a test which all smaller ones pass too. */
function largest(passes: (rate: number) => boolean): number {
  let [low, high] = [0, MOST_PURCHASES / PACE_SHRINKAGE];
  for (let step = 0; step < 40; step++) {
    const middle = (low + high) / 2;
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}
