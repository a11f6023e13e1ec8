import { realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";

/** The real path of a file that lies in one of these real folders, wherever links lead; otherwise undefined. */
export function fileWithin(folders: string[], path: string): string | undefined {
  try {
    const real = realpathSync(path);
    const within = (folder: string): boolean => {
      const way = relative(folder, real);
      return !isAbsolute(way) && way.split(sep)[0] !== "..";
    };
    return folders.some(within) && statSync(real).isFile() ? real : undefined;
  } catch {
    return undefined;
  }
}
