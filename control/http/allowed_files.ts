import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

function liesIn(folders: string[], real: string): boolean {
  return folders.map((folder) => relative(folder, real)).some((way) => !isAbsolute(way) && way.split(sep)[0] !== "..");
}

/** The real path of a file that lies in one of these real folders, wherever links lead; otherwise undefined. */
export function fileWithin(folders: string[], path: string): string | undefined {
  try {
    const real = realpathSync(path);
    return liesIn(folders, real) && statSync(real).isFile() ? real : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a path leads into one of these real folders. The answer does not tell whether a file is there. */
export function mayBeRead(folders: string[], path: string): boolean {
  const realOf = (path: string): string =>
    existsSync(path) || dirname(path) === path ? realpathSync(path) : join(realOf(dirname(path)), basename(path));
  return liesIn(folders, realOf(path));
}
