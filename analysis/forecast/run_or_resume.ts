import { existsSync } from "node:fs";
import { join } from "node:path";
import { resumeRun, type RunOptions, runScenario } from "../../workers/run/run.ts";
import type { RunSummary } from "../../workers/run/summary.ts";
import { FILES } from "../../workers/store/layout.ts";
import type { Settings } from "../../world/settings/scenario.ts";

/** Plays a run into `out`. One that is there already goes on, with its own world and this budget and model. */
export function runOrResume(settings: Settings, out: string, options: RunOptions): Promise<RunSummary> {
  const { budget, model } = settings;
  return existsSync(join(out, FILES.manifest))
    ? resumeRun(out, { ...options, world: undefined, changes: { budget, model } })
    : runScenario(settings, { ...options, out });
}
