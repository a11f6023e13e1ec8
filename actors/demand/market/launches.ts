import { NONE } from "../../../world/catalogue.ts";
import { MEANING_DIMENSIONS, SIMILAR_COUNT } from "../../../world/text/meaning.ts";
import { dot } from "../../../world/text/vectors.ts";
import type { World } from "../../world.ts";
import { sumOf } from "./levels.ts";

/** Closeness falls by a factor of e for each this much less cosine between two products' texts. */
const COSINE_SCALE = 0.15;

/** A product that the shop has never sold. It is bought by those who would have considered products like it. */
export interface Launch {
  /** Its lines on an average day. */
  level: number;
  /** For each product like it, its own lines for each line of that one. */
  hosts: { product: number; ratio: number }[];
}

export function launchOf({ meaning: { similar, vectors }, demand }: World, product: number): Launch {
  const { market: { level }, taste: { sales } } = demand;
  const alike = similar.subarray(product * SIMILAR_COUNT, (product + 1) * SIMILAR_COUNT)
    .filter((other) => other !== NONE && sales[other] > 0);
  const closeness = Array.from(alike, (other) => {
    const cosine = dot(vectors, product * MEANING_DIMENSIONS, vectors, other * MEANING_DIMENSIONS, MEANING_DIMENSIONS);
    return Math.exp((cosine - 1) / COSINE_SCALE);
  });
  const total = sumOf(closeness);
  const hosts = Array.from(alike, (other, at) => ({ product: other, ratio: closeness[at] / total }));
  return { level: hosts.reduce((sum, host) => sum + host.ratio * level[host.product], 0), hosts };
}
