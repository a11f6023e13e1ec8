// An experiment that began in format 1 goes on by one rule. A seed whose arms were all finished keeps its results.
// Any other seed is played from its start by today's shopper model, so no seed sets one model against the other.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { pack, readStored, writeWhole, writing } from "../../workers/store/files.ts";
import { FILES, FORMAT_1_FOLDER } from "../../workers/store/layout.ts";
import { InputError } from "../../world/errors.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { fingerprint } from "../validation/fingerprint.ts";
import { carriedJournal } from "./carried_answers.ts";
import type { Job, Outcome } from "./job.ts";
import { type Plan, seedFolder } from "./plan.ts";
import type { ExperimentResult } from "./result.ts";
import { type Experiment, parseExperiment } from "./settings.ts";

const OLD_PLAN = "plan.json";
const OLD_RESULT = "experiment.json";
const MIXED = "This began in format 1, with an earlier shopper model.";

function readOld<T>(folder: string, ...path: string[]): T {
  return readStored(join(folder, ...path), (bytes) => JSON.parse(bytes.toString()));
}

/** Format 1's fingerprint rests on how it read the files and on its defaults, so only the settings can be compared. */
export function haveSameSettings(stored: Experiment, given: Experiment): boolean {
  const [a, b] = [stored, given].map((experiment) => {
    const { base, arms } = parseExperiment(experiment);
    const { seed: _seed, budget: _budget, model: { name, temperature, reasoningEffort }, ...rest } = parseScenario(
      base,
    );
    return JSON.stringify([arms, rest, name, temperature, reasoningEffort]);
  });
  return a === b;
}

/** What the earlier model left in an experiment's folder. */
export class Format1Results {
  /** Those that it finished in every arm. */
  readonly seeds: number[];
  readonly #aside: string;
  readonly #outcomes: string;
  readonly #questions: string;

