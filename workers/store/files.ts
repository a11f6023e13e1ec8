import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { Encoder } from "cbor-x/index-no-eval";
import { InputError, StopError } from "../../world/errors.ts";

const CHECKSUM_BYTES = 4;
// Plain CBOR, which other programs can read. Copied buffers give each typed array its own aligned memory.
const codec = new Encoder({ useRecords: false, copyBuffers: true });

/** A full disk becomes a `StopError`, since the run can go on once there is room. */
export function writeFailure(path: string, cause: unknown): unknown {
  const { code, message } = cause as NodeJS.ErrnoException;
  if (code === "ENOSPC" || code === "EDQUOT") return new StopError(`The disk is full at "${path}": free some space.`);
  return code ? new InputError(`Cannot write "${path}": ${message}`, { cause }) : cause;
}

/** Runs a write, and throws its `writeFailure`. */
export function writing<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (cause) {
    throw writeFailure(path, cause);
  }
}

/** Forces a file's content to the disk. Windows does that only through a handle that may write. */
export function syncFile(path: string): void {
  using file = Deno.openSync(path, { write: true });
  file.syncSync();
}

/** Forces to the disk which files a folder has. Windows and some network disks cannot be asked to. */
export function syncFolder(path: string): void {
  try {
    using folder = Deno.openSync(path);
    folder.syncSync();
  } catch (error) {
    if (["EIO", "ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException).code!)) throw error;
  }
}

/** The name of a draft, which a kill can leave behind. */
export const DRAFT = /^\..+\.[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** Where a file is written before it takes its name. It is hidden, so pandas and R pass over it. */
function draftOf(path: string): Disposable & { path: string } {
  writing(path, () => mkdirSync(dirname(path), { recursive: true }));
  const draft = join(dirname(path), `.${basename(path)}.${randomUUID()}`);
  return { path: draft, [Symbol.dispose]: () => rmSync(draft, { force: true }) };
}

/**
 * A reader sees the old file or the new one, never a part. So it is after a power cut too, unless `durable` is false.
 */
export function writeWhole(path: string, data: Uint8Array | string, { durable = true } = {}): void {
  using draft = draftOf(path);
  writing(path, () => {
    writeFileSync(draft.path, data);
    if (durable) syncFile(draft.path);
    renameSync(draft.path, path);
  });
}

/** Like `writeWhole`, for a text that may be too long to hold. */
export async function writePieces(path: string, pieces: AsyncIterable<string> | string[]): Promise<void> {
  using draft = draftOf(path);
  for await (const piece of pieces) writing(path, () => appendFileSync(draft.path, piece));
  writing(path, () => {
    syncFile(draft.path);
    renameSync(draft.path, path);
  });
}

export function writeJson(path: string, value: unknown): void {
  writeWhole(path, JSON.stringify(value, null, 2) + "\n");
}

/** Plain data as CBOR behind a CRC-32, since a flipped bit inside a typed array would still decode. */
export function pack(value: unknown): Uint8Array {
  const body = codec.encode(value);
  const bytes = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), body]);
  bytes.writeUInt32LE(crc32(body));
  return bytes;
}

/** What `pack` was given. Throws where the bytes are damaged. */
export function unpack<T>(bytes: Uint8Array): T {
  const body = bytes.subarray(CHECKSUM_BYTES);
  if (body.length === 0 || Buffer.from(bytes.subarray(0, CHECKSUM_BYTES)).readUInt32LE() !== crc32(body)) {
    throw new Error("its checksum is wrong");
  }
  return codec.decode(body);
}

/** An array's bytes, for hashing. NaN has many bit patterns, and even one machine does not always write the same. */
export function comparableBytes(array: ArrayBufferView): Uint8Array {
  const { buffer, byteOffset, byteLength } = array instanceof Float64Array
    ? array.map((value) => Number.isNaN(value) ? -Infinity : value)
    : array;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export const RESTORE = "Restore it from a copy.";

export function damaged(path: string, problem: string, remedy = RESTORE): InputError {
  return new InputError(`The run is damaged: "${path}" cannot be read (${problem}). ${remedy}`);
}

/** Reads and decodes a file that a run must have. */
export function readStored<T>(path: string, decode: (bytes: Buffer) => T): T {
  try {
    return decode(readFileSync(path));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw damaged(path, code === "ENOENT" ? "it is missing" : message.split("\n")[0]);
  }
}
