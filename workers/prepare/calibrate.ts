import { setTimeout as sleep } from "node:timers/promises";
import { peopleOf } from "../../actors/demand/customers.ts";
import type { Calibration, Demand } from "../../actors/demand/demand.ts";
import type { OpenLine } from "../../actors/agent.ts";
import { groupsOf, improvePairings } from "../../actors/demand/wants.ts";
import type { Orders } from "../../world/catalogue.ts";
import { countPairs, type Histories, historiesOfOrders } from "../../world/category_pairs.ts";
import { orderStarts } from "../../world/order_starts.ts";
import { Purpose, Random } from "../../world/random.ts";
import { sumOf } from "../../actors/demand/market/levels.ts";
import { sumsBy } from "../../actors/demand/market/offers.ts";
import { Market } from "../../actors/demand/market/market.ts";
import { EXPECTED_STARS } from "../../actors/demand/reputation.ts";
import { CONVERSION, ordersDue } from "../../actors/demand/visits.ts";
import { NO_SERVICES } from "../../actors/mind.ts";
import { LocalMind } from "../../actors/minds/local/local_mind.ts";
import { AgentState } from "../../actors/state.ts";
import type { World } from "../../actors/world.ts";
import { StopError } from "../../world/errors.ts";
import { dateOf, WEEK_DAYS } from "../../world/calendar.ts";
import { buildNetwork } from "../../world/network.ts";
import { parseScenario, type Scenario } from "../../world/settings/scenario.ts";
import { Host } from "../pool/host.ts";
import { type Hosts, playPhases } from "../pool/round.ts";

/** A recommender adds a line to this share of orders: it raised conversion by 7.5% (Lee and Hosanagar 2021). */
const PAGE_LINES_PER_ORDER = 0.075;
/** Each pilot's share of all their lines. Early ones only find the way, and late ones must be exact. */
const SWEEPS = [0.02, 0.02, 0.04, 0.06, 0.1, 0.16, 0.25, 0.35];
/** From this sweep on, a pilot's finding is averaged with the earlier ones, each by its size. */
const FIRST_AVERAGED = 5;
const PAIRING_STEPS = [0.6, 0.8, 0.8, 0.8, 0.8, 0.7, 0.5, 0.3];
const LINES = { perPastLine: 4, least: 40_000, most: 900_000 };
const ROUNDS = 4;
const LEAST_AGENTS = 200;
/** A product's share counts half where a pilot should sell this many of it. */
const PRIOR_LINES = 0.5;

