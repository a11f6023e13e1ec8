import { isDeepStrictEqual } from "node:util";
import { elasticityOf } from "../../actors/demand/elasticity.ts";
import type { World } from "../../actors/world.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { Assumption, Sensitivity, Verdict } from "./result.ts";
import type { Experiment } from "./settings.ts";

/** An assumption, the other values to try, and the arms to try them on. */
export interface Variation {
  assumption: Assumption;
  own: number;
  values: number[];
  arms: string[];
}

/** Whether the difference between an arm and the control acts through each assumption. */
const RESTS_ON: Record<Assumption, (arm: Scenario, control: Scenario) => boolean> = {
  elasticity: (arm, control) =>
    added(arm, control).some(({ price, discount, bundle, campaign }) =>
      price ?? discount ?? bundle ?? campaign?.discount
    ) || arm.prices !== control.prices,
  friends: (arm, control) =>
    added(arm, control).some(({ wordOfMouth }) => wordOfMouth) || arm.social.enabled !== control.social.enabled ||
    !isDeepStrictEqual({ ...arm.network, superstars: 0 }, { ...control.network, superstars: 0 }),
  streams: (arm, control) =>
    added(arm, control).some(({ campaign }) => campaign) || !isDeepStrictEqual(arm.social, control.social) ||
    arm.network.superstars !== control.network.superstars,
  retelling: (arm, control) => added(arm, control).some(({ wordOfMouth }) => wordOfMouth),
  reviews: (arm, control) => added(arm, control).some(({ reviews, show }) => reviews || show?.ratings !== undefined),
  badge: (arm, control) => added(arm, control).some(({ badge, show }) => badge || show?.badges !== undefined),
  counts: (arm, control) => added(arm, control).some(({ show }) => show?.counts !== undefined),
  position: (arm, control) => added(arm, control).some(({ show }) => show?.ranked !== undefined),
  satisfaction: swapsRecommender,
  drift: swapsRecommender,
  // These are tried only on request.
  glance: () => false,
  voices: () => false,
  talk: () => false,
  taste: () => false,
};

function swapsRecommender(arm: Scenario, control: Scenario): boolean {
  return arm.shop.recommender !== control.shop.recommender ||
    added(arm, control).some(({ recommender }) => recommender);
}

export function restingOn(arm: Scenario, control: Scenario): Assumption[] {
  return (Object.keys(RESTS_ON) as Assumption[]).filter((assumption) => RESTS_ON[assumption](arm, control));
}

/** The interventions that an arm adds to the base's. */
export function added(arm: Scenario, control: Scenario): Scenario["interventions"] {
  return arm.interventions.slice(control.interventions.length);
}

/** Only the local mind rests on the assumptions: a language model weighs prices and friends in its own way. */
export function variationsOf(
  wanted: Experiment["sensitivity"],
  control: Scenario,
  arms: { arm: string; scenario: Scenario }[],
  world: World,
): Variation[] {
  if (wanted === false || control.mind.kind !== "local") return [];
  return (Object.keys(RESTS_ON) as Assumption[]).flatMap((assumption) => {
    const own = control.assumptions[assumption] ?? elasticityOf(world.demand).value;
    const given = wanted === true ? undefined : wanted[assumption];
    const resting = arms.filter(({ scenario }) =>
      scenario.mind.kind === "local" && scenario.assumptions[assumption] === control.assumptions[assumption] &&
      (given || RESTS_ON[assumption](scenario, control))
    );
    const values = (given ?? [own / 2, Math.min(10, 2 * own || 1)]).filter((value) => value !== own);
    return resting.length ? [{ assumption, own, values, arms: resting.map(({ arm }) => arm) }] : [];
  });
}

/** Where an end of the interval crosses zero, taking it to move in a straight line from one point to the next. */
export function flipsOf(points: Sensitivity["points"]): Sensitivity["flips"] {
  return points.slice(1).flatMap((right, index) => {
    const left = points[index];
    const crossing = (end: "low" | "high", verdict: Verdict): Sensitivity["flips"] => {
      if ((left.verdict === verdict) === (right.verdict === verdict)) return [];
      const at = left.value + (right.value - left.value) * left[end] / (left[end] - right[end]);
      return [left.verdict === verdict ? { at, from: verdict, to: "unclear" } : { at, from: "unclear", to: verdict }];
    };
    const flips = [...crossing("low", "higher"), ...crossing("high", "lower")];
    return left.verdict === "lower" ? flips.reverse() : flips;
  });
}
