import { mean, sampleRankCorrelation } from "simple-statistics";
import type { Product } from "../../world/catalogue.ts";
import { countPairs, groupByCategory, type Groups, type Histories } from "../../world/category_pairs.ts";
import { Purpose, Random } from "../../world/random.ts";
import type { RunTables } from "../tables/open_run.ts";
import type { Concentration, Copurchase, Unscored } from "./result.ts";

export { type Histories, historiesOfOrders } from "../../world/category_pairs.ts";

const CATEGORY_COUNT = 8;
/** Three categories have three pairs, whose ranks agree by luck one time in six. */
const LEAST_CATEGORIES = 4;
/** Buyers of two or more products, on each side. */
const LEAST_BUYERS = 100;
const LEAST_PURCHASES = 200;
const SHUFFLES = 20;
const THINNINGS = 10;
const TOP_COUNTS = [1, 10, 100];

/** A run's purchases. With `onlyNew`, without the products that the agent had bought before the run. */
export async function historiesOfRun(tables: RunTables, products: Product[], onlyNew: boolean): Promise<Histories> {
  const indexOf = new Map(products.map(({ id }, product) => [id, product]));
  const rows = await tables.query<{ bought: string[] }>(
    `SELECT list(product_id ORDER BY round, product_id) AS bought FROM purchases
     ${onlyNew ? "JOIN agents USING (agent_id) WHERE NOT list_contains(history, product_id)" : ""}
     GROUP BY agent_id ORDER BY agent_id`,
  );
  return rows.map(({ bought }) => bought.map((id) => indexOf.get(id)!));
}

/** Two random halves of a list. */
export function halves<Item>(items: Item[], seed: number): [Item[], Item[]] {
  const shuffled = Array.from(new Random(seed, Purpose.validation).permutation(items.length), (at) => items[at]);
  return [shuffled.slice(0, items.length >> 1), shuffled.slice(items.length >> 1)];
}

/**
 * How well simulated category PMI ranks as the real does. `reference` holds other real customers than `real`, such as
 * those that the simulation was seeded from, and gives the ceiling.
 */
export function compareCopurchase(
  products: Product[],
  simulated: Histories,
  real: Histories,
  reference: Histories,
): Copurchase | Unscored {
  const groups = groupByCategory(products, flatten(real), CATEGORY_COUNT);
  const { categories } = groups;
  if (categories.length < LEAST_CATEGORIES) {
    return { message: `It needs sales in ${LEAST_CATEGORIES} categories, and the shop has ${categories.length}.` };
  }
  const pmiOf = (baskets: Histories) => categoryPmi(groups, baskets);
  const [ours, theirs] = [pmiOf(simulated), pmiOf(real)];
  if (Math.min(ours.buyers, theirs.buyers) < LEAST_BUYERS) {
    const found = `the society has ${ours.buyers} and what it is compared with ${theirs.buyers}`;
    return { message: `It needs ${LEAST_BUYERS} buyers of two or more products on each side; ${found}.` };
  }
  // A pair that nobody bought ranks last.
  const ranked = (pmi: (number | null)[]) => pmi.map((value) => value ?? -Number.MAX_VALUE);
  const agreement = ({ pmi }: typeof ours) => sampleRankCorrelation(ranked(pmi), ranked(theirs.pmi)) || 0;
  const shuffles = Array.from({ length: SHUFFLES }, (_, turn) => agreement(pmiOf(shuffle(reference, turn))));
  return {
    categories,
    spearman: agreement(ours),
    ceiling: agreement(pmiOf(reference)),
    floor: mean(shuffles),
    pairs: pairsOf(categories).map(([a, b], pair) => ({ a, b, simulated: ours.pmi[pair], real: theirs.pmi[pair] })),
  };
}

/** Top-k shares. Fewer purchases look more concentrated, so the larger side is thinned to the smaller. */
export function compareConcentration(
  products: Product[],
  simulated: Histories,
  real: Histories,
): Concentration | Unscored {
  const sides = [simulated, real].map(flatten);
  const purchases = Math.min(...sides.map(({ length }) => length));
  if (purchases < LEAST_PURCHASES) {
    return { message: `It needs ${LEAST_PURCHASES} purchases on each side, and has ${purchases}.` };
  }
  const counts = TOP_COUNTS.filter((k) => k === 1 || k < products.length);
  const [ours, theirs] = sides.map((bought) => {
    const rankings = Array.from({ length: THINNINGS }, (_, turn) => {
      const sales = new Int32Array(products.length);
      const lines = new Random(turn, Purpose.validation, 1).permutation(bought.length).subarray(0, purchases);
      for (const line of lines) sales[bought[line]]++;
      return sales.sort();
    });
    return counts.map((k) => mean(rankings.map((sales) => sales.subarray(-k).reduce((a, b) => a + b) / purchases)));
  });
  return { purchases, shares: counts.map((k, at) => ({ k, simulated: ours[at], real: theirs[at] })) };
}

/** For each pair of the named categories. */
function categoryPmi(groups: Groups, baskets: Histories): { buyers: number; pmi: (number | null)[] } {
  const { buyers, observed, expected } = countPairs(groups, baskets);
  const cells = pairsOf([...groups.categories.keys()]).map(([a, b]) => a * (groups.categories.length + 1) + b);
  return { buyers, pmi: cells.map((cell) => observed[cell] ? Math.log(observed[cell] / expected[cell]) : null) };
}

function pairsOf<Item>(items: Item[]): [Item, Item][] {
  return items.flatMap((first, at) => items.slice(at + 1).map((second): [Item, Item] => [first, second]));
}

function flatten(baskets: Histories): Int32Array {
  const bought = new Int32Array(baskets.reduce((total, { length }) => total + length, 0));
  let end = 0;
  for (const basket of baskets) bought.set(basket, (end += basket.length) - basket.length);
  return bought;
}

/** Deals the purchases out again. Each buyer keeps its number of them. */
function shuffle(baskets: Histories, seed: number): Histories {
  const bought = flatten(baskets);
  const dealt = new Random(seed, Purpose.validation, 2).permutation(bought.length).map((line) => bought[line]);
  let end = 0;
  return baskets.map(({ length }) => dealt.subarray(end, end += length));
}
