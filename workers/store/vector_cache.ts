import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { cacheLimitBytes, makeCacheFolder, unwritableCache } from "./cache.ts";

const LOCK_TIMEOUT_MS = 60_000;
/** Reading in short transactions lets another process write in between. */
const TEXTS_PER_READ = 2000;
/** What a row takes besides its vector: the hash, twice, and the unused end of a page. */
const ROW_BYTES = 200;
const DAMAGE = /malformed|not a database/;

/**
 * Vectors by text, kept between runs in one SQLite file. SQLite, unlike the run's DuckDB, takes writes from several
 * processes, and a look-up costs the same however much earlier runs have stored. A damaged file is started afresh.
 * Only a text's hash is stored: a title can hold a gift message, and the cache outlives the run.
 * Past the limit, the oldest vectors make room for new ones.
 */
export class VectorCache {
  readonly #path: string;
  readonly #limitBytes = cacheLimitBytes();
  #database?: DatabaseSync;

  /** `name` must change whenever the same text would get another vector. */
  constructor(folder: string, name: string) {
    this.#path = join(makeCacheFolder(folder), `${name}.sqlite`);
  }

  /** Calls `found` for each of the texts that has a vector. */
  read(texts: string[], found: (text: string, vector: Float32Array) => void): void {
    for (let start = 0; start < texts.length; start += TEXTS_PER_READ) {
      this.#transact("DEFERRED", (database) => {
        const select = database.prepare("SELECT vector FROM vectors WHERE hash = ?");
        for (const text of texts.slice(start, start + TEXTS_PER_READ)) {
          const bytes = select.get(hashOf(text))?.vector as Uint8Array | undefined;
          if (bytes) found(text, new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4));
        }
      });
    }
  }

  write(texts: string[], vectors: Float32Array[]): void {
    this.#transact("IMMEDIATE", (database) => {
      const insert = database.prepare("INSERT OR IGNORE INTO vectors VALUES (?, ?)");
      vectors.forEach(({ buffer, byteOffset, byteLength }, index) =>
        insert.run(hashOf(texts[index]), new Uint8Array(buffer, byteOffset, byteLength))
      );
      const rows = Math.floor(this.#limitBytes / (vectors[0].byteLength + ROW_BYTES));
      database.prepare("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?").run(rows);
    });
  }

  close(): void {
    this.#database?.close();
    this.#database = undefined;
  }

  #transact(mode: "DEFERRED" | "IMMEDIATE", work: (database: DatabaseSync) => void, mayStartAfresh = true): void {
    try {
      const database = this.#open();
      database.exec(`BEGIN ${mode}`);
      work(database);
      database.exec("COMMIT");
    } catch (cause) {
      this.close();
      if (!mayStartAfresh || !DAMAGE.test((cause as Error).message)) throw unwritableCache(this.#path, cause);
      rmSync(this.#path, { force: true });
      this.#transact(mode, work, false);
    }
  }

  #open(): DatabaseSync {
    if (!this.#database) {
      this.#database = new DatabaseSync(this.#path);
      this.#database.exec(`
        PRAGMA busy_timeout = ${LOCK_TIMEOUT_MS};
        PRAGMA page_size = 16384;
        CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB NOT NULL);
      `);
    }
    return this.#database;
  }
}

function hashOf(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}
