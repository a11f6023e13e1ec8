import { peopleOf } from "../../actors/demand/customers.ts";
import type { Calibration, Demand } from "../../actors/demand/demand.ts";
import { sumOf } from "../../actors/demand/market/levels.ts";
import { sumsBy } from "../../actors/demand/market/offers.ts";
import { EXPECTED_STARS } from "../../actors/demand/reputation.ts";
import { CONVERSION } from "../../actors/demand/visits.ts";
import { groupsOf, improvePairings } from "../../actors/demand/wants.ts";
import type { World } from "../../actors/world.ts";
import { WEEK_DAYS } from "../../world/calendar.ts";
import type { Orders } from "../../world/catalogue.ts";
import { countPairs, type Histories, historiesOfOrders } from "../../world/category_pairs.ts";
import { orderStarts } from "../../world/order_starts.ts";
import { Crew, isLarge } from "./crew.ts";
import { type Bought, oneOfEachOrder, PILOT_ROUNDS } from "./pilot.ts";

/** A recommender adds a line to this share of orders: it raised conversion by 7.5% (Lee and Hosanagar 2021). */
const PAGE_LINES_PER_ORDER = 0.075;
/** Each sweep's share of all their lines. Early ones only find the way, and late ones must be exact. */
const SWEEPS = [0.02, 0.02, 0.04, 0.06, 0.1, 0.16, 0.25, 0.35];
/** From this sweep on, a sweep's finding is averaged with the earlier ones, each by its size. */
const FIRST_AVERAGED = 5;
const PAIRING_STEPS = [0.6, 0.8, 0.8, 0.8, 0.8, 0.7, 0.5, 0.3];
/** Of all sweeps together. There are far fewer kinds than products, so fewer lines settle their shares. */
const LINES = {
  perPastLine: 4,
  least: 40_000,
  mostByProduct: 900_000,
  mostByKind: 120_000,
};
const LEAST_AGENTS = 200;
/** A large shop's sweep is played by a pair of societies for each so many agents, which can go side by side. */
const AGENTS_PER_PAIR = 10_000;
/** A product's share counts half where a pilot should sell this many of it. */
const PRIOR_LINES = 0.5;

export interface CalibrationOptions {
  /** Whether each product is held to its level, or only each kind. */
  byProduct: boolean;
  onProgress?(done: number, total: number): void;
  /** Plays the pilots; by default this thread does. */
  crew?: Crew;
}

/**
 * What the shop shows, and what people say, is in its past sales already. So this plays the real turn, again and
 * again, until a society that browses, talks and streams buys just what the market's levels say. It uses default
 * settings whatever the scenario says; otherwise it would cancel the very effects that a scenario is meant to show.
 */
export async function calibrate(
  world: World,
  { byProduct, onProgress, crew = new Crew() }: CalibrationOptions,
): Promise<Calibration> {
  const { kinds, market: { level, ordersPerLine } } = world.demand;
  const calibration = structuredClone(world.demand.calibration);
  await crew.each((fitter) => fitter.load({ ...world, prices: undefined, demand: steady(world.demand) }));
  const mostLines = byProduct ? LINES.mostByProduct : LINES.mostByKind;
  const allLines = Math.min(mostLines, Math.max(LINES.least, LINES.perPastLine * world.orders.product.length));
  const groups = groupsOf(world.products, world.orders.product);
  const realPairs = countPairs(groups, realHistories(world.orders));
  for (const [sweep, share] of SWEEPS.entries()) {
    onProgress?.(sweep, SWEEPS.length);
    const agents = Math.max(LEAST_AGENTS, Math.round(share * allLines * ordersPerLine / PILOT_ROUNDS));
    const count = isLarge(world) ? 2 * Math.ceil(agents / AGENTS_PER_PAIR) : 1;
    const { lines, orders, ordersDue, fromPages, clicks, histories } = together(
      await crew.share(
        count,
        (fitter, at) => fitter.pilot(calibration, Math.ceil(agents / count), sweep + at * SWEEPS.length),
      ),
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

function together(pilots: Bought[]): Bought {
  return pilots.reduce((all, own) => ({
    lines: all.lines.map((lines, product) => lines + own.lines[product]),
    orders: all.orders + own.orders,
    ordersDue: all.ordersDue + own.ordersDue,
    fromPages: all.fromPages + own.fromPages,
    clicks: all.clicks + own.clicks,
    histories: all.histories.concat(own.histories),
  }));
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
function steady(demand: Demand): Demand {
  const { market, customers, reputation, reputation: { familiarity } } = demand;
  const ordersInRound = market.span
    ? WEEK_DAYS * sumOf(market.level) * market.ordersPerLine / peopleOf(customers)
    : customers.meanRate;
  return {
    ...demand,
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
