import { NONE } from "../../world/catalogue.ts";
import { dot } from "../../world/text/vectors.ts";
import { COMPANION_COUNT } from "./companions.ts";
import { addRow, CONTEXT_LENGTH, HISTORY_LENGTH, recencyShare } from "./history.ts";
import type { Prior } from "./logit.ts";
import { TASTE_DIMENSIONS } from "./placement.ts";
import { type ProductProfiles, TEXT_DIMENSIONS } from "./product_profiles.ts";

export { HISTORY_LENGTH };

/** The features, in the order that `Scorer.describe` writes them, with the weights that hold until orders say otherwise. */
export const PRIORS: Record<string, Prior> = {
  popularity: { mean: 1, deviation: 0.3 },
  momentum: { mean: 0, deviation: 0.5 },
  newness: { mean: 0, deviation: 0.5 },
  eraGap: { mean: 0, deviation: 0.5 },
  taste: { mean: 0.6, deviation: 0.3 },
  text: { mean: 2, deviation: 1 },
  boughtTogether: { mean: 2, deviation: 2 },
  sameBrand: { mean: 0.5, deviation: 0.5 },
  sameCategory: { mean: 0.5, deviation: 0.5 },
  priceGap: { mean: -0.2, deviation: 0.2 },
  boughtBefore: { mean: -2, deviation: 3 },
  boughtLately: { mean: -2, deviation: 3 },
};

/** Scores products for one shopper at a time, on the logit scale of "which product is bought next". Never allocates. */
export class Scorer {
  readonly #traits: ProductProfiles;
  readonly #weights: Float64Array;
  readonly #features: Float64Array;
  // Means over the shopper's history, weighted by recency.
  readonly #taste = new Float32Array(TASTE_DIMENSIONS);
  readonly #text = new Float32Array(TEXT_DIMENSIONS);
  #era = 0;
  #priceLevel = 0;
  // Sums of the same kind, by product or group. Only the entries that a history touched are cleared for the next.
  readonly #together: Float32Array;
  readonly #bought: Float32Array;
  readonly #brands: Float32Array;
  readonly #categories: Float32Array;
  readonly #history = new Int32Array(HISTORY_LENGTH);
  #count = 0;

  constructor(fit: ProductProfiles & { weights: Record<string, number> }) {
    this.#traits = fit;
    this.#weights = Float64Array.from(Object.keys(PRIORS), (name) => fit.weights[name]);
    this.#features = new Float64Array(this.#weights.length);
    this.#together = new Float32Array(fit.sales.length);
    this.#bought = new Float32Array(fit.sales.length);
    this.#brands = new Float32Array(fit.sales.length);
    this.#categories = new Float32Array(fit.sales.length);
  }

  /** Turns to a shopper who bought the first `length` products of `history`, oldest first. */
  attend(history: Int32Array, length: number): void {
    this.#forget();
    const { signals, texts, companions, strengths, era, priceLevel, brand, category } = this.#traits;
    const count = this.#count = Math.min(length, HISTORY_LENGTH);
    const contextCount = Math.min(count, CONTEXT_LENGTH);
    for (let age = 0; age < contextCount; age++) {
      const product = history[length - 1 - age];
      const share = recencyShare(age, contextCount);
      addRow(this.#taste, signals, product, share);
      addRow(this.#text, texts, product, share);
      for (let slot = product * COMPANION_COUNT, end = slot + COMPANION_COUNT; slot < end; slot++) {
        if (companions[slot] !== NONE) this.#together[companions[slot]] += share * strengths[slot];
      }
    }
    for (let age = 0; age < count; age++) {
      const product = this.#history[age] = history[length - 1 - age];
      const share = recencyShare(age, count);
      this.#era += share * era[product];
      this.#priceLevel += share * priceLevel[product];
      this.#bought[product] += share;
      if (brand[product] !== NONE) this.#brands[brand[product]] += share;
      if (category[product] !== NONE) this.#categories[category[product]] += share;
    }
  }

  /** The product's features for this shopper. The next call overwrites them. */
  describe(product: number): Float64Array {
    const { popularity, momentum, era, audiences, texts, brand, category, priceLevel } = this.#traits;
    const features = this.#features;
    const hasHistory = this.#count > 0;
    features[0] = popularity[product];
    features[1] = momentum[product];
    features[2] = era[product];
    features[3] = hasHistory ? (era[product] - this.#era) ** 2 : 0;
    features[4] = dot(this.#taste, 0, audiences, product * TASTE_DIMENSIONS, TASTE_DIMENSIONS);
    features[5] = dot(this.#text, 0, texts, product * TEXT_DIMENSIONS, TEXT_DIMENSIONS);
    features[6] = Math.sqrt(this.#together[product]);
    features[7] = brand[product] === NONE ? 0 : Math.sqrt(this.#brands[brand[product]]);
    features[8] = category[product] === NONE ? 0 : Math.sqrt(this.#categories[category[product]]);
    features[9] = hasHistory ? Math.abs(priceLevel[product] - this.#priceLevel) : 0;
    features[10] = this.#bought[product] > 0 ? 1 : 0;
    features[11] = Math.sqrt(this.#bought[product]);
    return features;
  }

  /** For choosing among products that were equally likely to be shown. */
  utility(product: number): number {
    const features = this.describe(product);
    let utility = 0;
    for (let index = 0; index < features.length; index++) utility += this.#weights[index] * features[index];
    return utility;
  }

  /** For choosing among products that were shown in proportion to their sales plus one, which must not count twice. */
  affinity(product: number): number {
    return this.utility(product) - this.exposure(product);
  }

  /** The log of how much likelier the product is to be drawn by sales than evenly. */
  exposure(product: number): number {
    return this.#traits.popularity[product];
  }

  #forget(): void {
    const { companions, brand, category } = this.#traits;
    const together = this.#together;
    for (let age = 0; age < this.#count; age++) {
      const product = this.#history[age];
      if (age < CONTEXT_LENGTH) {
        for (let slot = product * COMPANION_COUNT, end = slot + COMPANION_COUNT; slot < end; slot++) {
          if (companions[slot] !== NONE) together[companions[slot]] = 0;
        }
      }
      this.#bought[product] = 0;
      if (brand[product] !== NONE) this.#brands[brand[product]] = 0;
      if (category[product] !== NONE) this.#categories[category[product]] = 0;
    }
    this.#taste.fill(0);
    this.#text.fill(0);
    this.#era = this.#priceLevel = 0;
  }
}
