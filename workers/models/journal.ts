import { Buffer } from "node:buffer";
import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readSync,
  truncateSync,
} from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../../world/errors.ts";

/** One line of the journal. */
export interface JournalEntry<T = unknown> {
  round: number;
  key: string;
  value: T;
}

const CHUNK_BYTES = 1 << 20;
const ROUNDS_IN_MEMORY = 2;
const NEWLINE = 10;

/**
 * What a run cannot work out again, as append-only JSON Lines. A line is handed to the system before its value is
 * used, so a killed process loses none. Memory holds the rounds in use, and of the others only where they lie.
 */
export class Journal {
  #path: string;
  #file: number | null = null;
  #writable = false;
  #sizeBytes = 0;
  #spans = new Map<number, { start: number; end: number }>();
  #rounds = new Map<number, Map<string, unknown>>();
  #making = new Map<string, Promise<unknown>>();

  /**
   * Opens or creates the file at `path`, dropping a last line that a crash tore. With `readOnly`, or with no path, what
   * is added lasts only while its round is in use, and no file changes.
   */
  static open(path: string | null, { readOnly = false } = {}): Journal {
    return new Journal(path, readOnly);
  }

  private constructor(path: string | null, readOnly: boolean) {
    this.#path = path ?? "";
    if (path === null || (readOnly && !existsSync(path))) return;
    if (!readOnly) mkdirSync(dirname(path), { recursive: true });
    this.#file = openSync(path, readOnly ? "r" : "a+");
    try {
      const { size } = fstatSync(this.#file);
      for (const line of this.#lines(0, size)) this.#extend(this.#roundOf(line), line.length + 1);
      // By its path, since Windows does not let a handle that appends shorten its file.
      if (!readOnly && size > this.#sizeBytes) truncateSync(path, this.#sizeBytes);
    } catch (error) {
      this.close();
      throw error;
    }
    this.#writable = !readOnly;
  }

  get<T>(round: number, key: string): T | undefined {
    return this.#load(round).get(key) as T | undefined;
  }

  /** Adds a value that JSON can hold. */
  put(round: number, key: string, value: unknown): void {
    this.#load(round).set(key, value);
    if (!this.#writable) return;
    const line = Buffer.from(JSON.stringify({ round, key, value }) + "\n");
    appendFileSync(this.#file!, line);
    this.#extend(round, line.length);
  }

  /**
   * The value kept under `key` in this round; `make` is called only if there is none. A value is anything that JSON can
   * hold, and `Float32Array`s, which keep every bit.
   */
  async recall<T>(round: number, key: string, make: () => Promise<T>): Promise<T> {
    const name = `kept ${key}`;
    let packed = this.get(round, name);
    if (packed === undefined) {
      const job = `${round} ${key}`;
      if (!this.#making.has(job)) {
        const making = make().then((value) => {
          const packed = JSON.parse(JSON.stringify(value ?? null, packVector));
          this.put(round, name, packed);
          return packed;
        });
        this.#making.set(job, making.finally(() => this.#making.delete(job)));
      }
      packed = await this.#making.get(job);
    }
    return JSON.parse(JSON.stringify(packed), unpackVector);
  }

  /** Every line of the file whose key starts with `prefix`, oldest first. */
  *entries<T>(prefix: string): Generator<JournalEntry<T>> {
    const mark = Buffer.from(`,"key":${JSON.stringify(prefix).slice(0, -1)}`);
    for (const line of this.#lines(0, this.#sizeBytes)) {
      if (line.indexOf(mark) === line.indexOf(",")) yield this.#parse(line) as JournalEntry<T>;
    }
  }

  /** Makes what was written survive a power cut too. Call it before a checkpoint. */
  sync(): void {
    if (this.#writable) fsyncSync(this.#file!);
  }

  close(): void {
    this.sync();
    if (this.#file !== null) closeSync(this.#file);
    this.#file = null;
    this.#writable = false;
  }

  #extend(round: number, lineBytes: number): void {
    const start = this.#spans.get(round)?.start ?? this.#sizeBytes;
    this.#sizeBytes += lineBytes;
    this.#spans.set(round, { start, end: this.#sizeBytes });
  }

  #load(round: number): Map<string, unknown> {
    let values = this.#rounds.get(round);
    if (values) return values;
    values = new Map();
    const { start, end } = this.#spans.get(round) ?? { start: 0, end: 0 };
    for (const line of this.#lines(start, end)) {
      if (this.#roundOf(line) !== round) continue;
      const { key, value } = this.#parse(line);
      values.set(key, value);
    }
    if (this.#rounds.size === ROUNDS_IN_MEMORY) this.#rounds.delete(this.#rounds.keys().next().value!);
    this.#rounds.set(round, values);
    return values;
  }

  /** The whole lines between two offsets. */
  *#lines(start: number, end: number): Generator<Buffer> {
    let rest = Buffer.alloc(0);
    while (start < end) {
      const chunk = Buffer.allocUnsafe(Math.min(Math.max(CHUNK_BYTES, rest.length), end - start));
      const readBytes = readSync(this.#file!, chunk, 0, chunk.length, start);
      if (readBytes === 0) return;
      start += readBytes;
      rest = Buffer.concat([rest, chunk.subarray(0, readBytes)]);
      for (let stop = rest.indexOf(NEWLINE); stop >= 0; stop = rest.indexOf(NEWLINE)) {
        yield rest.subarray(0, stop);
        rest = rest.subarray(stop + 1);
      }
    }
  }

  /** Read from the start of the line, so that opening a journal does not parse every vector in it. */
  #roundOf(line: Buffer): number {
    const match = /^\{"round":(-?\d+),/.exec(line.toString("latin1", 0, 24));
    if (!match) throw this.#damaged();
    return Number(match[1]);
  }

  #parse(line: Buffer): JournalEntry {
    try {
      return JSON.parse(line.toString());
    } catch {
      throw this.#damaged();
    }
  }

  #damaged(): InputError {
    return new InputError(`Cannot read the journal "${this.#path}": a line is damaged; wanted it as the run wrote it`);
  }
}

function packVector(_key: string, value: unknown): unknown {
  if (!(value instanceof Float32Array)) return value;
  return { $float32: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64") };
}

function unpackVector(_key: string, value: { $float32?: string } | null): unknown {
  if (value?.$float32 === undefined) return value;
  return new Float32Array(new Uint8Array(Buffer.from(value.$float32, "base64")).buffer);
}
