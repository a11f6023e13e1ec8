import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError, StopError } from "../../world/errors.ts";
import { awaitedIds } from "../../world/import/drafts.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { modelsOf } from "../../world/settings/cohorts.ts";
import { mindName } from "../../world/settings/mind.ts";
import { CappedBudget, NOTHING, plus, type Spending } from "../../workers/models/budget.ts";
import { readTally, StoredBudget, TALLY_FILES } from "../../workers/models/stored_budget.ts";
import { prepareWorld } from "../../workers/prepare/prepare_world.ts";
import { newRunName, type RunOptions } from "../../workers/run/run.ts";
import { modelTurnsAfter, shortfallOf } from "../../workers/run/shortfall.ts";
import { toCsv } from "../tables/csv.ts";
import type { Row } from "../tables/open_run.ts";
import { metricsOfRun } from "./comparisons.ts";
import { actionsOf } from "./answer.ts";
import { conclude, type Observation, observationsOf, validationOf } from "./conclude.ts";
import { beganInFormat1, ExperimentFolder, fingerprintOf, RESULT_FILE } from "./folder.ts";
import type { Executor, Job, Outcome } from "./job.ts";
import { localExecutor } from "./local_executor.ts";
import { RUN_COLUMNS } from "./measure.ts";
import { comparedArms, controlOf, type Plan, planExperiment, type WorldSource } from "./plan.ts";
import type { ExperimentResult } from "./result.ts";
import { runPath } from "./run_job.ts";
import { type ExperimentInput, parseExperiment } from "./settings.ts";

export interface ExperimentOptions
  extends Omit<RunOptions, "pool" | "beforeRound" | "sharedBudget" | "disposable" | "bare" | "world"> {
  /** A new folder, or one that holds this experiment, to go on with it. By default a new one under `runs`. */
  out?: string;
  /** Where the jobs are run; by default on this machine. */
  executor?: Executor;
}

/**
 * Runs every arm and the control on every seed, and compares them. The result is also `experiment.json` in the folder.
 * A stop that can be resumed is a `status` of the result, not an error.
 */
export async function experiment(
  input: ExperimentInput | Draft,
  options: ExperimentOptions = {},
): Promise<ExperimentResult> {
  const startedMs = performance.now();
  // The seeds that format 1 finished are of the society, with its own fees, and later ones must match them.
  const forShop = !(options.out && beganInFormat1(options.out));
  const plan = await planExperiment(parseExperiment(input), worldSource(options), forShop);
  return (await conduct(plan, options, undefined, startedMs)).result;
}

/** Prepares each set of files once. */
export function worldSource(options: ExperimentOptions): WorldSource {
  const prepared = new Map<string, Awaited<ReturnType<WorldSource>>>();
  return async (settings) => {
    const files = JSON.stringify([
      settings.products,
      settings.orders,
      settings.prices,
      settings.from,
      settings.personas,
      settings.network.file,
      settings.import,
      settings.drafts,
      [...awaitedIds(settings)].sort(),
    ]);
    if (!prepared.has(files)) {
      const world = await prepareWorld(settings, options);
      prepared.set(files, {
        world,
        key: fingerprintOf([
          world.products,
          world.orders,
          world.personas,
          world.network,
          ...world.prices ? [world.prices] : [],
        ]),
      });
    }
    return prepared.get(files)!;
  };
}

/** Carries out a plan. Besides the result, it gives all that was measured. Several experiments may share a `budget`. */
export async function conduct(
  plan: Plan,
  options: ExperimentOptions,
  sharedBudget?: StoredBudget,
  startedMs = performance.now(),
): Promise<{ result: ExperimentResult; observations: Observation[] }> {
  const { out = join("runs", newRunName()), workers, signal, onProgress, executor, ...modelOptions } = options;
  using folder = new ExperimentFolder(out, plan);
  plan = folder.plan;
  const budget = sharedBudget ?? StoredBudget.open(plan.arms[0].scenario.budget, folder.path);
  const models = plan.arms.flatMap(({ scenario }) => modelsOf(scenario));
  budget.raiseToResult(join(folder.path, RESULT_FILE));
  if (models.length > 0) budget.raiseTo(spentByRuns(plan, folder.path));
  const outcomes = new Map<Job["id"], Outcome>();
  for (const job of plan.jobs) {
    const outcome = folder.outcomeOf(job);
    if (outcome) outcomes.set(job.id, outcome);
  }
  const validation = validationOf(plan.worlds.get(plan.arms[0].world)!, plan.arms[0].scenario);
  const publish = (status: ExperimentResult["status"], reason?: string): Awaited<ReturnType<typeof conduct>> => {
    const observations = observationsOf(plan, outcomes);
    const result: ExperimentResult = {
      format: 1,
      status,
      reason,
      folder: folder.path,
      started: folder.started,
      ...outlineOf(plan, outcomes),
      ...conclude(plan, observations),
      validation,
      bySeed: observations.map(({ byRound: _byRound, byArm: _byArm, tables: _tables, run, ...row }, at) => ({
        ...row,
        metrics: metricsOfRun(plan, observations[at]),
        run: run && existsSync(join(folder.path, run)) ? run : undefined,
      })),
      model: budget.total(...models),
      seconds: (performance.now() - startedMs) / 1000,
    };
    result.notes.unshift(...folder.notes);
    writeTables(folder, plan, result, observations);
    folder.write(RESULT_FILE, JSON.stringify(result, null, 2) + "\n");
    return { result, observations };
  };
  const { total, done: before } = publish("running").result.runs;
  const callsBefore = budget.spent.calls;
  if (callsBefore === 0) warnOfShortfall(plan, options.warn);
  const counted = new Map<Job["id"], number>();
  let done = before;
  const progress = ({ id }: Job, runsDone: number): void => {
    const more = runsDone - (counted.get(id) ?? 0);
    if (more <= 0 || outcomes.has(id)) return;
    counted.set(id, runsDone);
    onProgress?.("Runs", done += more, total);
  };
  const record = (job: Job, outcome: Outcome): void => {
    if (outcomes.has(job.id)) return;
    folder.record(job, outcome);
    progress(job, outcome.length);
    outcomes.set(job.id, outcome);
  };
  try {
    onProgress?.("Runs", done, total);
    const workload = { folder: folder.path, worlds: folder.keepWorlds(plan.worlds), budget, signal, record, progress };
    await (executor ?? localExecutor(workers, modelOptions))(plan.jobs.filter(({ id }) => !outcomes.has(id)), workload);
  } catch (error) {
    if (error instanceof StopError) return publish("stopped", error.message);
    const inVain = outlineOf(plan, outcomes).runs.done === before && budget.spent.calls === callsBefore;
    if (error instanceof InputError && inVain) folder.undo();
    else publish("failed", (error as Error).message);
    throw error;
  }
  return publish("done");
}

