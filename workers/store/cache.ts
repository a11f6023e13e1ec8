import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "../../world/errors.ts";
import { comparableBytes, pack, unpack, writeWhole } from "./files.ts";

/** Where work is kept between runs: `LMAGENT_CACHE`, or `lmagent` in the user's usual cache folder. Safe to delete. */
export function cacheFolder(): string {
  return resolve(Deno.env.get("LMAGENT_CACHE") || join(userCacheFolder(), "lmagent"));
}

/** Where the embedding model is kept: `LMAGENT_MODELS`, or `models` in the cache. */
export function modelFolder(): string {
  return Deno.env.get("LMAGENT_MODELS") || join(cacheFolder(), "models");
}

function userCacheFolder(): string {
  if (Deno.build.os === "windows") return Deno.env.get("LOCALAPPDATA") || join(homedir(), "AppData", "Local");
  if (Deno.build.os === "darwin") return join(homedir(), "Library", "Caches");
  return Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache");
}

/** Makes a folder of the cache if it is missing, and returns its path. */
export function makeCacheFolder(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true });
    return folder;
  } catch (cause) {
    throw unwritableCache(folder, cause);
  }
}

/** Version 0.1 kept each embedded text beside its vector, in this file. */
const VECTORS_WITH_TEXT = "vectors/Xenova-all-MiniLM-L6-v2-128.sqlite";

/** Deletes the user's texts that an older version left in a cache. */
export function forgetCachedTexts(folder: string): void {
  for (const path of [VECTORS_WITH_TEXT, `${VECTORS_WITH_TEXT}-journal`].map((name) => join(folder, name))) {
    try {
      if (existsSync(path)) rmSync(path, { force: true });
    } catch (cause) {
      throw unwritableCache(path, cause);
    }
  }
}

export function unwritableCache(path: string, cause: unknown): InputError {
  return new InputError(
    `Cannot write the cache "${path}" (${(cause as Error).message}): set LMAGENT_CACHE to a writable folder with room.`,
    { cause },
  );
}

/**
 * What `make` returns, from an earlier run if one had the same key. `keyParts` must hold everything that the value
 * depends on, including a version of the code that makes it. The value is plain data: objects, arrays, maps, typed
 * arrays. Processes may share the folder, and a damaged entry is made again.
 */
export async function cached<T>(
  kind: string,
  keyParts: (string | ArrayBufferView)[],
  make: () => T | Promise<T>,
  folder: string = cacheFolder(),
): Promise<T> {
  const path = join(makeCacheFolder(join(folder, kind)), `${hashOf(keyParts)}.cbor`);
  forgetCachedTexts(folder);
  const kept = await readFile(path).then(unpack<T>).catch(() => undefined);
  if (kept !== undefined) return kept;
  const value = await make();
  try {
    writeWhole(path, pack(value), { durable: false });
  } catch (cause) {
    throw unwritableCache(path, cause);
  }
  return value;
}

function hashOf(keyParts: (string | ArrayBufferView)[]): string {
  const hash = createHash("sha256");
  for (const part of keyParts) {
    const bytes = typeof part === "string" ? Buffer.from(part) : comparableBytes(part);
    // The length keeps ["ab", "c"] apart from ["a", "bc"].
    hash.update(`${bytes.length}:`).update(bytes);
  }
  return hash.digest("hex");
}
