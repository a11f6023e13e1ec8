import { customerCount, historyOf } from "../../../world/catalogue.ts";
import { dot } from "../../../world/text/vectors.ts";
import type { Agent } from "../../agent.ts";
import { addRow, CONTEXT_LENGTH, HISTORY_LENGTH, recencyShare } from "../../demand/taste/history.ts";
import { TASTE_DIMENSIONS } from "../../demand/taste/placement.ts";
import type { World } from "../../world.ts";

/** What a page tells one shopper about a product, from the orders before the run. */
export interface Hints {
  /** Those of its purchases that the product's buyers have bought too, the most often bought first. */
  boughtWith: number[];
  /** How many of them bought the first of those. */
  times: number;
  /** Whether customers with purchases like its own favour the product. */
  suits: boolean;
}

/** Two products go together if they share so many times the buyers that chance would give them. */
const LEAST_LIFT = 4;
/** These bound the time and memory for a best seller. */
const MOST = { buyers: 500, companions: 512 };
/** The share of the catalogue that is marked as suiting a shopper, and the products from which its edge is found. */
const SUITING = { share: 0.2, sample: 100 };

const tables = new WeakMap<World, SharedBuyers>();
const audiences = new WeakMap<Agent, (product: number) => boolean>();

export function hintsFor(agent: Agent, product: number): Hints {
  const { world, scenario } = agent.stage;
  const { owned } = agent.state;
  if (!scenario.mind.hints || owned.length === 0) return { boughtWith: [], times: 0, suits: false };
  const shared = tables.getOrInsertComputed(world, () => new SharedBuyers(world)).of(product);
  const boughtWith = [...new Set(owned.toReversed())].filter((own) => shared.has(own))
    .sort((a, b) => shared.get(b)! - shared.get(a)!);
  return {
    boughtWith,
    times: shared.get(boughtWith[0]) ?? 0,
    suits: world.demand.taste.sales[product] > 0 && audiences.getOrInsertComputed(agent, suitingOf)(product),
  };
}

/** By the demand model's placement of products, in which those lie together that the same customers buy. */
function suitingOf({ state: { owned }, stage: { world } }: Agent): (product: number) => boolean {
  const { signals, audiences, sales } = world.demand.taste;
  const taste = new Float32Array(TASTE_DIMENSIONS);
  const latest = owned.subarray(-CONTEXT_LENGTH).toReversed();
  latest.forEach((product, age) => addRow(taste, signals, product, recencyShare(age, latest.length)));
  const fit = (product: number): number => dot(taste, 0, audiences, product * TASTE_DIMENSIONS, TASTE_DIMENSIONS);
  const sample = new Float64Array(SUITING.sample).map((_, at) => fit(Math.floor(at * sales.length / SUITING.sample)));
  const edge = sample.sort()[(1 - SUITING.share) * SUITING.sample - 1];
  return (product) => fit(product) > edge;
}

/** For each product that is asked about, how many of its buyers bought each of the others that go with it. */
class SharedBuyers {
  readonly #buyers: number[][];
  readonly #known = new Map<number, Map<number, number>>();

  constructor(private readonly world: World) {
    this.#buyers = world.products.map(() => []);
    for (let customer = 0; customer < customerCount(world.orders); customer++) {
      for (const product of this.#purchasesOf(customer)) this.#buyers[product].push(customer);
    }
  }

  of(product: number): Map<number, number> {
    return this.#known.getOrInsertComputed(product, () => {
      const buyers = this.#buyers[product].slice(-MOST.buyers);
      const counts = new Map<number, number>();
      for (const buyer of buyers) {
        for (const other of this.#purchasesOf(buyer)) counts.set(other, (counts.get(other) ?? 0) + 1);
      }
      const share = buyers.length / customerCount(this.world.orders);
      const together = [...counts].filter(([other, count]) => count >= LEAST_LIFT * share * this.#buyers[other].length);
      return new Map(together.sort(([, a], [, b]) => b - a).slice(0, MOST.companions));
    });
  }

  #purchasesOf(customer: number): Set<number> {
    return new Set(historyOf(this.world.orders, customer).subarray(-HISTORY_LENGTH));
  }
}
