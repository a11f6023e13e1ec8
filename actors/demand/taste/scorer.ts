import { NONE } from "../../../world/catalogue.ts";
import { rememberLast } from "../../../world/remember_last.ts";
import { COMPLEMENT_COUNT, type Kinds } from "../kinds.ts";
import type { Prior } from "../logit.ts";
import { CONTEXT_LENGTH, HISTORY_LENGTH, recencyShare } from "./history.ts";
import { TASTE_DIMENSIONS } from "./placement.ts";
import { type ProductProfiles, TEXT_DIMENSIONS } from "./product_profiles.ts";
import { AUDIENCE, ProductRows, SIGNAL, TEXT } from "./product_rows.ts";
import { Tally } from "./tally.ts";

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

const rowsOf = rememberLast((profiles: ProductProfiles, kind: Int32Array) => new ProductRows(profiles, kind));

/** What some purchases point to. Each counts by its share, and `total` is the sum of the shares. */
export class Pointers {
  total = 0;
  readonly taste = new Float64Array(TASTE_DIMENSIONS);
  /** By product: its strength as their companion. */
  readonly together: Tally;
  /** By kind. */
  readonly kinds: Tally;

  constructor(private readonly rows: ProductRows, products: number) {
    this.together = new Tally(products);
    this.kinds = new Tally(products);
  }

  add(product: number, share: number): void {
    const { rows } = this;
    this.total += share;
    rows.addTo(this.taste, product, SIGNAL, share);
    this.kinds.add(rows.kind(product), share);
    rows.addCompanions(this.together, product, share);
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
  readonly rows: ProductRows;
  /** Of its latest `CONTEXT_LENGTH` purchases, by recency. */
  readonly latest: Pointers;
  /** Of the order that it is filling. */
  readonly basket: Pointers;
  /** By product: how often it is in the history. */
  readonly times: Tally;
  readonly #weights: Float64Array;
  readonly #features: Float64Array;
  // Means over the shopper's history, weighted by recency.
  readonly #text = new Float64Array(TEXT_DIMENSIONS);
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
    this.rows = rowsOf(profiles, kinds.kind);
    [this.latest, this.basket] = [0, 1].map(() => new Pointers(this.rows, kinds.kind.length));
    [this.times, this.#bought, this.#brands, this.#kinds, this.#complements] = Array.from(
      { length: 5 },
      () => new Tally(kinds.kind.length),
    );
  }

  /** Turns to a shopper who bought these products, oldest first. Its basket is empty. */
  attend(history: Int32Array): void {
    this.#forget();
    const { rows } = this;
    const count = Math.min(history.length, HISTORY_LENGTH);
    const contextCount = Math.min(count, CONTEXT_LENGTH);
    rows.expectHistory(history, history.length - count, history.length - contextCount);
    for (let age = 0; age < count; age++) {
      const product = history[history.length - 1 - age];
      const share = recencyShare(age, count);
      this.#era += share * rows.era(product);
      this.#priceLevel += share * rows.priceLevel(product);
      this.times.add(product, 1);
      this.#bought.add(product, share);
      this.#brands.add(rows.brand(product), share);
      this.#kinds.add(rows.kind(product), share);
      if (age >= contextCount) continue;
      this.latest.add(product, recencyShare(age, contextCount));
      rows.addTo(this.#text, product, TEXT, recencyShare(age, contextCount));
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

  /** The product's features for this shopper. The next call overwrites them. */
  describe(product: number): Float64Array {
    const { popularity, momentum, era } = this.profiles;
    const features = this.#describeAffinity(product);
    features[0] = popularity[product];
    features[1] = momentum[product];
    features[2] = era[product];
    return features;
  }

  #describeAffinity(product: number): Float64Array {
    const { rows, latest, basket } = this;
    const features = this.#features;
    const kind = rows.kind(product);
    const brand = rows.brand(product);
    const bought = this.#bought.sums[product];
    const times = bought > 0 ? this.times.sums[product] : 0;
    features[3] = latest.total && (rows.era(product) - this.#era) ** 2;
    features[4] = rows.dot(product, AUDIENCE, latest.taste);
    features[5] = rows.dot(product, TEXT, this.#text);
    features[6] = Math.sqrt(latest.together.sums[product]);
    features[7] = brand === NONE ? 0 : Math.sqrt(this.#brands.sums[brand]);
    features[8] = Math.sqrt(this.#kinds.sums[kind]);
    features[9] = latest.total && Math.abs(rows.priceLevel(product) - this.#priceLevel);
    features[10] = bought > 0 ? 1 : 0;
    features[11] = Math.sqrt(bought);
    features[12] = times > 1 ? Math.log(times) : 0;
    const lines = basket.total;
    features[13] = lines && rows.dot(product, AUDIENCE, basket.taste) / lines;
    features[14] = lines && Math.sqrt(basket.together.sums[product] / lines);
    features[15] = lines && Math.sqrt(basket.kinds.sums[kind] / lines);
    features[16] = lines && Math.sqrt(this.#complements.sums[kind] / lines);
    return features;
  }

  /** How much more this shopper likes a product than a shopper of whom nothing is known. */
  affinity(product: number): number {
    const features = this.#describeAffinity(product);
    const weights = this.#weights;
    let sum = 0;
    for (let index = PRODUCT_FEATURES; index < features.length; index++) sum += weights[index] * features[index];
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
