import type { World } from "../../actors/world.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { CappedBudget } from "../../workers/models/budget.ts";
import type { Row } from "../tables/open_run.ts";
import type { Perturbation } from "./perturb.ts";
import type { SeedRow, Source } from "./result.ts";

/** The unit of work, as plain JSON: those of one seed's runs that share rounds or model answers. */
export interface Job {
  /** Fit for a file name, and different within an experiment. */
  id: string;
  seed: number;
  varied?: SeedRow["varied"];
  /** In the order in which they are played. */
  runs: PlannedRun[];
  questions: Questions;
  /** Whether the run folders outlast the job. */
  keep: boolean;
}

export interface PlannedRun {
  arm: string;
  /** Its folder's name within the seed's. */
  name: string;
  scenario: Scenario;
  /** A key of the experiment's worlds. The scenario's data files are not read again. */
  world: string;
  perturb?: Perturbation;
  /** The earlier run of the job that it takes its first rounds from, and the answers to questions that both ask. */
  parent?: { index: number; sharedRounds: number };
}

/** How the products, by id, stand to an arm's own interventions. It is asked of that arm's runs and its control's. */
export interface Focus {
  arm: string;
  control: string;
  targets: string[];
  substitutes: string[];
  complements: string[];
  /** Of those interventions, if they end. */
  lastRound?: number;
}

/** What to ask of each finished run. */
export interface Questions {
  /** Product ids, which SQL sees as the table `targets`. */
  targets: string[];
  /** One for each arm, where the figures are for a shop and not for a study. */
  focuses?: Focus[];
  /** The user's own, as SQL by name. */
  metrics: Record<string, string>;
  tables: Record<string, string>;
}

/** The part of a measurement that depends on which products are the targets. */
export interface Figures {
  metrics: Record<string, number | null>;
  /** From round 1. */
  byRound: Record<"purchases" | "target_purchases", number>[];
  bySource?: Partial<Record<Source, Amounts>>;
  bySegment?: (Amounts & { segment: string })[];
}

/** `targets` are the purchases of those. Money is 0 where it is not known. */
export type Amounts = Record<"purchases" | "targets" | "revenue" | "profit", number>;

export interface Measurement extends Figures {
  /** By arm of `focuses`: the figures again, with that arm's products as the targets. */
  byArm?: [arm: string, figures: Figures][];
  tables: Record<string, Row[]>;
  digest: string;
}

/** What a job comes to, as plain JSON: a measurement of each of its runs, in their order. */
export type Outcome = Measurement[];

/** What an executor is handed besides the jobs. */
export interface Workload {
  /** The experiment's folder. */
  folder: string;
  /** Each world by its key, and the file that holds it packed. */
  worlds: Map<string, { world: World; file: string }>;
  /** Every model call of every job must be checked against this and charged to it. */
  budget: CappedBudget;
  signal?: AbortSignal;
  /** Stores a job's outcome. Only the first delivery counts. */
  record(job: Job, outcome: Outcome): void;
  /** Tells how many of a job's runs are done, before its outcome is there. */
  progress(job: Job, runsDone: number): void;
}

/**
 * Gets every job done somewhere, by `runJob`, in any order, and resolves once each is recorded. It rejects with a
 * `StopError` where the rest can be done later.
 */
export type Executor = (jobs: Job[], workload: Workload) => Promise<void>;
