import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { mapPaths } from "../../world/import/load_scenario.ts";
import { pack, readStored, unpack, writeWhole } from "../../workers/store/files.ts";
import { FORMAT_1_FOLDER } from "../../workers/store/layout.ts";
import { lockFolder } from "../../workers/store/lock.ts";
import { FORMAT, requireVacant } from "../../workers/store/run_folder.ts";
import { fingerprint } from "../validation/fingerprint.ts";
import { Format1Results, haveSameSettings } from "./format_1.ts";
import type { Job, Outcome, Workload } from "./job.ts";
import type { Plan } from "./plan.ts";
import type { ExperimentResult } from "./result.ts";
import type { Experiment } from "./settings.ts";

export const RESULT_FILE = "experiment.json";
const PLAN_FILE = "plan.json";

interface StoredPlan {
  /** Format 1 did not say. */
  format?: number;
  started: string;
  /** A fingerprint of what may not change when the experiment goes on. */
  fixed: string;
  experiment: Experiment;
}

export function isExperiment(folder: string): boolean {
  return existsSync(join(folder, PLAN_FILE));
}

export function readJson<T>(path: string): T {
  return readStored(path, (bytes) => JSON.parse(bytes.toString()));
}

/** An experiment's result as it was last written. */
export function readExperiment(folder: string): ExperimentResult {
  return { ...readJson<ExperimentResult>(join(folder, RESULT_FILE)), folder: resolve(folder) };
}

/** The settings of the experiment in a folder, to go on with it. */
export function storedExperiment(folder: string): Experiment {
  if (!isExperiment(folder)) throw new InputError(`"${folder}" is not an experiment: it has no ${PLAN_FILE}.`);
  return readJson<StoredPlan>(join(folder, PLAN_FILE)).experiment;
}

export function beganInFormat1(folder: string): boolean {
  return existsSync(join(folder, FORMAT_1_FOLDER)) ||
    isExperiment(folder) && !readJson<StoredPlan>(join(folder, PLAN_FILE)).format;
}

export function fingerprintOf(value: unknown): string {
  return fingerprint(pack(value));
}

/** A module that was edited makes another experiment, as other data does. A missing one is refused when it is loaded. */
function withCode(path: string, isCode: boolean): string {
  return isCode && existsSync(path) ? fingerprint(readFileSync(path)) : path;
}

/** Empties a new folder that came to nothing, so that it can be tried again. */
export function clearFolder(path: string): void {
  for (const name of readdirSync(path)) rmSync(join(path, name), { recursive: true });
}

/** The one writer of an experiment's folder. */
export class ExperimentFolder implements Disposable {
  readonly path: string;
  readonly started: string;
  /** What is to be run, which is less than was planned where the experiment began in format 1. */
  readonly plan: Plan;
  /** What a reader must know of the folder's past. */
  readonly notes: string[];
  readonly #format1?: Format1Results;
  readonly #isNew: boolean;
  readonly #lock: Deno.FsFile;
  readonly #questions: string;
  /** What each file held before this writer first replaced it; null if it was not there. */
  readonly #earlier = new Map<string, Uint8Array | null>();

  /** Takes a new folder, or one that holds the same arms on the same data. Seeds, metrics and budget may differ. */
  constructor(path: string, plan: Plan) {
    this.path = resolve(path);
    this.#questions = fingerprintOf(plan.questions);
    const fixed = fingerprintOf(JSON.stringify([
      plan.experiment.arms,
      plan.arms.map(({ scenario, world }) => {
        // The rest of `model` may have to change for a stopped experiment to go on.
        const { name: model, temperature, reasoningEffort } = scenario.model;
        return [world, { ...mapPaths(scenario, withCode), seed: 0, budget: 0, model, temperature, reasoningEffort }];
      }),
    ]));
    const stored = isExperiment(path) ? readJson<StoredPlan>(join(path, PLAN_FILE)) : undefined;
    if (!stored) requireVacant(path);
    else if (stored.format! > FORMAT) {
      throw new InputError(
        `"${path}" has format ${stored.format}, and this lmagent reads up to ${FORMAT}: upgrade it.`,
      );
    } else if (stored.format ? stored.fixed !== fixed : !haveSameSettings(stored.experiment, plan.experiment)) {
      throw new InputError(`"${path}" holds an experiment with other settings, data or modules: choose another --out.`);
    }
    this.#lock = lockFolder(path);
    this.#isNew = !stored;
    this.started = stored?.started ?? new Date().toISOString();
    const planText = (experiment: Experiment): string =>
      JSON.stringify({ format: FORMAT, started: this.started, fixed, experiment } satisfies StoredPlan, null, 2);
    try {
      const isFormat1 = stored && !stored.format;
      if (isFormat1 || existsSync(join(path, FORMAT_1_FOLDER))) this.#format1 = new Format1Results(this.path, plan);
      if (isFormat1) {
        this.#format1!.setAside();
        // This ends the upgrade, and `undo` does not take it back.
        writeWhole(join(path, PLAN_FILE), planText(stored.experiment));
      }
      this.write(PLAN_FILE, planText(plan.experiment));
    } catch (error) {
      this.#lock.close();
      throw error;
    }
    this.plan = this.#format1?.remainingPlan ?? plan;
    this.notes = this.#format1?.notes ?? [];
  }

  /** Stores each world once for all runs. One stored already is used again, since embeddings differ between machines. */
  keepWorlds(worlds: Map<string, World>): Workload["worlds"] {
    return new Map(
      worlds.entries().map(([key, world]) => {
        const file = join(this.path, "worlds", `${key}.cbor`);
        if (existsSync(file)) return [key, { world: readStored(file, unpack<World>), file }];
        writeWhole(file, pack(world));
        return [key, { world, file }];
      }),
    );
  }

  outcomeOf(job: Job): Outcome | undefined {
    return existsSync(this.#outcomePath(job)) ? readJson(this.#outcomePath(job)) : this.#format1?.outcomeOf(job);
  }

  record(job: Job, outcome: Outcome): void {
    writeWhole(this.#outcomePath(job), JSON.stringify(outcome));
  }

  #outcomePath({ id, runs }: Job): string {
    return join(this.path, "outcomes", `${id}-${fingerprintOf([this.#questions, runs.map(({ name }) => name)])}.json`);
  }

  write(name: string, text: string): void {
    const path = join(this.path, name);
    if (!this.#earlier.has(path)) this.#earlier.set(path, existsSync(path) ? readFileSync(path) : null);
    writeWhole(path, text);
  }

  /** Puts back the plan and the result as they were found, so that a slip in the settings loses nothing. */
  undo(): void {
    if (this.#isNew) return clearFolder(this.path);
    for (const [path, bytes] of this.#earlier) {
      if (bytes) writeWhole(path, bytes);
      else rmSync(path);
    }
  }

  [Symbol.dispose](): void {
    const runs = join(this.path, "runs");
    for (const seed of existsSync(runs) ? readdirSync(runs, { withFileTypes: true }) : []) {
      if (seed.isDirectory() && readdirSync(join(runs, seed.name)).length === 0) rmdirSync(join(runs, seed.name));
    }
    this.#lock.close();
  }
}
