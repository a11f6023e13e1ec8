import { readFile, stat } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import type { InputError } from "../errors.ts";

/** Just under the longest string that the runtime can hold. */
export const MAX_TEXT_BYTES = 500e6;
export const TOO_MUCH_TEXT = `it holds over ${MAX_TEXT_BYTES / 1e6} MB of text, the limit; give a part of it`;

/** A whole file as text, with every line ending in \n. */
export async function readText(
  path: string,
  gzipped: boolean,
  encoding: string,
  refuse: (problem: string) => InputError,
): Promise<string> {
  if ((await stat(path)).size > MAX_TEXT_BYTES) throw refuse(TOO_MUCH_TEXT);
  const bytes = await readFile(path);
  try {
    const plain = gzipped ? gunzipSync(bytes, { maxOutputLength: MAX_TEXT_BYTES }) : bytes;
    return new TextDecoder(encoding, { fatal: true }).decode(plain).replace(/\r\n?/g, "\n");
  } catch (error) {
    const { code = "" } = error as { code?: string };
    if (code === "ERR_BUFFER_TOO_LARGE") throw refuse(TOO_MUCH_TEXT);
    if (code.startsWith("Z_")) throw refuse("its gzip data is damaged or cut short");
    const problem = error instanceof RangeError ? `"${encoding}" is no known encoding` : `it is not ${encoding} text`;
    throw refuse(`${problem}; save it as UTF-8, or set import.encoding, such as to windows-1252 or utf-16`);
  }
}