/** The least that was spent, by the runs' own tallies. A run's holds its parent's, so only a job's greatest counts. */
function spentByRuns({ jobs }: Plan, folder: string): Spending {
  return jobs.reduce((sum, job) => {
    const greatest = new CappedBudget({ tokens: Infinity });
    for (const index of job.runs.keys()) {
      greatest.raiseTo(readTally(join(folder, runPath(job, index), TALLY_FILES.own)).spent);
    }
    return plus(sum, greatest.spent);
  }, NOTHING);
}

/** A run with a parent may find its answers paid for, so only the others are reckoned. */
function warnOfShortfall({ jobs, arms, worlds }: Plan, warn: (message: string) => void = console.error): void {
  const firstRuns = jobs.flatMap(({ runs }) => runs).filter(({ parent }) => !parent);
  const turns = firstRuns.reduce(
    (sum, { scenario, world }) => sum + modelTurnsAfter(scenario, worlds.get(world)!, 0),
    0,
  );
  const shortfall = shortfallOf(turns, arms[0].scenario);
  if (shortfall) warn(`${shortfall}. The experiment will stop at the cap.`);
}

function outlineOf(plan: Plan, outcomes: Map<Job["id"], Outcome>) {
  const { experiment, arms, worlds, seeds, questions, jobs, curve } = plan;
  const { agents, rounds, mind } = arms[0].scenario;
  const runs = { done: 0, total: 0, roundsPlayed: 0, roundsShared: 0 };
  for (const job of jobs) {
    runs.total += job.runs.length;
    for (const { scenario, parent } of outcomes.has(job.id) ? job.runs : []) {
      runs.done++;
      runs.roundsShared += parent?.sharedRounds ?? 0;
      runs.roundsPlayed += scenario.rounds - (parent?.sharedRounds ?? 0);
    }
  }
  return {
    title: experiment.title,
    agents,
    rounds,
    mind: mindName({ mind }),
    seeds,
    arms: comparedArms(plan).map((arm) => ({
      name: arm.arm,
      settings: experiment.arms[arm.arm] ?? { interventions: arm.scenario.interventions.slice(-1) },
      actions: actionsOf(arm.scenario, controlOf(plan, arm).scenario, worlds.get(arm.world)!),
      control: arm.control,
    })),
    curve,
    targets: questions.targets,
    runs,
  } satisfies Partial<ExperimentResult>;
}

/** `by_seed.csv`, and a file for each of the user's tables. */
function writeTables(
  folder: ExperimentFolder,
  plan: Plan,
  { metrics }: ExperimentResult,
  observations: Observation[],
): void {
  const write = (name: string, rowsOf: (run: Observation) => Row[], columns: string[]): void => {
    const rows = observations.flatMap((run) =>
      rowsOf(run).map((row) => ({
        arm: run.arm,
        seed: run.seed,
        assumption: run.varied?.assumption ?? null,
        assumed_value: run.varied?.value ?? null,
        ...row,
      }))
    );
    folder.write(name, toCsv([...RUN_COLUMNS, ...columns], rows));
  };
  write("by_seed.csv", (run) => [metricsOfRun(plan, run)], metrics.map(({ name }) => name));
  for (const name of Object.keys(observations[0]?.tables ?? {})) {
    const first = observations.find(({ tables }) => tables[name].length > 0)?.tables[name][0];
    write(join("tables", `${name}.csv`), (run) => run.tables[name], Object.keys(first ?? {}));
  }
}
