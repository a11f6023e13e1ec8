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

/** A function whose module loads at its first call. Every worker that hosts a user's mind imports this file. */
function lazily<Parameters extends unknown[], Result>(
  load: () => Promise<(...parameters: Parameters) => Result>,
): (...parameters: Parameters) => Promise<Awaited<Result>> {
  return async (...parameters): Promise<Awaited<Result>> => await (await load())(...parameters);
}

// Runs.
export { query, replay, resume, type RunResult, simulate } from "./control/api/simulate.ts";
export { openRun, type Row, type RunTables } from "./analysis/tables/open_run.ts";
export const estimate = lazily(async () => (await import("./control/api/estimate.ts")).estimate);
export const forecast = lazily(async () => (await import("./control/api/forecast.ts")).forecast);
export const interview = lazily(async () => (await import("./analysis/interview.ts")).interview);
export const report = lazily(async () => (await import("./control/report/report.tsx")).report);
export const exportRun = lazily(async () => (await import("./analysis/tables/export.ts")).exportRun);
export type { Estimate } from "./control/api/estimate.ts";
export type { ForecastOptions, ForecastResult } from "./control/api/forecast.ts";
export type { Interview, InterviewOptions } from "./analysis/interview.ts";
export type { NewRunOptions, ResumeOptions, RunOptions } from "./workers/run/run.ts";

// Scenarios, and a shop's own files.
export { InputError, StopError } from "./world/errors.ts";
export { loadScenario } from "./world/import/load_scenario.ts";
export type { Scenario, ScenarioInput } from "./world/settings/scenario.ts";
export { inspect } from "./control/api/inspect.ts";
export const predict = lazily(async () => (await import("./analysis/validation/predict.ts")).predict);
export const validate = lazily(async () => (await import("./analysis/validation/validate.ts")).validate);
export type { Predicted, PredictOptions } from "./analysis/validation/predict.ts";
export type { Validation } from "./analysis/validation/result.ts";
export type { ValidateOptions } from "./analysis/validation/validate.ts";

// Experiments.
export const experiment = lazily(async () => (await import("./analysis/experiment/experiment.ts")).experiment);
export const price = lazily(async () => (await import("./control/api/price.ts")).price);
export const study = lazily(async () => (await import("./analysis/studies/study.ts")).study);
export { type ExperimentInput, loadExperiment } from "./analysis/experiment/settings.ts";
export type { ExperimentOptions } from "./analysis/experiment/experiment.ts";
export type { PriceQuestion } from "./control/api/price.ts";
export type { Effect, ExperimentResult } from "./analysis/experiment/result.ts";
export type { StudyResult } from "./analysis/studies/result.ts";
export type { StudyInput } from "./analysis/studies/settings.ts";

// Servers.
export const serve = lazily(async () => (await import("./control/http/serve.ts")).serve);
export type { ServeOptions, Server } from "./control/http/serve.ts";
export { natsExecutor, type NatsOptions, worker, type WorkerOptions } from "./control/nats/mod.ts";

// For a mind or a recommender of your own.
export type { Agent } from "./actors/agent.ts";
export type * from "./actors/mind.ts";
export { LlmMind } from "./actors/minds/llm/llm_mind.ts";
export { LocalMind } from "./actors/minds/local/local_mind.ts";
export { NONE, type Product } from "./world/catalogue.ts";
export type {
  AsyncRecommender,
  Recommender,
  RecommenderContext,
  RecommenderFactory,
} from "./world/shop/recommenders.ts";
