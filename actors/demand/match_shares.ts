import { mean, variance } from "simple-statistics";
import type { Habits } from "./habits.ts";

/** Pages as shoppers would meet them. Page `p` has the places from `offsets[p]` up to `offsets[p + 1]`. */
export interface Pages {
  offsets: number[];
  /** By page, how often its shopper comes. */
  weight: number[];
  // By place:
  product: number[];
  affinity: number[];
  /** The cosine between the product and the shopper's latest. */
  likeness: number[];
  owned: boolean[];
}

/** What the purchases from those pages should come to. */
export interface Targets {
  sales: Float32Array;
  /** The share of pages that sell. */
  conversion: number;
  repeatShare: number;
  /** The mean over purchases. */
  likeness: number;
}

type ShareHabits = Omit<Habits, "groupOf" | "pairings">;

const SWEEPS = 40;
/** Whatever the page has done for a shopper's taste, the shopper still minds it. */
const LEAST_TASTE_WEIGHT = 0.25;
/** The change of the taste weight, in a sweep, for each unit of likeness that is missing. */
const TASTE_STEP = 3;
/** A product that the sample hardly showed keeps a constant near 0, since its expected sales are mostly luck. */
const PRIOR_SHOWINGS = 2;
/** Added to both sides of each ratio, as a share of the average product's sales. */
const PRIOR_SHARE = 0.02;

/**
 * Finds the habits under which these pages sell like the shop, by Berry's contraction: each constant moves by the log
 * of its product's target over its expected sales. Expectations are exact, so no whim adds noise.
 */
export function matchShares(pages: Pages, targets: Targets): ShareHabits {
  const { repeatShare } = targets;
  const shares = smoothedShares(targets.sales);
  const constants = new Float32Array(shares.length);
  const showings = new Int32Array(shares.length);
  for (const product of pages.product) showings[product]++;
  const habits = { reservation: 3, constants, tasteWeight: 0.6, repeatShare, repeatConstant: 0, response: 1 };
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const { sales, total, conversion, repeats, likeness, response } = expect(pages, habits);
    if (total === 0) break;
    const prior = PRIOR_SHARE * total / shares.length;
    shares.forEach((share, product) => {
      const step = Math.log((share * total + prior) / (sales[product] + prior));
      constants[product] = (constants[product] + step) * showings[product] / (showings[product] + PRIOR_SHOWINGS);
    });
    habits.reservation += Math.log(conversion / targets.conversion);
    habits.repeatConstant += Math.log((repeatShare * total + prior) / (repeats + prior));
    habits.tasteWeight = clamp(habits.tasteWeight + TASTE_STEP * (targets.likeness - likeness), LEAST_TASTE_WEIGHT, 1);
    habits.response = response;
  }
  return habits;
}

/** With Gumbel whims, a page sells if its best product beats the reservation, and a logit says which is best. */
function expect({ offsets, weight, product, affinity, likeness, owned }: Pages, habits: ShareHabits) {
  const { constants, tasteWeight, repeatConstant, reservation } = habits;
  const sales = new Float64Array(constants.length);
  const sums = { visits: 0, total: 0, repeats: 0, likeness: 0, response: 0 };
  const pulls: number[] = [];
  for (let page = 0; page < weight.length; page++) {
    const [first, end] = [offsets[page], offsets[page + 1]];
    let pull = 0;
    for (let place = first; place < end; place++) {
      const utility = tasteWeight * affinity[place] + constants[product[place]] + (owned[place] ? repeatConstant : 0);
      pull += pulls[place - first] = Math.exp(utility - reservation);
    }
    const chance = -Math.expm1(-pull);
    sums.visits += weight[page];
    if (chance === 0) continue;
    for (let place = first; place < end; place++) {
      const share = pulls[place - first] / pull;
      const bought = weight[page] * chance * share;
      sales[product[place]] += bought;
      sums.total += bought;
      sums.likeness += bought * likeness[place];
      sums.response += bought * (1 - share + share * pull * (1 - chance) / chance);
      if (owned[place]) sums.repeats += bought;
    }
  }
  const { visits, total, repeats } = sums;
  return {
    sales,
    total,
    repeats,
    conversion: total / visits,
    likeness: sums.likeness / total,
    response: sums.response / total,
  };
}

/**
 * Part of the spread of past sales is luck, and matching it would make the simulation more concentrated than the shop.
 * So each product gets its posterior mean under a gamma prior with the shop's own mean and variance.
 */
export function smoothedShares(sales: Float32Array): Float64Array {
  const counts = Array.from(sales);
  const [usual, spread] = [mean(counts), variance(counts)];
  const trust = spread > usual ? 1 - usual / spread : 0;
  return Float64Array.from(counts, (count) => (1 - trust + (trust && trust * count / usual)) / counts.length);
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}
