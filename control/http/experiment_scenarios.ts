import { type Experiment, layOver } from "../../analysis/experiment/settings.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { parseScenario, type Settings } from "../../world/settings/scenario.ts";
import type { TaskKind } from "./kinds.ts";

/** The control's scenario, and each arm's. */
export function scenariosOf({ base, arms }: Experiment): Settings[] {
  const own = Object.values(arms).map(({ perturb: _perturb, independent: _independent, ...settings }) => settings);
  return [{}, ...own].map((settings) => parseScenario(layOver(base, settings)));
}

/** @param settings As they were admitted. */
export function scenariosOfTask(kind: TaskKind, settings: Draft): Settings[] {
  if (kind === "experiment") return scenariosOf(settings as Experiment);
  return [parseScenario(kind === "study" ? settings.base : settings)];
}
