// How a folder shows that lmagent made it. A file's name is no proof, and what is taken for ours can be deleted.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isExperiment, RESULT_FILE } from "../../analysis/experiment/folder.ts";
import { FINGERPRINT_FILE, VALIDATION_FILE } from "../../analysis/validation/result.ts";
import { FILES } from "../../workers/store/layout.ts";
import { FORECAST_FILE, STUDY_FILES } from "../report/stored_results.ts";
import type { Kind } from "./kinds.ts";

interface Mark {
  file: string;
  /** Those that the file has in every format. */
  keys: string[];
  /** Tells the folder from one into which someone saved what `--json` prints. */
  confirm?(folder: string): boolean;
}

export const MARKS: Record<Kind, Mark> = {
  run: { file: FILES.manifest, keys: ["format", "digest", "checkpointRound"] },
  experiment: { file: RESULT_FILE, keys: ["status", "arms", "effects"], confirm: isExperiment },
  forecast: { file: FORECAST_FILE, keys: ["peoplePerAgent", "rows", "titles"] },
  validation: {
    file: VALIDATION_FILE,
    keys: ["prediction", "copurchase"],
    confirm: (folder) => existsSync(join(folder, FINGERPRINT_FILE)),
  },
  study: { file: STUDY_FILES.settings, keys: ["study", "base", "sensitivity"] },
};

export function isOurs(kind: Kind, folder: string): boolean {
  const { file, keys, confirm = () => true } = MARKS[kind];
  try {
    const content = JSON.parse(readFileSync(join(folder, file), "utf8"));
    return keys.every((key) => key in content) && confirm(folder);
  } catch {
    return false;
  }
}
