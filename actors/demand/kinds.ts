import { NONE, type Orders, type Product } from "../../world/catalogue.ts";
import { orderStarts } from "../../world/order_starts.ts";
import { type Meaning, MEANING_DIMENSIONS, SIMILAR_COUNT } from "../../world/text/meaning.ts";
import { Shortlists } from "../../world/text/neighbours.ts";
import { dot } from "../../world/text/vectors.ts";

export const RIVAL_COUNT = 8;
export const COMPLEMENT_COUNT = 4;

/** The most products in an aisle and in a kind that are found from text. */
const LARGEST = { aisle: 150, kind: 24 };
const SPLIT_STEPS = 6;
/** Closeness falls by a factor of e for each this much less cosine between two products' texts. */
const COSINE_SCALE = 0.25;
/** Two kinds go together only if they meet this many standard errors more often than chance would have them. */
const LEAST_EVIDENCE = 3.5;
/** A wholesaler's order holds some of everything, and says nothing of what goes together. */
const MOST_KINDS_IN_ORDER = 30;

/** Products that meet the same need are of one kind, and kinds lie in aisles. Each is numbered from 0. */
export interface Kinds {
  /** By product. */
  kind: Int32Array;
  aisle: Int32Array;
  /** A brand's products of one kind. A product without a brand is a range of its own. */
  range: Int32Array;
  /** Products × `RIVAL_COUNT`: those of its aisle whose text is most like its own, padded with NONE. */
  rivals: Int32Array;
  /** For each of those, from 0 to 1 for a copy. */
  closeness: Float32Array;
  /** Kinds × `COMPLEMENT_COUNT`: the other kinds that share its orders more often than by chance, padded with NONE. */
  complements: Int32Array;
  /** For each of those, the share of the kind's orders that hold it beyond chance. */
  attachments: Float32Array;
}

/** A kind is a category, and an aisle its top level. Products without one are grouped by their text. */
export function findKinds(products: Product[], orders: Orders, meaning: Meaning): Kinds {
  const sorted = products.some(({ category }) => category !== products[0].category);
  const names = products.map(({ category }) =>
    sorted ? { kind: category, aisle: category.split(" > ")[0] } : undefined
  );
  const unsorted = [...products.keys()].filter((product) => !names[product]?.kind);
  clusters(unsorted, LARGEST.aisle, meaning).forEach((members, aisle) => {
    clusters(members, LARGEST.kind, meaning).forEach((members, kind) => {
      // No category starts with a space.
      for (const product of members) names[product] = { kind: ` ${aisle} ${kind}`, aisle: ` ${aisle}` };
    });
  });
  const kind = numbered(names.map((name) => name!.kind));
  const aisle = numbered(names.map((name) => name!.aisle));
  const range = numbered(products.map(({ brand }, product) => brand ? `${kind[product]} ${brand}` : `${product}`));
  return { kind, aisle, range, ...findRivals(aisle, meaning), ...findComplements(kind, orders) };
}

/** Equal names get equal numbers, from 0. */
export function numbered(names: string[]): Int32Array {
  const numbers = new Map<string, number>();
  return Int32Array.from(names, (name) => numbers.getOrInsert(name, numbers.size));
}

export function groupCount(groups: Int32Array): number {
  let count = 0;
  for (let at = 0; at < groups.length; at++) if (groups[at] >= count) count = groups[at] + 1;
  return count;
}

/** Splits products in two by their text (2-means), again and again, until no part is larger than `most`. */
function clusters(members: number[], most: number, meaning: Meaning): number[][] {
  if (members.length <= most) return [members];
  const size = MEANING_DIMENSIONS;
  const towards = (line: Float32Array) => (product: number) => dot(meaning.vectors, product * size, line, 0, size);
  const centreOf = (part: number[]): Float32Array => {
    const centre = new Float32Array(size);
    for (const product of part) {
      for (let axis = 0; axis < size; axis++) centre[axis] += meaning.vectors[product * size + axis] / part.length;
    }
    return centre;
  };
  let parts = [members.slice(0, 1), members.slice(1)];
  for (let step = 0; step < SPLIT_STEPS; step++) {
    const [left, right] = parts.map(centreOf);
    const lean = towards(right.map((value, axis) => value - left[axis]));
    const ranked = members.map((product) => ({ product, lean: lean(product) })).sort((a, b) => a.lean - b.lean);
    const middle = (dot(right, 0, right, 0, size) - dot(left, 0, left, 0, size)) / 2;
    // Each part keeps a tenth, so that the splitting ends soon even among identical texts.
    const least = Math.ceil(members.length / 10);
    const cut = Math.min(members.length - least, Math.max(least, ranked.findIndex(({ lean }) => lean > middle)));
    parts = [ranked.slice(0, cut), ranked.slice(cut)].map((part) => part.map(({ product }) => product));
  }
  return parts.flatMap((part) => clusters(part, most, meaning));
}

function findRivals(aisle: Int32Array, { vectors, similar }: Meaning): Pick<Kinds, "rivals" | "closeness"> {
  const rivals = new Int32Array(aisle.length * RIVAL_COUNT).fill(NONE);
  const closeness = new Float32Array(rivals.length);
  aisle.forEach((own, product) => {
    const alike = similar.subarray(product * SIMILAR_COUNT, (product + 1) * SIMILAR_COUNT);
    alike.filter((other) => aisle[other] === own).subarray(0, RIVAL_COUNT).forEach((other, rank) => {
      const cosine = dot(
        vectors,
        product * MEANING_DIMENSIONS,
        vectors,
        other * MEANING_DIMENSIONS,
        MEANING_DIMENSIONS,
      );
      rivals[product * RIVAL_COUNT + rank] = other;
      closeness[product * RIVAL_COUNT + rank] = Math.exp((cosine - 1) / COSINE_SCALE);
    });
  });
  return { rivals, closeness };
}

function findComplements(kind: Int32Array, orders: Orders): Pick<Kinds, "complements" | "attachments"> {
  const count = groupCount(kind);
  const starts = orderStarts(orders);
  const baskets: number[][] = [];
  orders.product.forEach((product, line) => {
    if (starts[line]) baskets.push([]);
    if (!baskets.at(-1)!.includes(kind[product])) baskets.at(-1)!.push(kind[product]);
  });
  const holding = Array.from({ length: count }, (): number[][] => []);
  for (const basket of baskets) {
    if (basket.length <= MOST_KINDS_IN_ORDER) basket.forEach((own) => holding[own].push(basket));
  }
  // Large orders hold more of every pair, so chance goes by the room that each kind has beside it.
  const room = holding.map((own) => own.reduce((sum, { length }) => sum + length - 1, 0));
  const allRoom = room.reduce((sum, own) => sum + own, 0);
  const shortlists = new Shortlists(count, COMPLEMENT_COUNT);
  const attachments = new Float32Array(shortlists.items.length);
  for (let own = 0; own < count; own++) {
    const met = Map.groupBy(holding[own].flat(), (other) => other);
    const chance = (other: number): number => room[own] * room[other] / (allRoom - room[own]);
    const excess = (other: number): number => met.get(other)!.length - chance(other);
    for (const other of met.keys()) {
      if (other === own || excess(other) < LEAST_EVIDENCE * Math.sqrt(chance(other) + 1)) continue;
      shortlists.offer(own, other, excess(other));
    }
    for (let slot = own * COMPLEMENT_COUNT; slot < (own + 1) * COMPLEMENT_COUNT; slot++) {
      if (shortlists.items[slot] !== NONE) attachments[slot] = excess(shortlists.items[slot]) / holding[own].length;
    }
  }
  return { complements: shortlists.items, attachments };
}
