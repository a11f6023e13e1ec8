import { customerCount, historyOf, type Orders, type ShopData } from "../../world/catalogue.ts";
import type { Meaning } from "../../world/text/meaning.ts";
import { Purpose, Random } from "../../world/random.ts";
import type { Sequences } from "./links.ts";
import { type Choices, fitLogit } from "./logit.ts";
import { HISTORY_LENGTH, PRIORS, Scorer } from "./scorer.ts";
import { learnProfiles, type ProductProfiles } from "./product_profiles.ts";

/** Enough to settle a dozen weights. */
const MOST_HELD_CUSTOMERS = 4000;
/** The rest keep their last purchases, so that the traits are about as good as those learnt from every order. */
const HELD_SHARE = 1 / 3;
/** A large basket is not many independent choices. */
const MOST_CHOICES_PER_BASKET = 3;
const RIVAL_COUNT = 48;

/**
 * The weights of the scorer's features. They are fitted on last purchases that the traits have not seen: on purchases
 * that they have, the traits that remember best would be trusted, not those that predict best.
 */
export function fitWeights({ products, orders }: ShopData, meaning: Meaning): Record<string, number> {
  const random = new Random(0, Purpose.fit, 3);
  const eligible = random.permutation(customerCount(orders)).filter((customer) =>
    historyOf(orders, customer).length > 1
  );
  const held = eligible.subarray(0, Math.min(MOST_HELD_CUSTOMERS, Math.ceil(eligible.length * HELD_SHARE)));
  const earlier = withoutLastPurchases(orders, new Set(held));
  const choices = lastChoices(orders, held, learnProfiles(products, earlier, meaning), random);
  return named(fitLogit(choices, Object.values(PRIORS)));
}

function named(weights: ArrayLike<number>): Record<string, number> {
  return Object.fromEntries(Object.keys(PRIORS).map((name, index) => [name, weights[index]]));
}

/** How many of a customer's lines come before the last basket or, if there is only one, before the last line. */
function earlierLength({ offsets, basket }: Orders, customer: number): number {
  const baskets = basket.subarray(offsets[customer], offsets[customer + 1]);
  return baskets.findLastIndex((number) => number !== baskets.at(-1)) + 1 || baskets.length - 1;
}

function withoutLastPurchases(orders: Orders, held: Set<number>): Sequences {
  const offsets = new Int32Array(orders.offsets.length);
  const product = new Int32Array(orders.product.length);
  for (let customer = 0; customer < customerCount(orders); customer++) {
    const kept = historyOf(orders, customer).subarray(
      0,
      held.has(customer) ? earlierLength(orders, customer) : undefined,
    );
    product.set(kept, offsets[customer]);
    offsets[customer + 1] = offsets[customer] + kept.length;
  }
  return { offsets, product: product.subarray(0, offsets.at(-1)) };
}

/**
 * Each held purchase as a choice from the whole catalogue. The customer's own products are always among the options, or
 * repeat buying would hardly be seen. A sample stands for the rest, each weighted by how many it stands for.
 */
function lastChoices(orders: Orders, held: Int32Array, traits: ProductProfiles, random: Random): Choices {
  const scorer = new Scorer({ ...traits, weights: {} });
  const width = Object.keys(PRIORS).length;
  // Half of the rivals are drawn evenly and half by sales.
  const meanSales = traits.sales.reduce((sum, count) => sum + count, 0) / traits.sales.length;
  let total = 0;
  const totals = Float64Array.from(traits.sales, (count) => total += count + meanSales);

  const purchases = [...held].flatMap((customer) => {
    const history = historyOf(orders, customer);
    const length = earlierLength(orders, customer);
    const places = random.permutation(history.length - length).subarray(0, MOST_CHOICES_PER_BASKET);
    return Array.from(places, (place) => ({ earlier: history.subarray(0, length), bought: history[length + place] }));
  });
  const known = new Float32Array(purchases.length * (1 + HISTORY_LENGTH + RIVAL_COUNT));
  const features = new Float32Array(known.length * width);
  const offsets = new Int32Array(purchases.length + 1);
  let row = 0;
  purchases.forEach(({ earlier, bought }, choice) => {
    const own = new Set(earlier.subarray(-HISTORY_LENGTH));
    const rivals = Array.from({ length: RIVAL_COUNT }, () => random.weighted(totals));
    scorer.attend(earlier, earlier.length);
    for (const option of [...new Set([bought, ...own]), ...rivals.filter((rival) => !own.has(rival))]) {
      features.set(scorer.describe(option), row * width);
      known[row++] = own.has(option) ? 0 : -Math.log(RIVAL_COUNT * (traits.sales[option] + meanSales) / total);
    }
    offsets[choice + 1] = row;
  });
  return { features, offsets, chosen: offsets.subarray(0, -1), known };
}
