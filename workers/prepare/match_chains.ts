import { smoothedShares } from "../../actors/demand/match_shares.ts";
import { HISTORY_LENGTH } from "../../actors/demand/scorer.ts";
import { Taste } from "../../actors/demand/taste.ts";
import type { World } from "../../actors/world.ts";
import { customerCount, NONE } from "../../world/catalogue.ts";
import { countPairs, type Groups, historiesOfOrders, type Pairs } from "../../world/category_pairs.ts";
import type { SampleShopper } from "./sample_shoppers.ts";

const SWEEPS = 10;
const MOST_SHOPPERS = 4000;
const ROUNDS = 20;
/** About this share of a default run's purchases follows another agent's word, and not the buyer's own taste. */
const TIPPED_SHARE = 0.1;
/** A shopper who has found nothing on this many pages gives up. */
const MOST_PAGES = 12;
/** A pair of categories counts half once the orders should hold it this often by chance. */
const PRIOR_PAIRS = 10;
/** Likewise a product's sales in a sweep. */
const PRIOR_SALES = 10;

/**
 * Moves `habits.pairings` and `habits.constants` until sample shoppers who buy again and again pair categories, and
 * share out their purchases, as the customers did. The scorer predicts one purchase; over a chain of them, its small
 * errors add up. Each sweep has new shoppers and takes a shorter step, so that their luck averages out.
 */
export function matchChains(world: World, groups: Groups, shopperOf: (id: number) => SampleShopper): void {
  const { fit, habits, habits: { pairings, constants } } = world;
  const real = countPairs(groups, historiesOfOrders(world.orders));
  const shoppers = Math.min(MOST_SHOPPERS, 2 * customerCount(world.orders));
  const shares = smoothedShares(fit.sales);
  const taste = new Taste(fit, habits);
  for (let sweep = 0; sweep < SWEEPS && shoppers > 0; sweep++) {
    const baskets = Array.from(
      { length: shoppers },
      (_, at) => shop(shopperOf(sweep * shoppers + at), taste, world),
    );
    const simulated = countPairs(groups, baskets);
    const step = Math.min(0.6, 1.5 / (sweep + 1));
    pairings.forEach((pairing, cell) => {
      const trust = real.expected[cell] / (real.expected[cell] + PRIOR_PAIRS);
      pairings[cell] += step * (trust * (pmi(real, cell) - pmi(simulated, cell)) - (1 - trust) * pairing);
    });
    centre(pairings, real.expected);
    const bought = baskets.flat();
    const sales = new Int32Array(shares.length);
    for (const product of bought) sales[product]++;
    shares.forEach((share, product) => {
      constants[product] += step * Math.log((share * bought.length + PRIOR_SALES) / (sales[product] + PRIOR_SALES));
    });
  }
}

function pmi({ observed, expected }: Pairs, cell: number): number {
  return Math.log((observed[cell] + 1) / (expected[cell] + 1));
}

function shop(shopper: SampleShopper, taste: Taste, { habits, orders }: World): number[] {
  const { random, need } = shopper;
  const bought: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    if (random.next() >= need) continue;
    taste.attend(shopper.history);
    let best = random.next() < TIPPED_SHARE ? random.pick(orders.product) : NONE;
    let highest = habits.reservation;
    for (let page = 0; page < MOST_PAGES && best === NONE; page++) {
      for (const product of shopper.page()) {
        const utility = taste.utility(product) - Math.log(-Math.log(random.next()));
        if (utility > highest) [best, highest] = [product, utility];
      }
    }
    if (best === NONE) continue;
    bought.push(best);
    const history = new Int32Array(shopper.history.length + 1).fill(best);
    history.set(shopper.history);
    shopper.history = history.subarray(-HISTORY_LENGTH);
  }
  return bought;
}

/** Makes each row's and column's mean pull nothing, so that pairings leave the shares of categories alone. */
function centre(pairings: Float32Array, weights: Float64Array): void {
  const size = Math.sqrt(pairings.length);
  for (const [stride, along] of [[size, 1], [1, size]]) {
    for (let line = 0; line < size; line++) {
      const cells = Array.from({ length: size }, (_, at) => line * stride + at * along);
      const total = cells.reduce((sum, cell) => sum + weights[cell], 0);
      const pull = cells.reduce((sum, cell) => sum + weights[cell] * Math.exp(pairings[cell]), 0);
      if (total > 0) { for (const cell of cells) pairings[cell] -= Math.log(pull / total); }
    }
  }
}
