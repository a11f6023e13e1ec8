import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { readFile, utimes } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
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

const DEFAULT_LIMIT_MEGABYTES = 1000;

/** The most that each kind of thing may take in the cache: `LMAGENT_CACHE_MB`. */
export function cacheLimitBytes(): number {
  const given = Deno.env.get("LMAGENT_CACHE_MB");
  const megabytes = given ? Number(given) : DEFAULT_LIMIT_MEGABYTES;
  if (megabytes > 0 && Number.isFinite(megabytes)) return megabytes * 1e6;
  throw new InputError(`Cannot read LMAGENT_CACHE_MB ${JSON.stringify(given)}: expected a number above 0.`);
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
 * arrays. Processes may share the folder, and a damaged entry is made again. Past the limit, what was used longest ago goes.
 */
export async function cached<T>(
  kind: string,
  keyParts: (string | ArrayBufferView)[],
  make: () => T | Promise<T>,
  folder: string = cacheFolder(),
): Promise<T> {
  const path = join(makeCacheFolder(join(folder, kind)), `${hashOf(keyParts)}.cbor`);
  const limitBytes = cacheLimitBytes();
  forgetCachedTexts(folder);
  const kept = await readFile(path).then(unpack<T>).catch(() => undefined);
  if (kept !== undefined) {
    // A cache that cannot be written can still be read.
    await utimes(path, new Date(), new Date()).catch(() => {});
    return kept;
  }
  const value = await make();
  try {
    const bytes = pack(value);
    makeRoom(dirname(path), bytes.length, limitBytes);
    writeWhole(path, bytes, { durable: false });
  } catch (cause) {
    throw unwritableCache(path, cause);
  }
  return value;
}

/** An entry, or the draft of one. The folder may be the user's own, so nothing else in it is ever removed. */
const ENTRY = /^\.?[\da-f]{64}\.cbor/;
const DRAFT_LIFE_MS = 60_000;
/** The share of the limit that is freed at once, so that a folder of pictures is not listed for each new one. */
const SPARE_SHARE = 0.1;
/** By folder, what this process may still write before it looks again. */
const spareBytes = new Map<string, number>();

function makeRoom(folder: string, neededBytes: number, limitBytes: number): void {
  spareBytes.set(folder, (spareBytes.get(folder) ?? 0) - neededBytes);
  if (spareBytes.get(folder)! >= 0) return;
  const newestFirst = readdirSync(folder).filter((name) => ENTRY.test(name)).flatMap((name) => {
    // Another process may be making room too.
    const found = statSync(join(folder, name), { throwIfNoEntry: false });
    return found ? [{ name, bytes: found.size, usedMs: found.mtimeMs }] : [];
  }).sort((a, b) => b.usedMs - a.usedMs);
  let roomBytes = (1 - SPARE_SHARE) * limitBytes - neededBytes;
  for (const { name, bytes, usedMs } of newestFirst) {
    const beingWritten = name.startsWith(".") && Date.now() - usedMs < DRAFT_LIFE_MS;
    if ((roomBytes -= bytes) < 0 && !beingWritten) rmSync(join(folder, name), { force: true });
  }
  spareBytes.set(folder, SPARE_SHARE * limitBytes);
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
