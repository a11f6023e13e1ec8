// A validation that began in format 1 keeps what it has paid for. A society that cost nothing is played again.
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { writing } from "../../workers/store/files.ts";
import { FILES, FORMAT_1_FOLDER } from "../../workers/store/layout.ts";
import { beganInFormat1, readRun, type StoredRun } from "../../workers/store/run_folder.ts";
import { InputError } from "../../world/errors.ts";
import { resolvePaths } from "../../world/import/load_scenario.ts";
import type { Settings } from "../../world/settings/scenario.ts";
import { type Validation, VALIDATION_FILE } from "./result.ts";

const RUN = "run";

function societyIn(folder: string): StoredRun | undefined {
  return existsSync(join(folder, RUN, FILES.manifest)) ? readRun(join(folder, RUN)) : undefined;
}

/** Format 1's fingerprint rests on how it read the files, so it is the society's settings that are compared. */
function isSocietyOf(stored: Settings, given: Settings): boolean {
  const [a, b] = [stored, given].map((settings) => {
    const { products, orders, mind, seed, rounds, agents, model } = resolvePaths(settings, ".") as Settings;
    // Its agents all had demographics, which was no setting then.
    return JSON.stringify([
      products,
      orders,
      { ...mind, inventDemographics: true },
      seed,
      rounds,
      given.agents && agents,
      model.name,
    ]);
  });
  return a === b;
}

/** Moves what today's model will make again out of its way. It deletes nothing, and can start over. */
export function setAsideFormat1(folder: string, settings: Settings): void {
  const society = societyIn(folder);
  if (society && !isSocietyOf(society.scenario, settings)) {
    throw new InputError(`"${folder}" holds a validation with other settings or data: choose another --out.`);
  }
  const names = [VALIDATION_FILE, ...society?.manifest.model.calls ? [] : [RUN]];
  writing(folder, () => {
    mkdirSync(join(folder, FORMAT_1_FOLDER), { recursive: true });
    for (const name of names.filter((name) => existsSync(join(folder, name)))) {
      renameSync(join(folder, name), join(folder, FORMAT_1_FOLDER, name));
    }
  });
}

/** What a reader of the scorecard must know of the folder's past, if anything. */
export function format1Notes(folder: string): Pick<Validation, "notes"> {
  if (!existsSync(join(folder, FORMAT_1_FOLDER))) return {};
  const manifest = societyIn(folder)?.manifest;
  const oldRounds = manifest && beganInFormat1(manifest) && (manifest.newModelFromRound ?? manifest.round + 1) - 1;
  const notes = [
    `This began in format 1. Its model answers count again where the question is the same, and any scorecard that it ` +
    `had is in ${FORMAT_1_FOLDER}/.`,
    ...oldRounds
      ? [
        `An earlier shopper model played its society up to round ${oldRounds}, so the society's scores are not of ` +
        "the new model alone. For those, use another --out.",
      ]
      : [],
  ];
  return { notes };
}
