import { NONE } from "../../../world/catalogue.ts";
import { prefetch } from "../../../world/prefetch.ts";
import { dot } from "../../../world/text/vectors.ts";
import { COMPLEMENT_COUNT, type Kinds } from "../kinds.ts";
import type { Prior } from "../logit.ts";
import { COMPANION_COUNT } from "./companions.ts";
import { addRow, CONTEXT_LENGTH, HISTORY_LENGTH, recencyShare } from "./history.ts";
import { TASTE_DIMENSIONS } from "./placement.ts";
import { type ProductProfiles, TEXT_DIMENSIONS } from "./product_profiles.ts";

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
  boughtOften: { mean: 0, deviation: 1 },
  basketTaste: { mean: 0, deviation: 0.5 },
  basketTogether: { mean: 1, deviation: 2 },
  basketKind: { mean: 0, deviation: 2 },
  basketComplement: { mean: 1, deviation: 2 },
};

/** The first features are of the product alone, the same for every shopper. */
export const PRODUCT_FEATURES = 3;

/** By product: what those features add up to. */
export function productUtilities(
  { popularity, momentum, era, weights }: ProductProfiles & { weights: Record<string, number> },
): Float32Array {
  return popularity.map((own, at) =>
    weights.popularity * own + weights.momentum * momentum[at] + weights.newness * era[at]
  );
}

/** Sums by product or group, of which few are ever set. Only those are cleared for the next shopper. */
export class Tally {
  total = 0;
  readonly sums: Float32Array;
  readonly #touched: Int32Array;
  #count = 0;

  constructor(size: number) {
    this.sums = new Float32Array(size);
    this.#touched = new Int32Array(size + 1);
  }

  /** @param amount Above zero. */
  add(at: number, amount: number): void {
    if (at === NONE) return;
    if (this.sums[at] === 0) this.#touched[this.#count++] = at;
    this.sums[at] += amount;
    this.total += amount;
  }

  /** Adds a multiple of some amounts, from `first` up to `end` or the first NONE. */
  addAll(places: Int32Array, amounts: Float32Array, first: number, end: number, factor: number): void {
    const { sums } = this;
    const touched = this.#touched;
    let count = this.#count;
    let total = this.total;
    for (let slot = first; slot < end; slot++) {
      const at = places[slot];
      if (at === NONE) break;
      const sum = sums[at];
      const amount = factor * amounts[slot];
      // Whether a place is new cannot be foreseen, so a branch on it would be slow.
      touched[count] = at;
      count += +(sum === 0);
      sums[at] = sum + amount;
      total += amount;
    }
    this.#count = count;
    this.total = total;
  }

  /** One of those that are set, in proportion to its sum. @param place From 0 to 1. */
  draw(place: number): number {
    const { sums } = this;
    const touched = this.#touched;
    const last = this.#count - 1;
    let at = 0;
    for (let left = place * this.total; at < last && (left -= sums[touched[at]]) >= 0;) at++;
    return touched[at];
  }

  clear(): void {
    const { sums } = this;
    const touched = this.#touched;
    for (let at = this.#count - 1; at >= 0; at--) sums[touched[at]] = 0;
    this.total = this.#count = 0;
  }
}

/** What some purchases point to. Each counts by its share, and `total` is the sum of the shares. */
export class Pointers {
  total = 0;
  readonly taste = new Float32Array(TASTE_DIMENSIONS);
  /** By product: its strength as their companion. */
  readonly together: Tally;
  /** By kind. */
  readonly kinds: Tally;

  constructor(private readonly profiles: ProductProfiles, private readonly kind: Int32Array) {
    this.together = new Tally(kind.length);
    this.kinds = new Tally(kind.length);
  }

  add(product: number, share: number): void {
    const { signals, companions, strengths } = this.profiles;
    this.total += share;
    addRow(this.taste, signals, product, share);
    this.kinds.add(this.kind[product], share);
    this.together.addAll(companions, strengths, product * COMPANION_COUNT, (product + 1) * COMPANION_COUNT, share);
  }

  clear(): void {
    if (this.total === 0) return;
    this.total = 0;
    this.taste.fill(0);
    this.together.clear();
    this.kinds.clear();
  }
}

/** Scores products for one shopper at a time, on the logit scale of "which product is bought next". Never allocates. */
export class Scorer {
  /** Of its latest `CONTEXT_LENGTH` purchases, by recency. */
  readonly latest: Pointers;
  /** Of the order that it is filling. */
  readonly basket: Pointers;
  /** By product: how often it is in the history. */
  readonly times: Tally;
  readonly #weights: Float64Array;
  readonly #features: Float64Array;
  // Means over the shopper's history, weighted by recency.
  readonly #text = new Float32Array(TEXT_DIMENSIONS);
  readonly #bought: Tally;
  readonly #brands: Tally;
  readonly #kinds: Tally;
  readonly #complements: Tally;
  #era = 0;
  #priceLevel = 0;

