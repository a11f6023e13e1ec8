// What an experiment answers, and writes as `experiment.json`. It imports only types, so that the web page can use it.

import type { Assumption } from "../../world/settings/assumptions.ts";

export type { Assumption };

/** `unclear`: the interval holds zero, so the effect cannot be told from it. `same`: no seed differed at all. */
export type Verdict = "higher" | "lower" | "unclear" | "same";

/** A mean over seeds with its 95% interval. */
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
  /** The interval for luck alone, where `low` and `high` also cover the errors of what was estimated. */
  luck?: { low: number; high: number };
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

/** Where a change comes from. All but the last are of the rounds up to the end of the arm's interventions. */
export const SOURCES = ["own", "substitutes", "complements", "others", "after"] as const;
export type Source = typeof SOURCES[number];

/** The metrics that are also given by source and by segment. That `profit` leaves out streamers' fees. */
export const AMOUNTS = ["purchases", "revenue", "profit"] as const;

/** What the real shop is expected to gain at each price, over its control, with a 95% band. */
export interface PriceCurve {
  /** The arm that plays the best price. */
  arm: string;
  metric: "profit" | "revenue";
  /** By rising `factor` on the regular price. `price` is given for a single product. */
  points: { factor: number; price?: number; gain: number; low: number; high: number }[];
  /** An index into `points`. */
  best: number;
  /** Whether the best price is the one that the control has, so that the arm changes nothing. */
  keep?: boolean;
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
  /**
   * `settings` is what the arm adds to the base, and `actions` its interventions in words. `control` names the rows of
   * `bySeed` that it is compared with. The controls are not listed.
   */
  arms: { name: string; settings: Record<string, unknown>; actions?: string[]; control?: string }[];
  /** The ids of the products that any arm acts on. */
  targets: string[];
  metrics: Metric[];
  /** For each arm, its answer in plain sentences, with what that rests on. */
  headlines: { arm: string; metrics: string[]; lines: string[] }[];
  /** One for each arm and metric, at the scenario's own assumptions. */
  effects: Effect[];
  /** `AMOUNTS` by where they come from, for arms that act on some products. */
  sources?: (Effect & { source: Source })[];
  /** `AMOUNTS` by the buyers' segment, where the shop has orders. */
  segments?: (Effect & { segment: string })[];
  /** Where the experiment has a `bestPrice`. */
  curve?: PriceCurve;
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
