import { customerCount, historyOf, type Orders, type ShopData } from "../../../world/catalogue.ts";
import type { Meaning } from "../../../world/text/meaning.ts";
import { orderStarts } from "../../../world/order_starts.ts";
import { Purpose, Random } from "../../../world/random.ts";
import { findKinds, type Kinds } from "../kinds.ts";
import type { Sequences } from "./links.ts";
import { type Choices, fitLogit } from "../logit.ts";
import { HISTORY_LENGTH } from "./history.ts";
import { PRIORS, Scorer } from "./scorer.ts";
import { learnProfiles, type ProductProfiles } from "./product_profiles.ts";

/** Enough to settle a dozen weights. */
const MOST_HELD_CUSTOMERS = 4000;
/** The rest keep their last orders, so that the profiles are about as good as those learnt from every order. */
const HELD_SHARE = 1 / 3;
/** A large basket is not many independent choices. */
const MOST_CHOICES_PER_BASKET = 3;
const RIVAL_COUNT = 48;

/**
 * The weights of the scorer's features. They are fitted on last orders that the profiles have not seen: on purchases
 * that they have, the profiles that remember best would be trusted, not those that predict best.
 */
export function fitWeights({ products, orders }: ShopData, meaning: Meaning): Record<string, number> {
  const random = new Random(0, Purpose.fit, 3);
  const eligible = random.permutation(customerCount(orders)).filter((customer) =>
    historyOf(orders, customer).length > 1
  );
  const held = eligible.subarray(0, Math.min(MOST_HELD_CUSTOMERS, Math.ceil(eligible.length * HELD_SHARE)));
  const starts = orderStarts(orders);
  const cuts = new Map(Array.from(held, (customer) => {
    return [customer, starts.subarray(orders.offsets[customer], orders.offsets[customer + 1]).lastIndexOf(1)];
  }));
  const kinds = findKinds(products, orders, meaning);
  const choices = lastChoices(orders, cuts, learnProfiles(products, cutShort(orders, cuts), meaning), kinds, random);
  return named(fitLogit(choices, Object.values(PRIORS)));
}

function named(weights: ArrayLike<number>): Record<string, number> {
  return Object.fromEntries(Object.keys(PRIORS).map((name, index) => [name, weights[index]]));
}

/** @param cuts By customer, how many of its lines stay. */
function cutShort(orders: Orders, cuts: Map<number, number>): Sequences {
  const offsets = new Int32Array(orders.offsets.length);
  const product = new Int32Array(orders.product.length);
  for (let customer = 0; customer < customerCount(orders); customer++) {
    const kept = historyOf(orders, customer).subarray(0, cuts.get(customer));
    product.set(kept, offsets[customer]);
    offsets[customer + 1] = offsets[customer] + kept.length;
  }
  return { offsets, product: product.subarray(0, offsets.at(-1)) };
}

/**
 * Each held purchase as a choice from the whole catalogue. The customer's own products are always among the options, or
 * repeat buying would hardly be seen. A sample stands for the rest, each weighted by how many it stands for.
 */
function lastChoices(
  orders: Orders,
  cuts: Map<number, number>,
  profiles: ProductProfiles,
  kinds: Kinds,
  random: Random,
): Choices {
  const scorer = new Scorer({ ...profiles, weights: {} }, kinds);
  const width = Object.keys(PRIORS).length;
  // Half of the rivals are drawn evenly and half by sales.
  const meanSales = profiles.sales.reduce((sum, count) => sum + count, 0) / profiles.sales.length;
  let total = 0;
  const totals = Float64Array.from(profiles.sales, (count) => total += count + meanSales);

  const purchases = [...cuts].flatMap(([customer, length]) => {
    const history = historyOf(orders, customer);
    // Files seldom keep the order in which a basket was filled.
    const basket = random.permutation(history.length - length).map((place) => history[length + place]);
    return Array.from(random.permutation(basket.length).subarray(0, MOST_CHOICES_PER_BASKET), (place) => ({
      earlier: history.subarray(0, length).subarray(-HISTORY_LENGTH),
      basket: basket.subarray(0, place),
      bought: basket[place],
    }));
  });
  const known = new Float32Array(purchases.reduce((rows, { earlier }) => rows + 1 + earlier.length + RIVAL_COUNT, 0));
  const features = new Float32Array(known.length * width);
  const offsets = new Int32Array(purchases.length + 1);
  let row = 0;
  purchases.forEach(({ earlier, basket, bought }, choice) => {
    const own = new Set(earlier);
    const rivals = Array.from({ length: RIVAL_COUNT }, () => random.weighted(totals));
    scorer.attend(earlier);
    for (const product of basket) scorer.putInBasket(product);
    for (const option of [...new Set([bought, ...own]), ...rivals.filter((rival) => !own.has(rival))]) {
      if (option !== bought && basket.includes(option)) continue;
      features.set(scorer.describe(option), row * width);
      known[row++] = own.has(option) ? 0 : -Math.log(RIVAL_COUNT * (profiles.sales[option] + meanSales) / total);
    }
    offsets[choice + 1] = row;
  });
  return { features, offsets, chosen: offsets.subarray(0, -1), known };
}
