/**
 * lmagent as a library. Each command of the command line is a function here.
 *
 * ```ts
 * import { openRun, simulate } from "./mod.ts";
 *
 * const run = await simulate({ agents: 1000, rounds: 5 });
 * using tables = await openRun(run.folder);
 * console.table(await tables.query("FROM best_sellers LIMIT 5"));
 * ```
 *
 * @module
 */

export { query, replay, resume, type RunResult, simulate } from "./analysis/simulate.ts";
export { openRun, type Row, type RunTables } from "./analysis/open_run.ts";
export { inspect } from "./analysis/inspect.ts";
export { InputError, StopError } from "./world/errors.ts";
export { loadScenario } from "./world/import/load_scenario.ts";
export type { Scenario, ScenarioInput } from "./world/scenario.ts";
export type { NewRunOptions, ResumeOptions, RunOptions } from "./workers/run/run.ts";

// For a mind or a recommender of your own.
export type { Agent } from "./actors/agent.ts";
export type * from "./actors/mind.ts";
export { LocalMind } from "./actors/minds/local.ts";
export { NONE, type Product } from "./world/catalogue.ts";
export type { Recommender, RecommenderContext, RecommenderFactory } from "./world/recommenders.ts";
