import { type Span, WEEK_DAYS } from "../../world/calendar.ts";
import { Purpose } from "../../world/random.ts";
import type { Agent } from "../agent.ts";
import { JOINING_DAYS, LEAST_PACE, roomAt, UNDATED_RATE } from "./customers.ts";
import { eagerness } from "./satisfaction.ts";
import { pullsOn, trafficWithDeals } from "./deals.ts";

/** The share of visits that come for something. Order files cannot reveal it. */
export const CONVERSION = 0.45;
/** So that one absurd rate in a file cannot hang a round. */
const MOST_VISITS = 200;

/** When an agent orders. Times are on the market's clock. */
export interface Custom {
  /** Its orders for each unit of time, while it stays. */
  rate: number;
  /** When it places its first order; below zero for a customer from before the run. */
  joins: number;
  /** How long after that, or after the start, it lapses. */
  stays: number;
}

/** An agent's visits in one round. */
export interface Visits {
  /** First orders, which come whatever is on offer. */
  first: number;
  /** Later orders. */
  regular: number;
  /** Orders that it makes only if they earn a discount or a bundle. */
  tempted: number;
  /** Visits with nothing in mind. */
  idle: number;
}

/** The orders that an agent is expected to make in some time, under the usual offer. */
export function ordersDue({ rate, joins, stays }: Custom, { first, end }: Span): Pick<Visits, "first" | "regular"> {
  if (joins < 0) return { first: 0, regular: rate * Math.max(0, Math.min(end, stays) - first) };
  // After `JOINING_DAYS` the agent stands for another newcomer, so the stream of them never dries up.
  const lives = (time: number): number => Math.ceil((time - joins) / JOINING_DAYS);
  const active = (time: number): number =>
    time <= joins ? 0 : (lives(time) - 1) * Math.min(stays, JOINING_DAYS) +
      Math.min(stays, time - joins - (lives(time) - 1) * JOINING_DAYS);
  return { first: lives(end) - lives(first), regular: rate * (active(end) - active(first)) };
}

/** Like `ordersDue`, in a shop that does not grow. */
function ordersOf({ state: { custom }, stage: { world } }: Agent, span: Span): ReturnType<typeof ordersDue> {
  const due = ordersDue(custom, span);
  if (custom.joins >= 0) due.regular *= roomAt(world.demand.customers, span.first);
  return due;
}

/**
 * How ready an agent is to buy when it has not come to shop, going by its orders of the coming week. So someone who has
 * yet to join buys nothing, and such purchases keep step with the shop's other sales.
 */
export function needOf(agent: Agent): number {
  const { state: { custom }, shop: { view: { clock } }, stage: { scenario, world } } = agent;
  const week = scenario.daysPerRound ? WEEK_DAYS : 1;
  const { first, regular } = ordersOf(agent, { first: clock.first, end: clock.first + week });
  const least = custom.joins < 0 ? LEAST_PACE * world.demand.customers.meanRate * week : 0;
  // A busy time raises it as it raises orders. The calibration plays a very busy shop, and would otherwise miss it.
  const trade = (clock.end - clock.first) / (scenario.daysPerRound ?? 1);
  return trade * Math.min(1, Math.max(least, first + regular) / UNDATED_RATE);
}

export function drawVisits(agent: Agent): Visits {
  const { custom } = agent.state;
  const { clock, deals } = agent.shop.view;
  const { traffic } = pullsOn(agent);
  const { calibration } = agent.stage.world.demand;
  const visits = calibration.visits * eagerness(agent);
  const due = ordersOf(agent, clock);
  const random = agent.random(Purpose.visits);
  const joining = custom.joins < 0 ? 0 : (clock.end - clock.first) / JOINING_DAYS;
  return {
    first: Math.floor(due.first * calibration.visits + random.next()),
    regular: Math.min(MOST_VISITS, random.poisson(due.regular * visits * traffic)),
    idle: Math.min(MOST_VISITS, random.poisson((due.regular * traffic + joining) * visits * (1 / CONVERSION - 1))),
    tempted: deals.length &&
      Math.min(MOST_VISITS, random.poisson(due.regular * visits * (trafficWithDeals(agent) - traffic))),
  };
}

export function hasVisits({ first, regular, tempted, idle }: Visits): boolean {
  return first + regular + tempted + idle > 0;
}
