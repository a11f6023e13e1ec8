import type { Recommender, Shopper } from "./recommenders.ts";

/** No shopper turns more pages. */
export const LONGEST_SLATE = 400;

/** Lists of products for some agents: `agents[a]` has those from `offsets[a]` up to `offsets[a + 1]`. */
export interface Lists {
  agents: Int32Array;
  offsets: Int32Array;
  products: Int32Array;
}

export function packLists(agents: ArrayLike<number>, lists: ArrayLike<number>[]): Lists {
  const offsets = new Int32Array(lists.length + 1);
  lists.forEach(({ length }, at) => offsets[at + 1] = offsets[at] + length);
  const products = new Int32Array(offsets[lists.length]);
  lists.forEach((list, at) => products.set(list, offsets[at]));
  return { agents: Int32Array.from(agents), offsets, products };
}

export function unpackLists({ agents, offsets, products }: Lists): Shopper[] {
  return Array.from(agents, (id, at) => ({ id, history: products.subarray(offsets[at], offsets[at + 1]) }));
}

/** The recommender whose answers for this round are known already. `agents` must be in rising order. */
export function fromSlates({ agents, offsets, products }: Lists): Recommender {
  const places = new Int32Array((agents.at(-1) ?? 0) + 1).fill(agents.length);
  agents.forEach((agent, at) => places[agent] = at);
  return ({ id }) => places[id] < agents.length ? products.subarray(offsets[places[id]], offsets[places[id] + 1]) : [];
}
