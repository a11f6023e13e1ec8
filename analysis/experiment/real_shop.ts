// An experiment on a shop with orders answers for that shop, whatever the size of the society that plays it.
import { peoplePerAgent } from "../../actors/demand/customers.ts";
import type { World } from "../../actors/world.ts";
import { DEFAULT_AGENTS } from "../../workers/prepare/prepare_world.ts";
import { targetOf } from "../../world/settings/intervention.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { findProducts, repriced } from "../../world/shop/interventions.ts";
import { periodOf } from "../../world/calendar.ts";
import { added } from "./assumptions.ts";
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
export function untriedPrices(arm: Scenario, control: Scenario, { products, demand }: World): number {
  const { lowest, highest } = demand.market.tried;
  const untried = added(arm, control).flatMap((intervention) => {
    const { price, discount, bundle, campaign } = intervention;
    const off = (discount ?? bundle)?.off ?? campaign?.discount;
    return (price ?? off ? findProducts(products, targetOf(intervention)!) : []).filter((product) => {
      const factor = off ? 1 - off : repriced(1, price!, products[product], demand.lines.usualMarkups[product]);
      return factor * NEARLY < lowest[product] || factor > highest[product] * NEARLY;
    });
  });
  return new Set(untried).size;
}
