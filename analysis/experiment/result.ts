// What an experiment answers, and writes as `experiment.json`. Types only, so that the web page can import them.

import type { Assumption } from "../../world/settings/assumptions.ts";

export type { Assumption };

/** `unclear`: the interval holds zero, so the effect cannot be told from it. `same`: no seed differed at all. */
export type Verdict = "higher" | "lower" | "unclear" | "same";

/** A mean over seeds with its 95% interval, which covers luck and nothing else. */
export interface Estimate {
  mean: number;
  low: number;
  high: number;
}

/** An arm against the control, seed by seed. */
export interface Comparison {
  /** The control's mean. */
  control: number;
  /** The mean of arm − control; `low` and `high` are its 95% interval. */
  difference: number;
  low: number;
  high: number;
  /** The difference in percent of the control. Null unless the control is clearly above zero. */
  lift: { percent: number; low: number; high: number } | null;
  verdict: Verdict;
  /** The seeds in which both runs had a value. */
  seeds: number;
}

export interface Effect extends Comparison {
  arm: string;
  metric: string;
}

/** One effect at a low, the scenario's own and a high value of an assumption that it rests on. */
export interface Sensitivity {
  arm: string;
  metric: string;
  assumption: Assumption;
  /** The scenario's own value. */
  own: number;
  /** By rising value. */
  points: (Comparison & { value: number })[];
  /** Where the verdict changes as the value rises, interpolated between the points. Empty if it holds throughout. */
  flips: { at: number; from: Verdict; to: Verdict }[];
}

export interface Metric {
  name: string;
  description: string;
  /** A `share` is from 0 to 1. */
  unit: "count" | "money" | "share" | "number";
}

/** One run's metrics. */
export interface SeedRow {
  /** `control`, or an arm's name. */
  arm: string;
  seed: number;
  /** Set where the run was made at another value of an assumption. */
  varied?: { assumption: Assumption; value: number };
  metrics: Record<string, number | null>;
  digest: string;
  /** The run's folder, relative to the experiment's, if it was kept. */
  run?: string;
}

export interface ExperimentResult {
  format: 1;
  /** While it is not `done`, the figures are of the seeds finished so far. */
  status: "running" | "stopped" | "failed" | "done";
  reason?: string;
  folder: string;
  title: string;
  started: string;
  /** Of the control. */
  agents: number;
  rounds: number;
  /** The first and the last day, where the orders have dates. */
  period?: { from: string; to: string };
  currency?: string;
  /** Where counts and money are the real shop's: what the society's were multiplied by. */
  peoplePerAgent?: number;
  mind: string;
  seeds: number[];
  /** `settings` is what the arm adds to the base. The control is not listed. */
  arms: { name: string; settings: Record<string, unknown> }[];
  /** The ids of the products that any arm acts on. */
  targets: string[];
  metrics: Metric[];
  /** For each arm, its main results in plain sentences, with the assumptions that they rest on. */
  headlines: { arm: string; metrics: string[]; lines: string[] }[];
  /** One for each arm and metric, at the scenario's own assumptions. */
  effects: Effect[];
  /** `purchases` and `target_purchases` within each round. */
  timeline: (Effect & { round: number })[];
  sensitivity: Sensitivity[];
  /** Whether agents of this mind were scored against this shop's held-out orders, and a sentence that says so. */
  validation: { validated: boolean; text: string };
  /** What else a reader must know. */
  notes: string[];
  bySeed: SeedRow[];
  /** `roundsShared` were taken over from another run instead of being played. */
  runs: { done: number; total: number; roundsPlayed: number; roundsShared: number };
  /** What was paid for, resumes included. A shared call counts once. */
  model: { calls: number; tokens: number; usd: number | null };
  seconds: number;
}
