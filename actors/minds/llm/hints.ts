import { customerCount, historyOf } from "../../../world/catalogue.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import type { Agent } from "../../agent.ts";
import { Shopper } from "../../demand/shopper.ts";
import { HISTORY_LENGTH } from "../../demand/taste/history.ts";
import type { World } from "../../world.ts";

/** What a page tells one shopper about a product, from the orders before the run. */
export interface Hints {
  /** Those of its purchases that the product's buyers have bought too, the most often bought first. */
  boughtWith: number[];
  /** How many of them bought the first of those. */
  times: number;
  /** How many times as often as a typical product it is bought by customers with purchases like its own. */
  favour?: number;
}

/** Two products go together if they share so many times the buyers that chance would give them. */
const LEAST_LIFT = 4;
/** These bound the time and memory for a best seller. */
const MOST = { buyers: 500, companions: 512 };
/** The typical product is the median of so many. */
const SAMPLE = 64;

const tables = new WeakMap<World, SharedBuyers>();
const shoppers = new WeakMap<Scenario, Shopper>();
const typicalUtilities = new WeakMap<Agent, number>();

export function hintsFor(agent: Agent, product: number): Hints {
  const { world, scenario } = agent.stage;
  const { owned } = agent.state;
  if (!scenario.mind.hints || owned.length === 0) return { boughtWith: [], times: 0 };
  const shared = tables.getOrInsertComputed(world, () => new SharedBuyers(world)).of(product);
  const boughtWith = [...new Set(owned.toReversed())].filter((own) => shared.has(own))
    .sort((a, b) => shared.get(b)! - shared.get(a)!);
  return {
    boughtWith,
    times: shared.get(boughtWith[0]) ?? 0,
    favour: world.demand.taste.sales[product] > 0 ? favourOf(agent, product) : undefined,
  };
}

/** By the demand model, which here plays the shop's own scoring of products for a customer. */
function favourOf(agent: Agent, product: number): number {
  const { world, scenario } = agent.stage;
  const shopper = shoppers.getOrInsertComputed(scenario, () => new Shopper(world, scenario)).attend(agent);
  const typical = typicalUtilities.getOrInsertComputed(
    agent,
    () =>
      new Float64Array(SAMPLE).map((_, at) => shopper.utilityForNeed(Math.floor(at * world.products.length / SAMPLE)))
        .sort()[SAMPLE / 2],
  );
  return Math.exp(shopper.utilityForNeed(product) - typical);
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
