import type { Lists } from "./slates.ts";

export interface Review {
  stars: number;
  text: string;
}

/** A turn that the scenario dictates: a paid stream, or a post that seeds word of mouth. */
export type Booking =
  | { kind: "stream"; products: number[]; discount: number; reach: number; feeCents: number }
  | { kind: "post"; product: number; stance: number; text: string };

/** A discount that only some customers, or some orders, get. */
export interface Deal {
  /** By product: 1 where it is taken off. */
  covered: Uint8Array;
  /** A share of the price. */
  off: number;
  /** An index into the names of the segments, if it is for one of them. */
  segment?: number;
  /** The least that an order must come to, before the discount. */
  minOrderCents: number;
  /** The products that an order must hold. */
  bundle: number[];
  /** As the shop tells it to a shopper. */
  words: string;
}

/** How many of a product's latest reviews its page shows. */
export const REVIEWS_SHOWN = 3;
/** How many of the products bought along with each one the shop remembers. */
export const BOUGHT_WITH_COUNT = 8;

/** What a shop's pages say of its products. Arrays are by product; the run's own part is at the real shop's size. */
export interface Shown {
  shows: { ratings: boolean; counts: boolean; badges: number; ranked: boolean };
  starTotal: Float64Array;
  reviewCount: Float64Array;
  sold: Float64Array;
  /** The products by that count, most first. Empty unless the shop shows badges or a ranking. */
  bestSellers: Int32Array;
  /** 1 where it carries a best-seller badge. */
  badged: Uint8Array;
}

/** The shop as every agent sees it for one round. Arrays are by product. */
export interface ShopView extends Shown {
  round: number;
  recommender: string;
  pageOrder: "ranked" | "reversed";
  /** Today's price over the list price. It also serves products whose price is unknown. */
  priceFactor: Float64Array;
  /** The share of the round in which it is advertised. */
  featured: Float32Array;
  /** 1 where a product is unreleased, withdrawn or sold out. */
  withheld: Uint8Array;
  /** The products that go on sale during the run, by date or by an intervention. */
  newProducts: Set<number>;
  /** Past orders and simulated purchases together. */
  sales: Int32Array;
  /** Like `sales`, but with past orders shared out as products sell now, and the run's at the real shop's size. */
  popularity: Float32Array;
  /** How often it has been opened from a recommended page in this run. */
  clicks: Int32Array;
  /** Where the recommender is at a URL: its answers for this round. */
  slates?: Lists;
  /** A sample of what buyers bought just before or after each product, padded with NONE. */
  boughtWith: Int32Array;
  /** The latest reviews of each product, newest first, as indices into `reviews` padded with NONE. */
  latestReviews: Int32Array;
  reviews: Review[];
  seededReviews: { products: Set<number>; count: number; review: Review }[];
  deals: Deal[];
  promotions: { products: number[]; share: number }[];
  /** By agent. */
  bookings: Map<number, Booking[]>;
}

/** What a product costs today, in whole cents; null where the shop's file gave no price. */
export function priceTodayCents(listCents: number | null, factor: number, discount: number): number | null {
  return listCents === null ? null : Math.round(listCents * factor * (1 - discount));
}
