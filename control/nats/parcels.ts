import { Buffer } from "node:buffer";
import { linkSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { type ObjectStore, Objm } from "@nats-io/obj";
import { InputError } from "../../world/errors.ts";
import { pack, unpack, writeWhole, writing } from "../../workers/store/files.ts";
import type { Server } from "./server.ts";

/** A run has hundreds of small files, and each object costs several round trips. */
const BATCH_BYTES = 16_000_000;

/** A file's content, or the path of an earlier file that is the same: arms share the files of their common rounds. */
type File = [path: string, content: Uint8Array | string];

interface Batch {
  files: File[];
  last: boolean;
}

/** An experiment's object store. Transfers survive a restart of the server, and end when `signal` aborts. */
export class Parcels {
  private constructor(
    private readonly server: Server,
    private readonly store: ObjectStore,
    private readonly signal: AbortSignal,
  ) {}

  static async open(server: Server, bucket: string, signal: AbortSignal): Promise<Parcels> {
    return new Parcels(server, await server.persist(() => new Objm(server.jetstream).open(bucket), signal), signal);
  }

  async putBytes(name: string, bytes: Uint8Array): Promise<void> {
    await this.server.persist(() => this.store.putBlob({ name }, bytes), this.signal);
  }

  async getBytes(name: string): Promise<Uint8Array> {
    const bytes = await this.server.persist(() => this.#download(name), this.signal);
    if (!bytes) throw new InputError(`The NATS server at ${this.server.address} has lost the object "${name}".`);
    return bytes;
  }

  /**
   * The library's own `get` makes a consumer for each object. A cluster goes on placing those on a node that has died,
   * and each then costs a timeout. So the chunks are asked for one by one, from whichever node has them.
   */
  async #download(name: string): Promise<Uint8Array | undefined> {
    const info = await this.store.info(name);
    if (!info || info.deleted) return;
    const { bucket, nuid, chunks: count } = info;
    const chunks: Uint8Array[] = [];
    for (let seq = 1; chunks.length < count;) {
      const chunk = await this.server.manager.direct
        .getMessage(`OBJ_${bucket}`, { seq, next_by_subj: `$O.${bucket}.C.${nuid}` });
      if (!chunk) throw new Error(`a node lacks part of the object "${name}"`);
      chunks.push(chunk.data);
      seq = chunk.seq + 1;
    }
    return Buffer.concat(chunks);
  }

  put(name: string, value: unknown): Promise<void> {
    return this.putBytes(name, pack(value));
  }

  /** Gets what `put` was given, and frees its room on the server. */
  async take<T>(name: string): Promise<T> {
    const value = unpack<T>(await this.getBytes(name));
    await this.server.persist(() => this.store.delete(name), this.signal);
    return value;
  }

  /** @param files By the path that it is to have, where each file is. */
  async putFiles(name: string, files: Map<string, string>): Promise<void> {
    const sent = new Map<bigint, string>();
    let batch: File[] = [];
    let batches = 0;
    let sizeBytes = 0;
    for (const [path, source] of files) {
      const { ino, nlink, size } = statSync(source, { bigint: true });
      const twin = sent.get(ino);
      batch.push([path, twin ?? readFileSync(source)]);
      if (twin) continue;
      if (nlink > 1) sent.set(ino, path);
      if ((sizeBytes += Number(size)) < BATCH_BYTES) continue;
      await this.put(`${name}-${batches++}`, { files: batch, last: false } satisfies Batch);
      [batch, sizeBytes] = [[], 0];
    }
    await this.put(`${name}-${batches}`, { files: batch, last: true } satisfies Batch);
  }

  /** Writes what `putFiles` was given into `folder`, and nowhere else. */
  async takeFiles(name: string, folder: string): Promise<void> {
    const inside = (path: string): string => {
      if (resolve(folder, path).startsWith(resolve(folder) + sep)) return resolve(folder, path);
      throw new InputError(`Cannot accept the file ${JSON.stringify(path)}: expected a path inside the job's folder.`);
    };
    for (let index = 0;; index++) {
      const { files, last } = await this.take<Batch>(`${name}-${index}`);
      for (const [path, content] of files) {
        if (typeof content === "string") linkFile(inside(content), inside(path));
        else writeWhole(inside(path), content);
      }
      if (last) return;
    }
  }
}

function linkFile(from: string, to: string): void {
  writing(to, () => {
    mkdirSync(dirname(to), { recursive: true });
    linkSync(from, to);
  });
}

/** The files at any depth under a folder, as paths from it with / between the names. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : [entry.name]
  );
}
