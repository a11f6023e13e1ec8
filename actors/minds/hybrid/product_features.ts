import { isHearsay } from "../../../memory/agent_memory.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import type { Agent } from "../../agent.ts";
import type { World } from "../../world.ts";
import { EXPECTED_STARS } from "../../demand/reputation.ts";
import { Shopper, UNPLANNED_TASTE } from "../../demand/shopper.ts";
import type { Prior } from "../../demand/logit.ts";
import { PRIORS, PRODUCT_FEATURES } from "../../demand/taste/scorer.ts";
import { TEXT_DIMENSIONS } from "../../demand/taste/product_profiles.ts";

/** The best-selling categories get a weight each. The others are told apart by their products' text. */
const CATEGORIES = 32;
/** The price levels at which the effect of price may bend: about half, once and twice the typical price. */
const PRICE_BENDS = [-0.7, 0, 0.7];
/** A product that has never sold has next to none, which says little of how a model will take to it. */
const LEAST_APPEAL = -4;
const TASTE_COUNT = Object.keys(PRIORS).length;
const OFFER = [
  "appeal",
  "pull",
  "priceChange",
  "walletShare",
  "unaffordable",
  "rating",
  "poorlyRated",
  "reviewed",
  "sold",
  "badge",
  "position",
  "friendsFor",
  "friendsAgainst",
  "streams",
] as const;

/** A product's features: those that depend on the shopper or the day, and then those that never change. */
export const CHANGING_COUNT = TASTE_COUNT + OFFER.length;
export const FIXED_COUNT = 1 + PRICE_BENDS.length + CATEGORIES + TEXT_DIMENSIONS;

/** Where the features that a run reports lie. */
export const REPORTED_FEATURES = {
  pull: TASTE_COUNT + OFFER.indexOf("pull"),
  priceChange: TASTE_COUNT + OFFER.indexOf("priceChange"),
  rating: TASTE_COUNT + OFFER.indexOf("rating"),
  friendsFor: TASTE_COUNT + OFFER.indexOf("friendsFor"),
  friendsAgainst: TASTE_COUNT + OFFER.indexOf("friendsAgainst"),
  streams: TASTE_COUNT + OFFER.indexOf("streams"),
};

/** What the local mind believes, held loosely. It stands wherever the panel has shown nothing, as before any sale. */
export function productPriors(world: World, scenario: Scenario): Prior[] {
  const { friends, streams } = scenario.assumptions;
  // What is the same for every shopper is in `appeal` and `pull`, and the panel corrects those through the others.
  const taste = Object.entries(PRIORS).map(([name, { deviation }], at) => ({
    mean: at < PRODUCT_FEATURES ? 0 : UNPLANNED_TASTE * world.demand.taste.weights[name],
    deviation,
  }));
  const offer: Record<typeof OFFER[number], Prior> = {
    appeal: { mean: UNPLANNED_TASTE, deviation: 0.5 },
    pull: { mean: 1, deviation: 0.5 },
    priceChange: { mean: 0, deviation: 1.5 },
    walletShare: { mean: 0, deviation: 3 },
    unaffordable: { mean: -1, deviation: 2 },
    rating: { mean: 0, deviation: 0.5 },
    poorlyRated: { mean: 0, deviation: 1 },
    reviewed: { mean: 0, deviation: 0.5 },
    sold: { mean: 0, deviation: 0.3 },
    badge: { mean: 0, deviation: 0.7 },
    position: { mean: 0, deviation: 0.7 },
    friendsFor: { mean: friends, deviation: 2 },
    friendsAgainst: { mean: -friends, deviation: 2 },
    streams: { mean: streams, deviation: 2 },
  };
  const unknown = (length: number, deviation: number): Prior[] =>
    Array.from({ length }, () => ({ mean: 0, deviation }));
  return [
    ...taste,
    ...OFFER.map((name) => offer[name]),
    ...unknown(1 + PRICE_BENDS.length, 1.5),
    ...unknown(CATEGORIES, 2),
    ...unknown(TEXT_DIMENSIONS, 0.7),
  ];
}

/** What can draw a shopper to a product, as numbers. Each call overwrites the array that the last one returned. */
export class ProductFeatures {
  readonly #shopper: Shopper;
  /** The place of each category with a weight of its own. */
  readonly #places: Map<number, number>;
  readonly #changing = new Float64Array(CHANGING_COUNT);
  readonly #fixed = new Float64Array(FIXED_COUNT);

  constructor(private readonly world: World, scenario: Scenario) {
    const { kinds: { kind: category }, taste: { sales } } = world.demand;
    this.#shopper = new Shopper(world, scenario);
    const totals = new Map<number, number>();
    category.forEach((group, product) => totals.set(group, (totals.get(group) ?? 0) + sales[product] + 1));
    const largest = [...totals].sort(([, a], [, b]) => b - a).slice(0, CATEGORIES);
    this.#places = new Map(largest.map(([group], place) => [group, place]));
  }

  changing(agent: Agent, product: number, discount: number): Float64Array {
    const { shop, state } = agent;
    const features = this.#changing;
    features.set(this.#shopper.attend(agent).scorer.describe(product));
    let [praise, warning, pitch] = [0, 0, 0];
    for (const memory of agent.recall()) {
      if (memory.product !== product || !isHearsay(memory)) continue;
      const strength = Math.sign(memory.stance) * agent.memory.recency(memory);
      if (memory.kind === "stream") pitch = strength;
      else [praise, warning] = [Math.max(praise, strength), Math.max(warning, -strength)];
    }
    const priceCents = shop.priceCents(product, discount) ?? 0;
    const rating = shop.rating(product);
    let at = TASTE_COUNT;
    features[at++] = Math.max(LEAST_APPEAL, this.world.demand.calibration.appeal[product]);
    features[at++] = Math.log(shop.view.pull[product] || 1) + this.#shopper.discountLift(product, discount);
    features[at++] = Math.log(shop.view.priceFactor[product] * (1 - discount));
    features[at++] = Math.min(1, priceCents / (state.walletCents + 1));
    features[at++] = Number(priceCents > state.walletCents);
    features[at++] = (rating ?? EXPECTED_STARS) - EXPECTED_STARS;
    features[at++] = Number((rating ?? EXPECTED_STARS) < 3);
    features[at++] = Number(rating !== null);
    features[at++] = Math.log1p(shop.sold(product) ?? 0);
    features[at++] = shop.view.badged[product];
    features[at++] = Math.log(1 + Math.max(0, agent.page?.indexOf(product) ?? 0));
    features[at++] = praise;
    features[at++] = warning;
    features[at++] = pitch;
    return features;
  }

  fixed(product: number): Float64Array {
    const { taste: { priceLevel, texts }, kinds: { kind: category } } = this.world.demand;
    const features = this.#fixed.fill(0);
    features[0] = priceLevel[product];
    PRICE_BENDS.forEach((bend, index) => features[1 + index] = Math.max(0, priceLevel[product] - bend));
    const place = this.#places.get(category[product]);
    if (place !== undefined) features[1 + PRICE_BENDS.length + place] = 1;
    features.set(
      texts.subarray(product * TEXT_DIMENSIONS, (product + 1) * TEXT_DIMENSIONS),
      FIXED_COUNT - TEXT_DIMENSIONS,
    );
    return features;
  }
}