/** What a pilot bought, and what its agents' customers would have. */
interface Bought {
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

export interface CalibrationOptions {
  /** Whether each product is held to its level, or only each kind. */
  byProduct: boolean;
  onProgress?(done: number, total: number): void;
  signal?: AbortSignal;
}

/**
 * What the shop shows, and what people say, is in its past sales already. So this plays the real turn, again and
 * again, until a society that browses, talks and streams buys just what the market's levels say. It uses default
 * settings whatever the scenario says; otherwise it would cancel the very effects that a scenario is meant to show.
 */
export async function calibrate(
  world: World,
  { byProduct, onProgress, signal }: CalibrationOptions,
): Promise<Calibration> {
  const { kinds, market: { level, ordersPerLine } } = world.demand;
  const calibration = structuredClone(world.demand.calibration);
  const pilot = { ...world, prices: undefined, demand: steady(world.demand, calibration) };
  const allLines = Math.min(LINES.most, Math.max(LINES.least, LINES.perPastLine * world.orders.product.length));
  const groups = groupsOf(world.products, world.orders.product);
  const realPairs = countPairs(groups, realHistories(world.orders));
  for (const [sweep, share] of SWEEPS.entries()) {
    onProgress?.(sweep, SWEEPS.length);
    // A sweep waits for nothing, so Ctrl-C is heard only here.
    await sleep(0);
    if (signal?.aborted) throw new StopError("It was asked to stop before the shop was fitted.");
    const agents = Math.max(LEAST_AGENTS, Math.round(share * allLines * ordersPerLine / ROUNDS));
    const { lines, orders, ordersDue, fromPages, clicks, histories } = await play(
      pilot,
      scenarioOf(pilot, agents, sweep),
    );
    const total = sumOf(lines);
    if (total < 1) continue;
    const step = sweep <= FIRST_AVERAGED ? 1 : share / sumOf(SWEEPS.slice(FIRST_AVERAGED, sweep + 1));
    const moved = (seen: number, wanted: number): number => correction(seen, wanted, step);
    improvePairings(calibration.wants, groups, realPairs, histories, PAIRING_STEPS[sweep]);
    if (byProduct) matchShares(calibration.appeal, lines, level, step);
    else matchShares(calibration.wants.kinds, sumsBy(kinds.kind, lines), sumsBy(kinds.kind, level), step);
    const ofImpulse = moved(fromPages + 1, PAGE_LINES_PER_ORDER * orders + 1);
    calibration.impulse = Math.min(1, calibration.impulse * ofImpulse);
    calibration.finds += step *
      (ofImpulse * clicks / (ordersDue * calibration.visits / CONVERSION) - calibration.finds);
    calibration.visits = Math.min(2, calibration.visits * moved(total, ordersDue / ordersPerLine));
    calibration.basket = Math.min(3, calibration.basket * moved(total / orders - 0.9, 1 / ordersPerLine - 0.9));
  }
  onProgress?.(SWEEPS.length, SWEEPS.length);
  return calibration;
}

/**
 * Moves some log-odds, in place, so that what is `seen` comes out in the shares of what is `wanted`.
 * Averaging sales, and not their logs, keeps a slow seller's luck from biasing it.
 */
function matchShares(logOdds: Float32Array, seen: Float64Array, wanted: ArrayLike<number>, step: number): void {
  const scale = sumOf(seen) / sumOf(wanted);
  seen.forEach((own, at) => {
    logOdds[at] += Math.log(correction(Math.max(0, own) + PRIOR_LINES, wanted[at] * scale + PRIOR_LINES, step));
  });
}

function correction(seen: number, wanted: number, step: number): number {
  return 1 / (1 + step * (seen / wanted - 1));
}

/** The shop as it stands at the end of its orders, for ever, and so busy that the average agent orders once a round. */
function steady(demand: Demand, calibration: Calibration): Demand {
  const { market, customers, reputation, reputation: { familiarity } } = demand;
  const ordersInRound = market.span
    ? WEEK_DAYS * sumOf(market.level) * market.ordersPerLine / peopleOf(customers)
    : customers.meanRate;
  return {
    ...demand,
    calibration,
    // What will be found out about an unsold product is not in past sales, and must not be calibrated away.
    reputation: { ...reputation, stars: reputation.stars.map((own, at) => familiarity[at] ? own : EXPECTED_STARS) },
    market: { ...market, weekdays: Array(WEEK_DAYS).fill(1 / ordersInRound), seasons: null, aftermath: undefined },
    customers: {
      ...customers,
      leaving: customers.leaving.map(() => 0),
      newcomers: { ...customers.newcomers, rate: 0 },
    },
  };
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
async function play(world: World, scenario: Scenario): Promise<Bought> {
  const { agents } = scenario;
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
  for (let round = 1; round <= ROUNDS; round++) {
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
function oneOfEachOrder(lines: { product: number; order: number }[], buyer: number): number[] {
  const random = new Random(0, Purpose.fit, buyer, 6);
  return Array.from(Map.groupBy(lines, ({ order }) => order).values(), (order) => random.pick(order).product);
}

function realHistories(orders: Orders): Histories {
  const starts = orderStarts(orders);
  return historiesOfOrders(orders).map((history, customer) => {
    let order = 0;
    const lines = Array.from(
      history,
      (product, at) => ({ product, order: order += starts[orders.offsets[customer] + at] }),
    );
    return oneOfEachOrder(lines, customer);
  });
}