  constructor(
    private readonly profiles: ProductProfiles & { weights: Record<string, number> },
    private readonly kinds: Kinds,
  ) {
    this.#weights = Float64Array.from(Object.keys(PRIORS), (name) => profiles.weights[name]);
    this.#features = new Float64Array(this.#weights.length);
    [this.latest, this.basket] = [0, 1].map(() => new Pointers(profiles, kinds.kind));
    [this.times, this.#bought, this.#brands, this.#kinds, this.#complements] = Array.from(
      { length: 5 },
      () => new Tally(kinds.kind.length),
    );
  }

  /** Turns to a shopper who bought these products, oldest first. Its basket is empty. */
  attend(history: Int32Array): void {
    this.#forget();
    const { texts, era, priceLevel, brand } = this.profiles;
    const count = Math.min(history.length, HISTORY_LENGTH);
    const contextCount = Math.min(count, CONTEXT_LENGTH);
    const { signals, companions, strengths } = this.profiles;
    prefetch(signals, TASTE_DIMENSIONS, history, history.length - contextCount);
    prefetch(texts, TEXT_DIMENSIONS, history, history.length - contextCount);
    prefetch(companions, COMPANION_COUNT, history, history.length - contextCount);
    prefetch(strengths, COMPANION_COUNT, history, history.length - contextCount);
    for (let age = 0; age < count; age++) {
      const product = history[history.length - 1 - age];
      const share = recencyShare(age, count);
      this.#era += share * era[product];
      this.#priceLevel += share * priceLevel[product];
      this.times.add(product, 1);
      this.#bought.add(product, share);
      this.#brands.add(brand[product], share);
      this.#kinds.add(this.kinds.kind[product], share);
      if (age >= contextCount) continue;
      this.latest.add(product, recencyShare(age, contextCount));
      addRow(this.#text, texts, product, recencyShare(age, contextCount));
    }
  }

  /** Counts a product as bought before, without letting it shape the shopper's taste. */
  own(product: number): void {
    if (this.#bought.sums[product] === 0) this.#bought.add(product, 1 / HISTORY_LENGTH);
  }

  putInBasket(product: number): void {
    const { kind, complements, attachments } = this.kinds;
    this.basket.add(product, 1);
    for (let slot = kind[product] * COMPLEMENT_COUNT, end = slot + COMPLEMENT_COUNT; slot < end; slot++) {
      this.#complements.add(complements[slot], attachments[slot]);
    }
  }

  emptyBasket(): void {
    this.basket.clear();
    this.#complements.clear();
  }

  /** Says which products will be described next. It only saves time. */
  expect(products: Int32Array, count: number): void {
    prefetch(this.profiles.audiences, TASTE_DIMENSIONS, products, 0, count);
    prefetch(this.profiles.texts, TEXT_DIMENSIONS, products, 0, count);
  }

  /** The product's features for this shopper. The next call overwrites them. */
  describe(product: number): Float64Array {
    const { popularity, momentum, era, audiences, texts, brand, priceLevel } = this.profiles;
    const { latest, basket } = this;
    const features = this.#features;
    const kind = this.kinds.kind[product];
    const times = this.times.sums[product];
    features[0] = popularity[product];
    features[1] = momentum[product];
    features[2] = era[product];
    features[3] = latest.total && (era[product] - this.#era) ** 2;
    features[4] = dot(latest.taste, 0, audiences, product * TASTE_DIMENSIONS, TASTE_DIMENSIONS);
    features[5] = dot(this.#text, 0, texts, product * TEXT_DIMENSIONS, TEXT_DIMENSIONS);
    features[6] = Math.sqrt(latest.together.sums[product]);
    features[7] = brand[product] === NONE ? 0 : Math.sqrt(this.#brands.sums[brand[product]]);
    features[8] = Math.sqrt(this.#kinds.sums[kind]);
    features[9] = latest.total && Math.abs(priceLevel[product] - this.#priceLevel);
    features[10] = this.#bought.sums[product] > 0 ? 1 : 0;
    features[11] = Math.sqrt(this.#bought.sums[product]);
    features[12] = times > 1 ? Math.log(times) : 0;
    const lines = basket.total;
    features[13] = lines && dot(basket.taste, 0, audiences, product * TASTE_DIMENSIONS, TASTE_DIMENSIONS) / lines;
    features[14] = lines && Math.sqrt(basket.together.sums[product] / lines);
    features[15] = lines && Math.sqrt(basket.kinds.sums[kind] / lines);
    features[16] = lines && Math.sqrt(this.#complements.sums[kind] / lines);
    return features;
  }

  /** How much more this shopper likes a product than a shopper of whom nothing is known. */
  affinity(product: number): number {
    const features = this.describe(product);
    let sum = 0;
    for (let index = PRODUCT_FEATURES; index < features.length; index++) sum += this.#weights[index] * features[index];
    return sum;
  }

  #forget(): void {
    this.emptyBasket();
    this.latest.clear();
    this.times.clear();
    this.#bought.clear();
    this.#brands.clear();
    this.#kinds.clear();
    this.#text.fill(0);
    this.#era = this.#priceLevel = 0;
  }
}
