// The folders in format_1_folders were made by version 0.1.0. Never make them again: they stand for what users have.
// Only their paths were changed, to be relative.
//
// run                 110 local agents on examples/shop, 4 rounds of 30.5 days, with a sale and a stock limit
// earlier_checkpoint  that run's checkpoint after round 2
// experiment          4 agents of the test server's; seed 1 is finished, seed 2 in its control alone, seed 3 not begun
// study               `influence` on the built-in shop, with 2 of 3 seeds finished and no runs kept
// validation          of the test server's mind, stopped after round 1 of its society's 2
import { hash } from "node:crypto";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export function copyOf(name, folder) {
  cpSync(new URL(`format_1_folders/${name}`, import.meta.url), folder, { recursive: true });
  return folder;
}

export const readJson = (...path) => JSON.parse(Deno.readTextFileSync(join(...path)));

export function editJson(path, changes) {
  Deno.writeTextFileSync(path, JSON.stringify({ ...readJson(path), ...changes }));
}

/** A hash of each file, by its path within the folder. */
export function contentsOf(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(
    names.filter((name) => name !== ".lock").map((name) => [name, hash("sha1", Deno.readFileSync(join(folder, name)))]),
  );
}
