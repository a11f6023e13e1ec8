// How each kind of task is asked for, and what it leaves in its folder. `PlayerWorker.playTask` plays it.
import { join } from "node:path";
import type { z } from "zod";
import { readExperiment, readJson, RESULT_FILE, storedExperiment } from "../../analysis/experiment/folder.ts";
import { experimentSettings } from "../../analysis/experiment/settings.ts";
import { type StudySettings, studySettings } from "../../analysis/studies/settings.ts";
import { VALIDATION_FILE } from "../../analysis/validation/result.ts";
import { type Draft, mergeSettings } from "../../world/import/load_scenario.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { parseScenario, scenarioSettings } from "../../world/settings/scenario.ts";
import { shopFiles } from "../../world/settings/shop_name.ts";
import { FORECAST_FILE, readStudy, STUDY_FILES } from "../report/stored_results.ts";
import type { TaskKind } from "./kinds.ts";
import { countOf, type Extent, type Policy } from "./policy.ts";
import { forbidden } from "./refusals.ts";
import type { Results } from "./schemas.ts";

interface Task<Result> {
  body: z.ZodType;
  /** Whether the body is a scenario. Otherwise its `base` is. */
  isScenario?: boolean;
  resultFile: string;
  /** The request, ready to play. Throws for what it may not ask. */
  admit(policy: Policy, request: Draft, shop: Draft): Draft;
  read(folder: string): Result;
  /** The names of the shop's files, for a folder that the command line made. */
  filesOf(folder: string): string[] | undefined;
  /** The request that would make such a folder again. */
  requestOf?(folder: string): Draft;
}

/** No study has more runs for each seed. */
const STUDY_RUNS_A_SEED = 50;

function scenarioTask<Result extends { files?: string[] }>(file: string): Omit<Task<Result>, "admit"> {
  const read = (folder: string): Result => readJson(join(folder, file));
  const filesOf = (folder: string): string[] | undefined => read(folder).files;
  return { body: scenarioSettings, isScenario: true, resultFile: file, read, filesOf };
}

/** A study asks a model outside its runs, and a model's forecast keeps a run outside its folder. */
function admitUnpaid(policy: Policy, request: Draft, shop: Draft, extent: Extent): Draft {
  const scenario = policy.admit(mergeSettings({ mind: "local" }, request), shop, extent);
  if (parseScenario(scenario).mind.kind === "local") return scenario;
  throw forbidden("The server's forecasts and studies have the local mind: use the command line for a model's.");
}

const storedStudy = (folder: string): StudySettings => readJson(join(folder, STUDY_FILES.settings));

export const TASKS: { [Kind in TaskKind]: Task<Results[Kind]> } = {
  experiment: {
    body: experimentSettings,
    resultFile: RESULT_FILE,
    admit: (policy, request, shop) => policy.admitExperiment(request, shop),
    read: readExperiment,
    filesOf: (folder) => shopFiles(storedExperiment(folder).base),
    requestOf: storedExperiment,
  },
  forecast: {
    ...scenarioTask<Results["forecast"]>(FORECAST_FILE),
    admit: (policy, request, shop) => admitUnpaid(policy, request, shop, { sizesItself: true }),
  },
  validation: {
    ...scenarioTask<Results["validation"]>(VALIDATION_FILE),
    admit: (policy, request, shop) => policy.admit(request, shop, { sizesItself: true }),
  },
  study: {
    body: studySettings,
    resultFile: STUDY_FILES.result,
    admit(policy, request, shop) {
      const settings = parseSettings(studySettings, request, "study");
      if (settings.judge) throw forbidden("The server's studies call no model: use the command line for a judge.");
      const runs = STUDY_RUNS_A_SEED * countOf(settings.seeds ?? 1);
      const extent = { runs, sizesItself: settings.study === "worlds" };
      return { ...settings, base: admitUnpaid(policy, settings.base, shop, extent) };
    },
    read: readStudy,
    filesOf: (folder) => shopFiles(storedStudy(folder).base),
    requestOf: storedStudy,
  },
};
