import type { ShopData } from "../../../world/catalogue.ts";
import { type Meaning, SIMILAR_COUNT } from "../../../world/meaning.ts";

/** Keys the cache of fits: raise it with every change of method. */
export const FIT_VERSION = 1;
export const RELATED_COUNT = 30;

/** What the local mind has learnt of a shop. Plain data. */
export interface Fit {
  weights: Record<string, number>;
  /** Purchases by product. */
  sales: Float32Array;
  elasticity: number | null;
  /** Products × RELATED_COUNT: those most likely to be bought next, best first, padded with NONE. */
  related: Int32Array;
  vectors: Float32Array;
}

export function fitShop(shop: ShopData, _embeddings: Float32Array, meaning: Meaning): Fit {
  const sales = new Float32Array(shop.products.length);
  for (const product of shop.orders.product) sales[product]++;
  const related = Int32Array.from(
    { length: sales.length * RELATED_COUNT },
    (_, slot) => meaning.similar[Math.floor(slot / RELATED_COUNT) * SIMILAR_COUNT + slot % RELATED_COUNT],
  );
  return { weights: { popularity: 1, text: 4 }, sales, elasticity: null, related, vectors: meaning.vectors };
}
