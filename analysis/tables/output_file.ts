import { existsSync, readFileSync, statSync } from "node:fs";
import { InputError } from "../../world/errors.ts";

/** Throws unless the file is absent or empty, or begins with `start`, the mark of an earlier output of this kind. */
export function requireReplaceable(path: string, start?: string): void {
  if (!existsSync(path)) return;
  const found = statSync(path);
  if (found.isFile() && (found.size === 0 || (start && readFileSync(path, "utf8").startsWith(start)))) return;
  throw new InputError(`Cannot write "${path}": it exists already. Choose another name, or remove it.`);
}
