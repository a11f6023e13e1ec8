import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { createGunzip, gunzipSync } from "node:zlib";
import type { InputError } from "../errors.ts";

/** Just under the longest string that the runtime can hold. */
export const MAX_TEXT_BYTES = 500e6;
export const TOO_MUCH_TEXT = `it holds over ${MAX_TEXT_BYTES / 1e6} MB of text, the limit; give a part of it`;

/**
 * What spreadsheets and shop systems save in, by the detector's name and the decoder's. Given more to choose from,
 * the detector guesses wrongly for a table with few words.
 */
const USUAL_ENCODINGS: Record<string, string> = {
  "utf-8": "utf-8",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  "cp1252": "windows-1252",
};

/** A whole file as text, with every line ending in \n, and the encoding that it was read in. */
export async function readText(
  path: string,
  gzipped: boolean,
  encoding: string,
  refuse: (problem: string) => InputError,
): Promise<{ text: string; encoding: string }> {
  if ((await stat(path)).size > MAX_TEXT_BYTES) throw refuse(TOO_MUCH_TEXT);
  if (gzipped) await requireUnpacksWithin(MAX_TEXT_BYTES, path, refuse);
  const bytes = gzipped ? gunzipSync(await readFile(path)) : await readFile(path);
  if (encoding === "auto") encoding = await encodingOf(bytes);
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    return { text: decoder.decode(bytes).replace(/\r\n?/g, "\n"), encoding: decoder.encoding };
  } catch (error) {
    const problem = error instanceof RangeError ? `"${encoding}" is no known encoding` : `it is not ${encoding} text`;
    throw refuse(`${problem}; save it as UTF-8, or set import.encoding, such as to windows-1251 or shift_jis`);
  }
}

async function encodingOf(bytes: Uint8Array): Promise<string> {
  // The detector would say the same, but adds a third to the time that a large shop takes.
  if (isUtf8(bytes) && !bytes.includes(0)) return "utf-8";
  const { chardet } = await import("jschardet");
  const options = { includeEncodings: Object.keys(USUAL_ENCODINGS), compatNames: false, maxBytes: bytes.length + 1 };
  return USUAL_ENCODINGS[chardet.detect(bytes, options).encoding ?? "utf-8"];
}

/** Refuses a gzip file that is damaged or unpacks to too much, while holding only a little of it in memory. */
export async function requireUnpacksWithin(
  mostBytes: number,
  path: string,
  refuse: (problem: string) => InputError,
): Promise<void> {
  let bytes = 0;
  const file = createReadStream(path);
  try {
    for await (const chunk of file.pipe(createGunzip({ chunkSize: 1 << 18 }))) {
      if ((bytes += chunk.length) > mostBytes) break;
    }
  } catch {
    throw refuse("its gzip data is damaged or cut short");
  } finally {
    file.destroy();
  }
  if (bytes > mostBytes) {
    throw refuse(`it unpacks to over ${Math.round(mostBytes / 1e6)} MB, the limit; give a part of it`);
  }
}
