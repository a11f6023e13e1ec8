// What a study answers, and writes as `study.json`. It imports only types, so that the web page can import it.
import type { ExperimentResult } from "../experiment/result.ts";

export const STUDY_NAMES = [
  "herding",
  "worlds",
  "copurchase",
  "influence",
  "topology",
  "feedback",
  "ablation",
  "believability",
  "bias",
] as const;
export type StudyName = typeof STUDY_NAMES[number];

/** Figures ready to be shown. Those of each run are in the experiments' own folders. */
export interface StudyTable {
  title: string;
  columns: string[];
  rows: string[][];
}

/** Means over parallel worlds. */
export interface WorldScores {
  display: "none" | "counts" | "ranked";
  gini: number;
  /** The best seller's share. */
  top: number;
  /** The mean absolute difference in a product's share between two worlds. */
  unpredictability: number;
  /** Spearman's, of shares with the orders. Null where all products appeal alike. */
  appealCorrelation: number | null;
}

export interface ProductShares extends Pick<WorldScores, "display"> {
  title: string;
  /** Its share of the orders. */
  appeal: number;
  /** By world. */
  shares: number[];
}

export interface Findings {
  /** Sentences, the main one first. */
  findings: string[];
  tables: StudyTable[];
  /** This and the next are of the `worlds` study. */
  worlds?: WorldScores[];
  /** For each display, the most appealing products. */
  shares?: ProductShares[];
}

export interface StudyResult extends Findings, Pick<ExperimentResult, "reason" | "folder" | "model" | "seconds"> {
  study: StudyName;
  /** A stopped study has no findings yet. */
  status: "done" | "stopped";
  notes: string[];
  /** The experiments that it ran, each in a folder of its own inside the study's. */
  experiments: Pick<ExperimentResult, "folder" | "agents" | "rounds" | "mind" | "seeds" | "effects">[];
}
