import { NONE } from "../../../world/catalogue.ts";
import { SIMILAR_COUNT } from "../../../world/text/meaning.ts";
import { Shortlists } from "../../../world/text/neighbours.ts";
import { COMPANION_COUNT } from "./companions.ts";
import type { Scorer } from "./scorer.ts";

export const RELATED_COUNT = 30;

/** The companions of this many of a product's closest are candidates too. */
const FOLLOWED_COUNT = 8;
/** How much a product's own sales count. In full, a list cut to its likeliest few would be nearly all best sellers. */
const SALES_WEIGHT = 0.5;

/**
 * For each product, the others that most appeal to a shopper who has bought it alone. Scoring every pair would
 * be quadratic, so the candidates are its companions, the products most alike in text, and the companions of both.
 */
export function findRelated(
  scorer: Scorer,
  level: Float32Array,
  companions: Int32Array,
  similar: Int32Array,
): Int32Array {
  const count = similar.length / SIMILAR_COUNT;
  const shortlists = new Shortlists(count, RELATED_COUNT);
  const lastOfferedTo = new Int32Array(count).fill(NONE);
  const companionsOf = (product: number) =>
    companions.subarray(product * COMPANION_COUNT, (product + 1) * COMPANION_COUNT);

  function offer(owner: number, candidates: Int32Array): void {
    for (const candidate of candidates) {
      if (candidate === NONE || candidate === owner || lastOfferedTo[candidate] === owner) continue;
      lastOfferedTo[candidate] = owner;
      shortlists.offer(owner, candidate, scorer.affinity(candidate) + SALES_WEIGHT * Math.log(level[candidate]));
    }
  }

  for (let owner = 0; owner < count; owner++) {
    scorer.attend(Int32Array.of(owner));
    for (const closest of [companionsOf(owner), similar.subarray(owner * SIMILAR_COUNT, (owner + 1) * SIMILAR_COUNT)]) {
      offer(owner, closest);
      for (const other of closest.subarray(0, FOLLOWED_COUNT)) if (other !== NONE) offer(owner, companionsOf(other));
    }
  }
  return shortlists.items;
}
