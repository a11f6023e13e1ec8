import { appendFileSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { syncFile } from "./files.ts";
import { FILES } from "./layout.ts";

/** As the checksums file names a part, on every system. */
export function nameOf(path: string): string {
  return `${basename(dirname(path))}/${basename(path)}`;
}

export function checksumLine(path: string, bytes: Uint8Array): string {
  return `${nameOf(path)} ${crc32(bytes).toString(16).padStart(8, "0")}`;
}

/** Records parts, before they take their place, so that no reader finds one without its checksum. */
export function addChecksums(folder: string, parts: string[]): void {
  const path = join(folder, FILES.checksums);
  // The first newline ends a line that a full disk cut short.
  appendFileSync(path, `\n${parts.map((part) => checksumLine(part, readFileSync(part))).join("\n")}\n`);
  syncFile(path);
}
