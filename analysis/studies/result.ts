// What a study answers, and writes as `study.json`. It imports only types, so that the web page can import it.
import type { ExperimentResult } from "../experiment/result.ts";

export const STUDY_NAMES = [
  "herding",
  "copurchase",
  "influence",
  "topology",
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

export interface Findings {
  /** Sentences, the main one first. */
  findings: string[];
  tables: StudyTable[];
}

export interface StudyResult extends Findings, Pick<ExperimentResult, "reason" | "folder" | "model" | "seconds"> {
  study: StudyName;
  /** A stopped study has no findings yet. */
  status: "done" | "stopped";
  notes: string[];
  /** The experiments that it ran, each in a folder of its own inside the study's. */
  experiments: Pick<ExperimentResult, "folder" | "agents" | "rounds" | "mind" | "seeds" | "effects">[];
}
