import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, StopError } from "../../world/errors.ts";
import { resolvePaths } from "../../world/import/load_scenario.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { newRunName } from "../../workers/run/run.ts";
import { writeJson } from "../../workers/store/files.ts";
import { requireVacant } from "../../workers/store/run_folder.ts";
import { validationOf } from "../experiment/conclude.ts";
import type { ExperimentOptions } from "../experiment/experiment.ts";
import { lockFolder } from "../../workers/store/lock.ts";
import { clearFolder, readJson } from "../experiment/folder.ts";
import { format1NotesOfStudy, format1ProductOfStudy } from "../experiment/format_1.ts";
import type { Limited } from "../forecast/size_limit.ts";
import { ablation } from "./ablation.ts";
import { believability } from "./believability.ts";
import { bias } from "./bias.ts";
import { copurchase } from "./copurchase.ts";
import { feedback } from "./feedback.ts";
import { herding } from "./herding.ts";
import { influence } from "./influence.ts";
import { Laboratory } from "./laboratory.ts";
import type { Findings, StudyName, StudyResult } from "./result.ts";
import { type StudyInput, type StudySettings, studySettings } from "./settings.ts";
import { topology } from "./topology.ts";
import { worlds } from "./worlds.ts";

const STUDIES: Record<StudyName, (laboratory: Laboratory) => Promise<Findings>> = {
  herding,
  worlds,
  copurchase,
  influence,
  topology,
  feedback,
  ablation,
  believability,
  bias,
};

const SETTINGS_FILE = "study_settings.json";
const RESULT_FILE = "study.json";

/** The settings of the study in a folder, if it holds one. */
export function storedStudy(folder: string): StudySettings | undefined {
  return existsSync(join(folder, SETTINGS_FILE)) ? readJson(join(folder, SETTINGS_FILE)) : undefined;
}

/** Runs a ready-made experiment and sums it up. The same `out` again goes on where it stopped. */
export async function study(input: StudyInput, options: ExperimentOptions & Limited = {}): Promise<StudyResult> {
  const startedMs = performance.now();
  const settings = parseSettings(studySettings, input, "study");
  settings.base = resolvePaths(settings.base, ".");
  const out = resolve(options.out ?? join("runs", newRunName()));
  const stored = storedStudy(out);
  if (stored?.study !== settings.study) requireVacant(out);
  settings.product ??= format1ProductOfStudy(out);
  const laboratory = await Laboratory.open(settings, { ...options, out });
  const { budget, results, scenario, world } = laboratory;
  using _lock = lockFolder(out);
  budget.raiseToResult(join(out, RESULT_FILE));
  writeJson(join(out, SETTINGS_FILE), settings);
  const outcome = await STUDIES[settings.study](laboratory).then(
    (findings) => ({ status: "done" as const, ...findings }),
    (error) => {
      if (error instanceof StopError) {
        return { status: "stopped" as const, reason: error.message, findings: [], tables: [] };
      }
      if (stored) writeJson(join(out, SETTINGS_FILE), stored);
      else if (error instanceof InputError && results.length + budget.spent.calls === 0) clearFolder(out);
      throw error;
    },
  );
  const result: StudyResult = {
    study: settings.study,
    folder: out,
    ...outcome,
    notes: [
      // Of the whole shop, though an experiment may have had half of its customers.
      validationOf(world, scenario).text,
      ...format1NotesOfStudy(results),
      ...results.at(-1)?.notes ?? [],
      ...laboratory.hasModel ? [] : ["This is no replication of the paper, whose agents are a language model."],
    ],
    experiments: results.map(({ folder, agents, rounds, mind, seeds, effects }) => ({
      folder,
      agents,
      rounds,
      mind,
      seeds,
      effects,
    })),
    model: budget.total(...laboratory.models),
    seconds: (performance.now() - startedMs) / 1000,
  };
  writeJson(join(out, RESULT_FILE), result);
  return result;
}
