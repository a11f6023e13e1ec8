import type { OpenLine } from "../../actors/agent.ts";
import { sumOf } from "../../actors/demand/market/levels.ts";
import { Market } from "../../actors/demand/market/market.ts";
import { ordersDue } from "../../actors/demand/visits.ts";
import { NO_SERVICES } from "../../actors/mind.ts";
import { LocalMind } from "../../actors/minds/local/local_mind.ts";
import { AgentState } from "../../actors/state.ts";
import type { World } from "../../actors/world.ts";
import { dateOf, WEEK_DAYS } from "../../world/calendar.ts";
import type { Histories } from "../../world/category_pairs.ts";
import { buildNetwork } from "../../world/network.ts";
import { Purpose, Random } from "../../world/random.ts";
import { parseScenario, type Scenario } from "../../world/settings/scenario.ts";
import { Host } from "../pool/host.ts";
import { type Hosts, playPhases } from "../pool/round.ts";

export const PILOT_ROUNDS = 4;

/** What a pilot bought, and what its agents' customers would have. */
export interface Bought {
  /** By product, less the luck of the draw. */
  lines: Float64Array;
  orders: number;
  ordersDue: number;
  fromPages: number;
  /** Of recommended products. */
  clicks: number;
  /** For each buyer, one product from each of its orders. */
  histories: Histories;
}

function scenarioOf({ demand: { market: { span } } }: World, agents: number, seed: number): Scenario {
  const calendar = span && { from: dateOf(span.end), daysPerRound: WEEK_DAYS };
  // New reviews and satisfaction are changes, and the pilot is the shop as it stands.
  // Its rounds may hold months of orders, which a usual budget would cut short.
  return {
    ...parseScenario({ seed, population: { budget: 1e9, refill: 1 }, assumptions: { reviews: 0, satisfaction: 0 } }),
    ...calendar,
    agents,
  };
}

/** Plays a small society on this thread. */
export async function playPilot(world: World, agents: number, seed: number): Promise<Bought> {
  const scenario = scenarioOf(world, agents, seed);
  const network = buildNetwork(scenario);
  const market = new Market(world, scenario, network.superstars);
  const mind = new LocalMind({ world, scenario, services: NO_SERVICES });
  const luck = mind.shopper.luck = new Float64Array(world.products.length);
  const host = new Host(
    world,
    { scenario, network, shards: [{ index: 0, first: 0, end: agents }], ends: [agents] },
    mind,
  );
  const hosts: Hosts = {
    ends: [agents],
    act: (view) => host.open(view).then(async () => [await host.act()]),
    deliver: async (sent) => [await host.deliver(sent.map(([frame]) => frame))],
  };
  const bought = { orders: 0, ordersDue: 0, fromPages: 0 };
  const purchases: OpenLine[] = [];
  for (let round = 1; round <= PILOT_ROUNDS; round++) {
    const { view } = await playPhases(hosts, market, round);
    for (const line of host.log.purchases) purchases.push(line);
    bought.fromPages += host.log.purchases.filter(({ channel }) => channel === "recommender").length;
    for (let agent = 0; agent < agents; agent++) {
      const { first, regular } = ordersDue(new AgentState(host.states, agent).custom, view.clock);
      bought.ordersDue += first + regular;
    }
  }
  const { sold, orders, clicks } = market.shop.state;
  const histories = Array.from(
    Map.groupBy(purchases, ({ agent }) => agent),
    ([agent, own]) => oneOfEachOrder(own, agent),
  );
  return {
    ...bought,
    orders,
    clicks: sumOf(clicks),
    histories,
    lines: luck.map((own, product) => sold[product] - own),
  };
}

/** What goes together within an order is the basket's doing, and not that of the buyer's taste. */
export function oneOfEachOrder(lines: { product: number; order: number }[], buyer: number): number[] {
  const random = new Random(0, Purpose.fit, buyer, 6);
  return Array.from(Map.groupBy(lines, ({ order }) => order).values(), (order) => random.pick(order).product);
}
