// Reads what the page and the report show of a folder, beyond the result that its command prints.
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { readExperiment, readJson, storedExperiment } from "../../analysis/experiment/folder.ts";
import type { ExperimentResult } from "../../analysis/experiment/result.ts";
import type { StudyResult } from "../../analysis/studies/result.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { shopFiles } from "../../world/settings/shop_name.ts";
import type { ForecastResult } from "../api/forecast.ts";

/** In a folder of runs, where a server keeps its own files. */
export const SERVER_FOLDER = ".server";
export const FORECAST_FILE = "forecast.json";
export const STUDY_FILES = { settings: "study_settings.json", result: "study.json" };

/** A forecast that the server made. */
export interface StoredForecast extends ForecastResult {
  started: string;
  /** The names of the shop's files. */
  files: string[];
  /** By product id. */
  titles: Record<string, string>;
}

export interface StoredStudy extends StudyResult {
  started?: string;
  files: string[];
  /** Its last experiment, which is the main one. */
  design?: Pick<ExperimentResult, "arms" | "metrics"> & { base: Draft };
}

export function readStudy(folder: string): StoredStudy {
  const result = readJson<StudyResult>(join(folder, STUDY_FILES.result));
  const files = shopFiles(readJson<{ base: Draft }>(join(folder, STUDY_FILES.settings)).base);
  // The study may have been moved since it named its experiments' folders.
  const last = result.experiments.map((experiment) => join(folder, basename(experiment.folder))).at(-1);
  if (!last || !existsSync(last)) return { ...result, files };
  const { started, arms, metrics } = readExperiment(last);
  return { ...result, started, files, design: { arms, metrics, base: storedExperiment(last).base } };
}

/** The names that a folder and its shop were given on the page, if they were. */
export function namesOf(folder: string): { name?: string; shop?: string } {
  const path = resolve(folder, "..", SERVER_FOLDER, "jobs", `${basename(resolve(folder))}.json`);
  const { name, shop } = existsSync(path) ? readJson<{ name?: string; shop?: { name: string } }>(path) : {} as never;
  return { name, shop: shop?.name };
}
