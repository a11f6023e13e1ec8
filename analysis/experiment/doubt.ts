// An interval covers what the shop's files leave unknown, as well as luck. The agents are played with the fitted model;
// how far other models that fit would move an effect is worked out from their expected sales.
import { quantile } from "simple-statistics";
import { Expectation, type ExpectedRound, isExpectable } from "../../actors/demand/market/expectation.ts";
import { sumOf } from "../../actors/demand/market/levels.ts";
import { added } from "./assumptions.ts";
import { sourcesOf } from "./focus.ts";
import type { Focus } from "./job.ts";
import type { Arm, Plan } from "./plan.ts";
import { AMOUNTS, type Comparison, type Source, SOURCES } from "./result.ts";
import { verdictOf } from "./statistics.ts";

/** How far below and above an effect its true value may lie, for the estimates' errors alone. */
export type Margins = [below: number, above: number];

/** The margins of each figure of an arm, by `metric`, `source metric` or `round metric`, for the real shop. */
export interface Doubt {
  margins: Map<string, Margins>;
  /** What the fitted model expects: the control's purchases, and the change in those of the targets. */
  controlPurchases: number;
  targetChange: number;
}

/** Undefined where the arm's effect does not follow from estimates. */
export function doubtOf({ worlds }: Plan, arm: Arm, control: Arm, focus: Focus): Doubt | undefined {
  const [world, ofControl] = [arm, control].map(({ world }) => worlds.get(world)!);
  const { kind, module } = arm.scenario.mind;
  const hasOtherPlan = arm.scenario.prices !== control.scenario.prices;
  const isPriced = added(arm.scenario, control.scenario).some(isExpectable) || hasOtherPlan;
  if (kind !== "local" || module || !isPriced || world.products.length !== ofControl.products.length) return;
  const sources = sourcesOf(world, focus);
  const expectation = new Expectation(world);
  const [played, usual] = [expectation.of(arm.scenario), new Expectation(ofControl).of(control.scenario)];
  let controlPurchases = 0;
  const [fitted, ...drawn] = expectation.models(arm.scenario).map((model) => {
    const [changes, before] = [played, usual].map((play) => totalsOf(play(model), sources, focus));
    controlPurchases ||= before.get("purchases")!;
    for (const [name, total] of before) changes.set(name, changes.get(name)! - total);
    return changes;
  });
  return {
    margins: new Map(
      fitted.entries().map(([name, own]) => [name, marginsOf(own, drawn.map((each) => each.get(name)!))]),
    ),
    controlPurchases,
    targetChange: fitted.get("target_purchases")!,
  };
}

export function marginsOf(fitted: number, drawn: number[]): Margins {
  const [low, high] = quantile(drawn, [0.025, 0.975]);
  return [Math.max(0, fitted - low), Math.max(0, high - fitted)];
}

function totalsOf(
  rounds: Iterable<ExpectedRound>,
  sources: Source[],
  { lastRound = Infinity }: Focus,
): Map<string, number> {
  const totals = new Map<string, number>();
  const add = (name: string, value: number): unknown => totals.set(name, (totals.get(name) ?? 0) + value);
  const places = sources.map((source) => SOURCES.indexOf(source));
  const own = SOURCES.indexOf("own");
  for (const { round, lines, revenue, profit } of rounds) {
    const amounts = { purchases: lines, revenue, profit };
    for (const metric of AMOUNTS) {
      const [values, sums] = [amounts[metric], new Float64Array(SOURCES.length)];
      for (let product = 0; product < values.length; product++) sums[places[product]] += values[product];
      SOURCES.forEach((source, at) => add(`${round > lastRound ? "after" : source} ${metric}`, sums[at]));
      for (const when of ["", `${round} `]) {
        add(`${when}${metric}`, sumOf(sums));
        add(`${when}target_${metric}`, sums[own]);
      }
      add(`other_${metric}`, sumOf(sums) - sums[own]);
    }
  }
  return totals;
}

/** A smaller margin is the rounding of sums. */
const NOTHING = 1e-4;

/** Widens a comparison's intervals by margins that are independent of its luck. */
export function widened(comparison: Comparison, [below, above]: Margins): Comparison {
  if (below + above < NOTHING) return comparison;
  const { control, difference, low, high, lift } = comparison;
  const widen = (centre: number, low: number, high: number, unit: number): { low: number; high: number } => ({
    low: centre - Math.hypot(centre - low, below * unit),
    high: centre + Math.hypot(high - centre, above * unit),
  });
  const interval = widen(difference, low, high, 1);
  // What the control never sells is off by a factor, and no error takes it below zero.
  if (control === 0 && low > 0 && below < difference) {
    interval.low = difference * Math.exp(-Math.hypot(Math.log(low / difference), Math.log(1 - below / difference)));
  }
  const ofLift = lift && widen(lift.percent, lift.low, lift.high, 100 / control);
  return {
    ...comparison,
    ...interval,
    luck: { low, high },
    lift: ofLift && { ...lift!, ...ofLift, low: Math.max(ofLift.low, Math.min(-100, lift!.low)) },
    verdict: verdictOf(interval),
  };
}