  /** Changes nothing. Throws where the plan asks what the finished seeds cannot answer. */
  constructor(private readonly folder: string, private readonly plan: Plan) {
    this.#aside = join(folder, FORMAT_1_FOLDER);
    // Until `setAside` is through, each file may be in either place.
    const home = (name: string): string => existsSync(join(this.#aside, name)) ? this.#aside : folder;
    const { metrics, tables } = readOld<{ experiment: Experiment }>(home(OLD_PLAN), OLD_PLAN).experiment;
    this.#outcomes = join(home("outcomes"), "outcomes");
    const names = existsSync(this.#outcomes) ? readdirSync(this.#outcomes) : [];
    const targets = names.length ? readOld<ExperimentResult>(home(OLD_RESULT), OLD_RESULT).targets : [];
    this.#questions = fingerprint(pack({ targets, metrics, tables }));
    const families = plan.jobs.filter(({ seed, varied }) => seed === plan.seeds[0] && !varied);
    this.seeds = [...new Set(names.map((name) => Number(name.split("-")[1])))].sort((a, b) => a - b)
      .filter((seed) => families.every(({ runs }) => names.includes(this.#nameOf({ seed, runs }))));
    if (this.seeds.length && !isDeepStrictEqual([metrics, tables], [plan.experiment.metrics, plan.experiment.tables])) {
      throw new InputError(
        `Cannot change the metrics or tables of "${folder}": an earlier shopper model played some of its seeds. ` +
          "Leave them as they were, or choose another --out.",
      );
    }
  }

  #nameOf({ seed, runs }: Pick<Job, "seed" | "runs">): string {
    return `seed-${seed}-${runs[0].name}-${fingerprint(pack([this.#questions, runs.map(({ name }) => name)]))}.json`;
  }

  outcomeOf(job: Job): Outcome | undefined {
    return this.seeds.includes(job.seed) ? readOld(this.#aside, "outcomes", this.#nameOf(job)) : undefined;
  }

  /** Moves all but the finished seeds' runs out of the new model's way. It deletes nothing, and can start over. */
  setAside(): void {
    const { folder } = this;
    const runs = existsSync(join(folder, "runs")) ? readdirSync(join(folder, "runs")) : [];
    const kept = this.seeds.map((seed) => seedFolder({ seed }));
    const unfinished = runs.filter((name) => name.startsWith("seed-") && !kept.includes(name));
    writing(folder, () => {
      mkdirSync(this.#aside, { recursive: true });
      for (const name of [OLD_PLAN, OLD_RESULT, "by_seed.csv"].filter((name) => existsSync(join(folder, name)))) {
        writeWhole(join(this.#aside, name), readFileSync(join(folder, name)));
      }
      if (existsSync(join(folder, "tables"))) {
        cpSync(join(folder, "tables"), join(this.#aside, "tables"), { recursive: true });
      }
      for (const name of ["worlds", "outcomes", ...unfinished.map((name) => join("runs", name))]) {
        if (!existsSync(join(folder, name))) continue;
        mkdirSync(dirname(join(this.#aside, name)), { recursive: true });
        renameSync(join(folder, name), join(this.#aside, name));
      }
      // Its being there says that the outcomes beside the plan are the new model's.
      mkdirSync(join(this.#aside, "outcomes"), { recursive: true });
      for (const job of this.plan.jobs) this.#carryAnswers(job);
    });
  }

  /** A question that the new model asks again gets the answer that was paid for. */
  #carryAnswers(job: Job): void {
    job.runs.forEach(({ name }, index) => {
      const carried = carriedJournal(this.folder, job, index);
      const journals = [carried, join(this.#aside, "runs", seedFolder(job), name, FILES.journal)].filter(existsSync);
      const lines = new Set(journals.flatMap((path) => readFileSync(path, "utf8").match(/[^\n]*\n/g) ?? []));
      if (lines.size) writeWhole(carried, [...lines].join(""));
    });
  }

  /** The plan as it goes on. Runs at other assumptions would be of another model than the seeds that they vary. */
  get remainingPlan(): Plan {
    const { plan } = this;
    if (!plan.seeds.some((seed) => this.seeds.includes(seed))) return plan;
    return { ...plan, variations: [], jobs: plan.jobs.filter(({ varied }) => !varied) };
  }

  get notes(): string[] {
    const { seeds, variations } = this.plan;
    const [old, fresh] = [true, false].map((isOld) => seeds.filter((seed) => this.seeds.includes(seed) === isOld));
    const where = `What it had then is in ${FORMAT_1_FOLDER}/.`;
    if (old.length === 0) return [`This began in format 1, but the new shopper model plays every seed. ${where}`];
    const pooling = fresh.length === 0
      ? "That model played every seed."
      : `Seeds by that model: ${old.join(", ")}. By the new one: ${fresh.join(", ")}. No seed mixes the two, but the ` +
        "figures pool them, though they can differ in the length of a round, in the shop's data and in what an " +
        "assumption means. For the new model alone, use another --out.";
    return [`${MIXED} ${pooling} ${variations.length ? "Sensitivity is left out. " : ""}${where}`];
  }
}

/** A study sums up several experiments, so it must speak for those before its last too. */
export function format1NotesOfStudy(results: ExperimentResult[]): string[] {
  const mixed = results.slice(0, -1).filter(({ notes }) => notes.some((note) => note.startsWith(MIXED)));
  if (mixed.length === 0) return [];
  return [`${MIXED} The findings mix the two models: each experiment's own notes say which played its seeds.`];
}

/** The product of a study that began in format 1. Today's best seller may be another. */
export function format1ProductOfStudy(folder: string): string | undefined {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const homes = [join(folder, name, FORMAT_1_FOLDER), join(folder, name)];
    const home = homes.find((path) => existsSync(join(path, OLD_RESULT)));
    if (home && !("format" in readOld<object>(home, OLD_PLAN))) {
      return readOld<ExperimentResult>(home, OLD_RESULT).targets[0];
    }
  }
}
