import { NONE, type Orders, type Product } from "./catalogue.ts";

/** For each buyer, the indices of the products that it bought. */
export type Histories = ArrayLike<number>[];

/** Products by group: the largest categories in order, then one group for all the smaller ones. */
export interface Groups {
  categories: string[];
  /** By product; `NONE` for one without a category. */
  groupOf: Int32Array;
}

/** How often groups are bought together. Tables are groups × groups. */
export interface Pairs {
  /** Of two or more products. */
  buyers: number;
  observed: Float64Array;
  /** Were groups bought independently. PMI is the log of `observed` over this. */
  expected: Float64Array;
}

export function historiesOfOrders({ offsets, product }: Pick<Orders, "offsets" | "product">): Histories {
  return Array.from(offsets.subarray(1), (end, customer) => product.subarray(offsets[customer], end));
}

/** Groups by the `count` categories that most of these purchases are in. */
export function groupByCategory(products: Product[], purchases: Int32Array, count: number): Groups {
  const sales = Map.groupBy(purchases, (product) => products[product].category);
  sales.delete("");
  const categories = [...sales].sort(([, a], [, b]) => b.length - a.length).slice(0, count).map(([name]) => name);
  const groupOf = Int32Array.from(products, ({ category }) => {
    if (!category) return NONE;
    return categories.includes(category) ? categories.indexOf(category) : categories.length;
  });
  return { categories, groupOf };
}

/** As the `pmi` view counts them: each ordered pair of a buyer's n distinct products adds 1/(n − 1) to its cell. */
export function countPairs({ categories, groupOf }: Groups, baskets: Histories): Pairs {
  const size = categories.length + 1;
  const observed = new Float64Array(size * size);
  const [margins, counts] = [new Float64Array(size), new Float64Array(size)];
  const lastBuyer = new Int32Array(groupOf.length).fill(NONE);
  let [total, buyers] = [0, 0];
  baskets.forEach((basket, buyer) => {
    let distinct = 0;
    counts.fill(0);
    for (let line = 0; line < basket.length; line++) {
      const product = basket[line];
      if (lastBuyer[product] === buyer || groupOf[product] === NONE) continue;
      lastBuyer[product] = buyer;
      counts[groupOf[product]]++;
      distinct++;
    }
    if (distinct < 2) return;
    buyers++;
    total += distinct;
    for (let a = 0; a < size; a++) {
      margins[a] += counts[a];
      for (let b = 0; b < size; b++) observed[a * size + b] += counts[a] * (counts[b] - +(a === b)) / (distinct - 1);
    }
  });
  const expected = observed.map((_, cell) => total && margins[Math.floor(cell / size)] * margins[cell % size] / total);
  return { buyers, observed, expected };
}
