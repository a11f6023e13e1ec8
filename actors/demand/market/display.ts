import type { Scenario } from "../../../world/settings/scenario.ts";
import type { Shop } from "../../../world/shop/shop.ts";
import type { Shown } from "../../../world/shop/shop_view.ts";
import type { World } from "../../world.ts";
import { numbered } from "../kinds.ts";
import { believedStars, qualityOf } from "../reputation.ts";
import { sumsBy } from "./offers.ts";

/**
 * The share of a well-known product's sales that counts and lists can move. At least three quarters of purchases would
 * happen however a shop steered them (Sharma, Hofman and Watts 2015).
 */
const LEAST_OPEN = 0.25;
/** A product is half known once it has sold so many lines. */
const HALF_KNOWN_LINES = 3;

/** What a shop's pages do to demand, beside what they did at the start. Arrays are by product. */
export interface Impression {
  believedStars: Float32Array;
  /** The factor by which ratings and badges make a product more attractive. */
  regard: Float32Array;
  /** The factor by which counts and lists draw shoppers to it, from others of its category. */
  attention: Float32Array;
}

/** What a shop has been showing is in its past sales already, so only a change in what is shown moves demand. */
export class Display {
  readonly #quality: Float32Array;
  readonly #category: Int32Array;
  /** By product: the share of its sales that what is shown can move. */
  readonly #open: Float32Array;
  readonly #start: Impression;

  constructor(private readonly world: World, private readonly scenario: Scenario, shop: Shop) {
    const { reputation } = world.demand;
    this.#quality = reputation.stars.map((_, product) => qualityOf(reputation, product, scenario.seed));
    this.#category = numbered(world.products.map(({ category }) => category));
    this.#open = reputation.familiarity.map((lines) => 1 - (1 - LEAST_OPEN) * lines / (lines + HALF_KNOWN_LINES));
    this.#start = this.#impressionOf(shop.shownAtStart());
  }

  since(shown: Shown): Impression {
    const [now, start] = [this.#impressionOf(shown), this.#start];
    return {
      believedStars: now.believedStars,
      regard: now.regard.map((own, product) => own / start.regard[product]),
      attention: now.attention.map((own, product) => own / start.attention[product]),
    };
  }

  #impressionOf(shown: Shown): Impression {
    const { shows: { ratings }, starTotal, reviewCount, badged } = shown;
    const { reviews, badge } = this.scenario.assumptions;
    const believed = this.#quality.map((quality, at) =>
      believedStars(
        this.world.demand.reputation,
        at,
        quality,
        ratings ? starTotal[at] : 0,
        ratings ? reviewCount[at] : 0,
      )
    );
    const regard = believed.map((stars, product) => Math.exp(reviews * (stars - 3) + badge * badged[product]));
    return { believedStars: believed, regard, attention: this.#attention(shown) };
  }

  /** Shoppers who are open to it choose by appeal × (count + 1)^counts ÷ place^position, within each category. */
  #attention({ shows, sold, bestSellers }: Shown): Float32Array {
    const { counts, position } = this.scenario.assumptions;
    const [category, open] = [this.#category, this.#open];
    const draw = open.map((_, product) => shows.counts ? (sold[product] + 1) ** counts : 1);
    if (!shows.counts && !shows.ranked) return draw;
    const places = new Int32Array(category.length);
    if (shows.ranked) {
      for (const product of bestSellers) {
        draw[product] *= (++places[category[product]]) ** -position;
      }
    }
    const movable = this.world.demand.market.level.map((level, product) => level * open[product]);
    const [usual, drawn] = [movable, movable.map((own, product) => own * draw[product])].map((each) =>
      sumsBy(category, each)
    );
    return draw.map((own, at) => 1 - open[at] + open[at] * own * usual[category[at]] / drawn[category[at]]);
  }
}
