import { isHearsay } from "../../../memory/agent_memory.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import type { Agent } from "../../agent.ts";
import type { World } from "../../world.ts";
import { assumedWeights, EXPECTED_STARS } from "../../demand/choice.ts";
import type { Prior } from "../../demand/logit.ts";
import { PRIORS, Scorer } from "../../demand/scorer.ts";
import { TEXT_DIMENSIONS } from "../../demand/product_profiles.ts";

/** The best-selling categories get a weight each. The others are told apart by their products' text. */
const CATEGORIES = 32;
/** The price levels at which the effect of price may bend: about half, once and twice the typical price. */
const PRICE_BENDS = [-0.7, 0, 0.7];
const TASTE_COUNT = Object.keys(PRIORS).length;
const OFFER = [
  "priceChange",
  "walletShare",
  "unaffordable",
  "rating",
  "poorlyRated",
  "reviewed",
  "friendsFor",
  "friendsAgainst",
  "streams",
] as const;

/** A product's features: those that depend on the shopper or the day, and then those that never change. */
export const CHANGING_COUNT = TASTE_COUNT + OFFER.length;
export const FIXED_COUNT = 1 + PRICE_BENDS.length + CATEGORIES + TEXT_DIMENSIONS;

/** Where the features that a run reports lie. */
export const REPORTED_FEATURES = {
  priceChange: TASTE_COUNT + OFFER.indexOf("priceChange"),
  rating: TASTE_COUNT + OFFER.indexOf("rating"),
  friendsFor: TASTE_COUNT + OFFER.indexOf("friendsFor"),
  friendsAgainst: TASTE_COUNT + OFFER.indexOf("friendsAgainst"),
  streams: TASTE_COUNT + OFFER.indexOf("streams"),
};

/** What the local mind believes, held loosely. It stands wherever the panel has shown nothing, as before any sale. */
export function productPriors(world: World, scenario: Scenario): Prior[] {
  const { elasticity, friends, streams, reviews } = assumedWeights(scenario, world);
  const taste = Object.entries(PRIORS).map(([name, { deviation }]) => ({
    // Pages already favour what sells.
    mean: world.habits.tasteWeight * (world.fit.weights[name] - Number(name === "popularity")),
    deviation,
  }));
  const offer: Record<typeof OFFER[number], Prior> = {
    priceChange: { mean: -elasticity / world.habits.response, deviation: 1.5 },
    walletShare: { mean: 0, deviation: 3 },
    unaffordable: { mean: -1, deviation: 2 },
    rating: { mean: reviews, deviation: 0.5 },
    poorlyRated: { mean: 0, deviation: 1 },
    reviewed: { mean: 0, deviation: 0.5 },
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
  readonly #scorer: Scorer;
  /** The place of each category with a weight of its own. */
  readonly #places: Map<number, number>;
  readonly #changing = new Float64Array(CHANGING_COUNT);
  readonly #fixed = new Float64Array(FIXED_COUNT);
  /** The history that the scorer holds. */
  #history?: Int32Array;

  constructor(private readonly world: World) {
    const { category, sales } = world.fit;
    this.#scorer = new Scorer(world.fit);
    const totals = new Map<number, number>();
    category.forEach((group, product) => totals.set(group, (totals.get(group) ?? 0) + sales[product] + 1));
    totals.delete(NONE);
    const largest = [...totals].sort(([, a], [, b]) => b - a).slice(0, CATEGORIES);
    this.#places = new Map(largest.map(([group], place) => [group, place]));
  }

  changing(agent: Agent, product: number, discount: number): Float64Array {
    const { shop, state } = agent;
    this.#attend(state.history);
    const features = this.#changing;
    features.set(this.#scorer.describe(product));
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
    features[at++] = Math.log(shop.view.priceFactor[product] * (1 - discount));
    features[at++] = Math.min(1, priceCents / (state.walletCents + 1));
    features[at++] = Number(priceCents > state.walletCents);
    features[at++] = (rating ?? EXPECTED_STARS) - EXPECTED_STARS;
    features[at++] = Number((rating ?? EXPECTED_STARS) < 3);
    features[at++] = Number(rating !== null);
    features[at++] = praise;
    features[at++] = warning;
    features[at++] = pitch;
    return features;
  }

  /** Goes by the history and not the agent, whose history grows between two purchases of one round. */
  #attend(history: Int32Array): void {
    const held = this.#history;
    if (held?.length === history.length && held.every((product, at) => product === history[at])) return;
    this.#scorer.attend(this.#history = history.slice(), history.length);
  }

  fixed(product: number): Float64Array {
    const { priceLevel, category, texts } = this.world.fit;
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
