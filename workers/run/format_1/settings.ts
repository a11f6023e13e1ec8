import type { World } from "../../../actors/world.ts";
import { parseScenario, type Scenario, scenarioSettings } from "../../../world/settings/scenario.ts";
import { calendarOf } from "../../prepare/calendar_of.ts";

/** The defaults of format 1. They are on the scale of its shopper model, which is not today's. */
const OLD_ASSUMPTIONS = { friends: 3, streams: 1.5, reviews: 0.5 };
const LARGEST_ASSUMPTION = 10;

/** A format 1 scenario as today's model goes on with it. Its rounds keep their length, as far as that is allowed. */
export function upgradeScenario(old: Scenario, world: World): Scenario {
  const defaults = parseScenario({}).assumptions;
  const assumptions = { ...old.assumptions };
  for (const name of Object.keys(OLD_ASSUMPTIONS) as (keyof typeof OLD_ASSUMPTIONS)[]) {
    assumptions[name] = Math.min(LARGEST_ASSUMPTION, defaults[name] * (assumptions[name] / OLD_ASSUMPTIONS[name]));
  }
  const longestDays = scenarioSettings.shape.daysPerRound.unwrap().maxValue ?? Infinity;
  const scenario = { ...old, assumptions, daysPerRound: old.daysPerRound && Math.min(longestDays, old.daysPerRound) };
  return { ...scenario, ...calendarOf(scenario, world) };
}
