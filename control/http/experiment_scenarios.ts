import { type Experiment, layOver } from "../../analysis/experiment/settings.ts";
import { parseScenario, type Settings } from "../../world/settings/scenario.ts";

/** The control's scenario, and each arm's. */
export function scenariosOf({ base, arms }: Experiment): Settings[] {
  const own = Object.values(arms).map(({ perturb: _perturb, independent: _independent, ...settings }) => settings);
  return [{}, ...own].map((settings) => parseScenario(layOver(base, settings)));
}
