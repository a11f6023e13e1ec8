import { NONE, type Product } from "../catalogue.ts";
import { InputError } from "../errors.ts";
import { type Meaning, nearest, SIMILAR_COUNT } from "../text/meaning.ts";
import type { Random } from "../random.ts";
import type { Recommender, Shopper } from "./recommenders.ts";
import { priceTodayCents, type Review, REVIEWS_SHOWN, type ShopView } from "./shop_view.ts";

/** A search for a product that the shopper has in mind, or for what some words mean. */
export type Query = { text: string; product: number } | { text: string; vector: Float32Array };

/** Gives the next page of a listing, without the products in `seen`. An empty page is the end. */
export type Listing = (seen: number[]) => number[];

/** How many unusable products in a row end a listing. An endless recommender may never offer another usable one. */
const MAX_SKIPS = 60;

/** The shop's pages for one round, as a shopper meets them. */
export class Storefront<View extends ShopView = ShopView> {
  #onSale?: number[];
  /** NaN where there is none. Reading a price from its product would take several times as long. */
  readonly #listCents: Float64Array;
  readonly #fillers = new WeakMap<number[], number[]>();

  constructor(
    readonly products: Product[],
    readonly view: View,
    private readonly meaning: Meaning,
    private readonly recommender: Recommender,
    private readonly pageSize: number,
  ) {
    this.#listCents = new Float64Array(products.length).map((_, product) => products[product].priceCents ?? NaN);
  }

  isOnSale(product: number): boolean {
    return this.view.withheld[product] === 0;
  }

  priceCents(product: number, discount = 0): number | null {
    const listCents = this.#listCents[product];
    return priceTodayCents(Number.isNaN(listCents) ? null : listCents, this.view.priceFactor[product], discount);
  }

  /** The mean of a product's stars; null before its first review, and where the shop shows none. */
  rating(product: number): number | null {
    const count = this.view.reviewCount[product];
    return count === 0 || !this.view.shows.ratings ? null : this.view.starTotal[product] / count;
  }

  /** The count of sales on a product's page; null where the shop shows none. */
  sold(product: number): number | null {
    return this.view.shows.counts ? Math.round(this.view.sold[product]) : null;
  }

  /** The reviews on a product's page. Seeded ones take their share of the places, and the latest fill the rest. */
  reviews(product: number): Review[] {
    const { seededReviews, reviewCount, latestReviews, reviews } = this.view;
    const shown: Review[] = [];
    if (!this.view.shows.ratings) return shown;
    for (const { products, count, review } of seededReviews) {
      const places = products.has(product) ? Math.min(count, REVIEWS_SHOWN * count / reviewCount[product]) : 0;
      for (let place = 0; place < places && shown.length < REVIEWS_SHOWN; place++) shown.push(review);
    }
    for (let slot = product * REVIEWS_SHOWN; shown.length < REVIEWS_SHOWN && latestReviews[slot] !== NONE; slot++) {
      shown.push(reviews[latestReviews[slot]]);
    }
    return shown;
  }

  recommend(shopper: Shopper, random: Random): Listing {
    const { shows, bestSellers } = this.view;
    const proposed = (shows.ranked ? bestSellers : this.recommender(shopper, random))[Symbol.iterator]();
    let pages = 0;
    return (seen) => {
      const page: number[] = [];
      // Keyed draws leave the recommender's own stream alone, so a promotion shifts nothing else.
      for (const { products, share } of this.view.promotions) {
        const draw = random.at(pages++);
        if (draw < share) this.#place(products[Math.floor(draw / share * products.length)], page, seen);
      }
      this.#fill(page, proposed, seen);
      const proposedCount = page.length;
      if (this.view.recommender !== "none") this.#fillAtRandom(page, seen, random);
      if (page.length > proposedCount) this.#fillers.set(page, page.slice(proposedCount));
      return this.#arrange(page);
    };
  }

  /** Those of a recommended page's products that were drawn by lot, since the recommender gave too few. */
  fillerOf(page: number[]): number[] | undefined {
    return this.#fillers.get(page);
  }

  #fillAtRandom(page: number[], seen: number[], random: Random): void {
    while (page.length < this.pageSize) {
      const onSale = this.#onSale ??= [...this.products.keys()].filter((product) => this.isOnSale(product));
      const { length } = onSale;
      const start = random.below(length);
      let step = 0;
      while (step < length && !this.#place(onSale[(start + step) % length], page, seen)) step++;
      if (step === length) return;
    }
  }

  /** Semantic search. A search for a known product starts from its precomputed neighbours. */
  search(query: Query): Listing {
    const results = "vector" in query
      ? nearest(this.meaning, query.vector, SIMILAR_COUNT).values()
      : this.#like(query.product);
    return (seen) => this.#arrange(this.#fill([], results, seen));
  }

  #arrange(page: number[]): number[] {
    return this.view.pageOrder === "reversed" ? page.reverse() : page;
  }

  *#like(product: number): Generator<number> {
    yield product;
    const { similar } = this.meaning;
    for (let slot = product * SIMILAR_COUNT; slot < (product + 1) * SIMILAR_COUNT && similar[slot] !== NONE; slot++) {
      yield similar[slot];
    }
  }

  #fill(page: number[], proposed: Iterator<number>, seen: number[]): number[] {
    for (let skips = 0; page.length < this.pageSize && skips < MAX_SKIPS;) {
      const { done, value } = proposed.next();
      if (done) break;
      if (typeof value !== "number" || this.view.withheld[value] === undefined) {
        const given = typeof value === "number" ? value : `a ${typeof value}`;
        throw new InputError(`The recommender gave ${given}: expected an index into its products.`);
      }
      skips = this.#place(value, page, seen) ? 0 : skips + 1;
    }
    return page;
  }

  #place(product: number, page: number[], seen: number[]): boolean {
    const fits = page.length < this.pageSize && this.isOnSale(product) && !page.includes(product) &&
      !seen.includes(product);
    if (fits) page.push(product);
    return fits;
  }
}
