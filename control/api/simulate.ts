import { StopError } from "../../world/errors.ts";
import { type Draft, mergeSettings } from "../../world/import/load_scenario.ts";
import type { ScenarioInput } from "../../world/settings/scenario.ts";
import { type NewRunOptions, replayRun, type ResumeOptions, resumeRun, runScenario } from "../../workers/run/run.ts";
import type { Session } from "../../workers/run/session.ts";
import { modelTurnsAfter, shortfallOf } from "../../workers/run/shortfall.ts";
import type { RunSummary } from "../../workers/run/summary.ts";
import { openRun, type Row } from "../../analysis/tables/open_run.ts";
import { type Overview, overviewOf } from "../../analysis/tables/overview.ts";

export interface RunResult extends RunSummary {
  overview: Overview;
}

/** Runs a society into a new folder. A run that stopped and can be resumed has the status `stopped`. */
export async function simulate(scenario: ScenarioInput | Draft = {}, options?: NewRunOptions): Promise<RunResult> {
  const { budget }: ScenarioInput = mergeSettings({}, scenario);
  const beforeRound = async (session: Session): Promise<void> => {
    if (session.round === 0 && budget?.tokens === undefined) requireRoom(session);
    await options?.beforeRound?.(session);
  };
  return await withOverview(await runScenario(scenario, { ...options, beforeRound }));
}

/** Whoever sets a cap may mean to stop at it. Whoever sets none would pay for a run that cannot end. */
function requireRoom({ scenario, world }: Session): void {
  const shortfall = shortfallOf(modelTurnsAfter(scenario, world, 0), {
    ...scenario,
    budget: { tokens: scenario.budget.tokens },
  });
  if (!shortfall) return;
  throw new StopError(
    `${shortfall}. Nothing is spent yet: resume with a higher --budget-tokens (--estimate tells how high), ` +
      "or without one to play as far as the cap",
  );
}

/** Continues a stopped run, or a finished one for more rounds. */
export async function resume(folder: string, options?: ResumeOptions): Promise<RunResult> {
  return await withOverview(await resumeRun(folder, options));
}

/** Runs a stored run again from its journal, with no model server, and checks that the digest is the same. */
export async function replay(folder: string, options?: Omit<NewRunOptions, "world">): Promise<RunResult> {
  return await withOverview(await replayRun(folder, options));
}

/** One DuckDB query over a run's tables. For several, use `openRun`. */
export async function query<T = Row>(folder: string, sql: string): Promise<T[]> {
  using tables = await openRun(folder);
  return await tables.query<T>(sql);
}

async function withOverview(summary: RunSummary): Promise<RunResult> {
  const startedMs = performance.now();
  using tables = await openRun(summary.folder);
  const overview = await overviewOf(tables);
  const analysis = summary.seconds.analysis + (performance.now() - startedMs) / 1000;
  return { ...summary, seconds: { ...summary.seconds, analysis }, overview };
}
