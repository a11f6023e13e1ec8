import type { Junk } from "../../actors/minds/llm/junk.ts";
import type { FitSummary } from "../../actors/demand/summary.ts";
import type { Backtest } from "./backtest/result.ts";

/** The name of the scorecard's file in a validation's folder. It holds a `Validation`. */
export const VALIDATION_FILE = "validation.json";
/** Names the shop and settings, so that a folder's journals are never taken up by another validation. */
export const FINGERPRINT_FILE = ".fingerprint";

/** `a@n` shows n products, of which the customer bought a next, and asks for a picks. */
export const SETTINGS = ["1@6", "1@10", "3@6", "3@10"] as const;
export type Setting = typeof SETTINGS[number];

/** The other products of a case are drawn evenly, or in proportion to sales, where popularity alone is no help. */
export const DECOYS = ["uniform", "popular"] as const;
export type Decoys = typeof DECOYS[number];

/** Stands in for a score where there is too little data. */
export interface Unscored {
  message: string;
}

/** The percent of hidden purchases that were picked, with a 95% interval over customers. */
export interface Score {
  percent: number;
  low: number;
  high: number;
}

/** A setting with too few customers is left out; `average` is over those that are there. */
export type Scores = Partial<Record<Setting, Score>> & { average: Score };

export interface MethodScores extends Record<Decoys, Scores> {
  /** Such as `local mind`, `llm mind, products alone` or `popularity`. */
  method: string;
  /** `mind` is the one under test, and comes first. */
  role: "mind" | "baseline";
}

export interface Prediction {
  customers: number;
  cases: number;
  methods: MethodScores[];
}

/** Rank correlations (Spearman) of category PMI with the real customers', over pairs of different categories. */
export interface Copurchase {
  /** The largest, by real purchases. */
  categories: string[];
  /** Of the simulated purchases. */
  spearman: number;
  /** Of other real customers: as high as a simulation can hope for. */
  ceiling: number;
  /** Of real purchases shuffled among customers. */
  floor: number;
  /** Each pair once. Null where nobody bought both. */
  pairs: { a: string; b: string; simulated: number | null; real: number | null }[];
}

/** The share of purchases that the k best sellers take, with the larger side thinned to `purchases`. */
export interface Concentration {
  purchases: number;
  shares: { k: number; simulated: number; real: number }[];
}

/** What `validate` answers. */
export interface Validation {
  folder: string;
  /** When it was scored, and the names of the shop's files. The first release stored neither. */
  started?: string;
  files?: string[];
  /** Where it began in format 1, what that means for its scores. */
  notes?: string[];
  mind: string;
  seed: number;
  shop: { products: number; customers: number; purchases: number };
  backtest: Backtest | Unscored;
  prediction: Prediction | Unscored;
  /** The run that was seeded from half of the customers; null where none was played. `run` is inside `folder`. */
  society: { run: string; agents: number; rounds: number; purchases: number } | null;
  copurchase: Copurchase | Unscored;
  concentration: Concentration | Unscored;
  /** As fitted without the hidden purchases. */
  fit: FitSummary;
  model: { calls: number; tokens: number; usd: number | null; fallbacks: number; junk?: Junk };
}

/** A `VALIDATION_FILE` of any version. The first had no backtest, and less in its fit. */
export interface StoredValidation extends Omit<Validation, "backtest" | "fit"> {
  backtest?: Validation["backtest"];
  fit: Pick<FitSummary, "weights" | "elasticity" | "daysPerRound">;
}

export function isScored<Part extends object>(part: Part | Unscored): part is Part {
  return !("message" in part);
}
