import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../../world/errors.ts";
import { TALLY_FILES } from "../models/stored_budget.ts";
import { DRAFT, writing } from "./files.ts";
import { FILES, stagingFolder, START_PART, TABLES } from "./layout.ts";

const OWN_LOCK = /^(\.journal)?\.lock$/;

/** Throws unless a new run may go there. What a run left that was killed before its first commit is cleared away. */
export function requireVacant(path: string): void {
  if (existsSync(path) && !isEmpty(path)) claimFolder(path).close();
}

/** Takes the lock of a folder for a new run, and leaves nothing else in it. */
export function claimFolder(path: string): Deno.FsFile {
  const occupied = new InputError(
    `"${path}" exists already, and a run never overwrites anything: choose another --out.`,
  );
  if (existsSync(path) && !isEmpty(path) && !holdsOnlyAStart(path)) throw occupied;
  return writing(path, () => {
    mkdirSync(path, { recursive: true });
    const lock = Deno.openSync(join(path, FILES.lock), { write: true, create: true });
    // Another process may have played a whole run since the first look.
    if (!lock.tryLockSync(true) || !holdsOnlyAStart(path)) {
      lock.close();
      throw occupied;
    }
    for (const name of readdirSync(path)) if (name !== FILES.lock) rmSync(join(path, name), { recursive: true });
    return lock;
  });
}

function isEmpty(path: string): boolean {
  return statSync(path).isDirectory() && readdirSync(path).length === 0;
}

/** Whether a folder has a run's lock, and nothing but what a run writes before it commits round 0. */
export function holdsOnlyAStart(folder: string): boolean {
  const own: string[] = [FILES.scenario, FILES.world, FILES.journal, FILES.checksums, TALLY_FILES.own];
  return existsSync(join(folder, FILES.lock)) &&
    readdirSync(folder, { withFileTypes: true }).every((entry) => {
      const { name } = entry;
      if (!entry.isDirectory()) return own.includes(name) || OWN_LOCK.test(name) || DRAFT.test(name);
      return name === basename(stagingFolder(folder)) ||
        Object.hasOwn(TABLES, name) && readdirSync(join(folder, name)).every((part) => START_PART.test(part));
    });
}
