// An experiment on a shop with orders answers for that shop, whatever the size of the society that plays it.
import { peoplePerAgent } from "../../actors/demand/customers.ts";
import { offersOf } from "../../actors/demand/market/expectation.ts";
import { sumOf } from "../../actors/demand/market/levels.ts";
import type { World } from "../../actors/world.ts";
import { DEFAULT_AGENTS } from "../../workers/prepare/prepare_world.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { findProducts } from "../../world/shop/interventions.ts";
import { periodOf } from "../../world/calendar.ts";
import { added } from "./assumptions.ts";
import { targetsOf } from "./focus.ts";
import type { Plan } from "./plan.ts";
import type { ExperimentResult } from "./result.ts";

const MOST_SUPERSTARS = 0.1;
/** A price this near to one that was tried is as good as tried. */
const NEARLY = 1.02;

/** The scenario with its stock and fees at the real shop's size, and the streamers of a default society. */
export function forRealShop(scenario: Scenario): Scenario {
  const { agents, network, shop } = scenario;
  // The more superstars there are, the smaller a share of all shoppers each one reaches.
  const superstars = Math.min(MOST_SUPERSTARS, network.superstars * DEFAULT_AGENTS / agents);
  return { ...scenario, network: { ...network, superstars }, shop: { ...shop, realSize: true } };
}

/** What a run's counts and money are multiplied by. */
export function scaleOf({ agents, shop }: Scenario, world: World): number {
  return shop.realSize ? peoplePerAgent(world.demand.customers, agents) : 1;
}

export function settingOf(
  { arms: [{ scenario, world: key }], worlds }: Plan,
): Pick<ExperimentResult, "period" | "currency" | "peoplePerAgent"> {
  const world = worlds.get(key)!;
  return {
    period: periodOf(scenario),
    currency: world.currency,
    peoplePerAgent: scenario.shop.realSize ? scaleOf(scenario, world) : undefined,
  };
}

/** How many products an arm gives a price that is outside all those which the shop's files show for them. */
export function untriedPrices(arm: Scenario, control: Scenario, world: World): number {
  const own = added(arm, control);
  const { taste: { sales }, market: { tried: { lowest, highest } } } = world.demand;
  const streamed = new Float32Array(sales.length);
  for (const { campaign } of own) {
    for (const product of campaign?.discount ? findProducts(world.products, campaign) : []) {
      streamed[product] = campaign!.discount;
    }
  }
  const repriced = targetsOf(
    world,
    own.filter(({ price, discount, bundle, campaign }) => price ?? discount ?? bundle ?? campaign?.discount),
  );
  const offers = repriced.length ? offersOf(world, arm) : [];
  return repriced.filter((product) =>
    // Of a new product there is no evidence at any price, and its answer says what it rests on.
    (sales[product] > 0 || !offers[0].newProducts.has(product)) && offers.some(({ priceFactor }) => {
      const factor = priceFactor[product] * (1 - streamed[product]);
      return factor * NEARLY < lowest[product] || factor > highest[product] * NEARLY;
    })
  ).length;
}

/** Profit leaves out what has no cost, so it is the answer only where this share of the products' sales has one. */
const LEAST_COSTED = 0.9;

/** Which money answers a question about some products, if they have prices; and how many of those have a cost. */
export function moneyFor(
  { products, demand }: World,
  targets: number[],
): { metric?: "profit" | "revenue"; costed: number } {
  const priced = targets.filter((product) => products[product].priceCents);
  const costed = priced.filter((product) => products[product].costCents !== null);
  const salesOf = (some: number[]): number =>
    sumOf(some.map((at) => demand.market.level[at] + demand.launches.level[at]));
  const metric = salesOf(costed) >= LEAST_COSTED * salesOf(priced) ? "profit" : "revenue";
  return { metric: priced.length ? metric : undefined, costed: costed.length };
}
