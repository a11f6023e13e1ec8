import type { ShopData } from "../../world/catalogue.ts";
import type { Meaning } from "../../world/text/meaning.ts";
import { estimateElasticity } from "./elasticity.ts";
import { findRelated, RELATED_COUNT } from "./related.ts";
import { Scorer } from "./scorer.ts";
import { learnProfiles, type ProductProfiles } from "./product_profiles.ts";
import { fitWeights } from "./weights.ts";

export { RELATED_COUNT };

/** Keys the cache of fits: raise it with every change of method. */
export const FIT_VERSION = 3;

/** What the local mind has learnt of a shop. Plain data. */
export interface Fit extends ProductProfiles {
  /** By feature, in logits for each unit of it. */
  weights: Record<string, number>;
  /** The percent of purchases lost to one percent on the price; null where the orders cannot tell. */
  elasticity: number | null;
  /** Products × `RELATED_COUNT`: the others most likely to be bought next, best first, padded with `NONE`. */
  related: Int32Array;
}

/**
 * Fits the scorer to a shop's orders, with the same settings for every shop. The same shop always gives the same fit.
 */
export function fitShop(shop: ShopData, meaning: Meaning): Fit {
  const weights = fitWeights(shop, meaning);
  const scored = { ...learnProfiles(shop.products, shop.orders, meaning), weights };
  return {
    ...scored,
    elasticity: estimateElasticity(shop.orders),
    related: findRelated(new Scorer(scored), scored.companions, meaning.similar),
  };
}
