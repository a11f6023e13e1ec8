/// <reference lib="dom" />
import { AsyncDuckDB, type AsyncDuckDBConnection, VoidLogger } from "@duckdb/duckdb-wasm";
import type { Result, Row } from "../../../analysis/tables/open_run.ts";
import { viewsOf } from "../../../analysis/tables/views.ts";
import { request } from "../api.ts";
import { cellAt, type Column } from "./arrow_values.ts";

export const MAX_ROWS = 100_000;

/** A private copy of a run in DuckDB for WebAssembly. Whatever a cell does to it, the run is safe. */
export class Database {
  ready: Promise<AsyncDuckDBConnection>;
  readonly #file: Promise<Blob>;
  #duckdb!: AsyncDuckDB;
  #isClosed = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(path: string) {
    this.#file = request(`${path}/database`).then((response) => response.blob());
    this.ready = this.#open();
  }

  async #open(): Promise<AsyncDuckDBConnection> {
    const duckdb = this.#duckdb = new AsyncDuckDB(new VoidLogger(), new Worker("/duckdb.js"));
    const [file] = await Promise.all([this.#file, duckdb.instantiate(new URL("/duckdb.wasm", location.href).href)]);
    await duckdb.registerFileBuffer("run.duckdb", new Uint8Array(await file.arrayBuffer()));
    const connection = await duckdb.connect();
    // Extensions would be downloads from another host.
    await connection.query(`SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;
      ATTACH 'run.duckdb' AS run (READ_ONLY)`);
    const tables = (await connection.query("SELECT table_name FROM duckdb_tables()")).toArray().map(({ table_name }) =>
      table_name
    );
    const derived = viewsOf({ shop: { impressions: tables.includes("impressions") } });
    const views = [...tables.map((name) => [name, `FROM run.${name}`]), ...Object.entries(derived)];
    for (const [name, sql] of views) await connection.query(`CREATE VIEW ${name} AS ${sql}`);
    return connection;
  }

  /**
   * Cells run one after another, so a later one can use what an earlier one made. DuckDB cannot be interrupted
   * everywhere, so cancelling a cell that has begun ends its thread, and opens the run afresh.
   */
  query(sql: string, cancel: AbortSignal): Promise<Result> {
    let hasBegun = false;
    const cancelled = new Promise<never>((_, reject) =>
      cancel.addEventListener("abort", () => {
        reject(
          new Error(
            hasBegun ? "Cancelled. Tables that cells have made are gone: run those cells again." : "Cancelled.",
          ),
        );
        if (!hasBegun || this.#isClosed) return;
        this.#duckdb.terminate();
        this.ready = this.#open();
      })
    );
    const result = this.#queue.then(() => this.ready).then((connection) => {
      if (cancel.aborted) return cancelled;
      hasBegun = true;
      return Promise.race([read(connection, sql), cancelled]).finally(() => hasBegun = false);
    });
    this.#queue = result.catch(() => {});
    return Promise.race([result, cancelled]).catch(({ message }) => Promise.reject(new Error(inWords(message))));
  }

  close(): void {
    this.#isClosed = true;
    this.#duckdb.terminate();
  }
}

async function read(connection: AsyncDuckDBConnection, sql: string): Promise<Result> {
  const rows: Row[] = [];
  let columns: string[] = [];
  for await (const batch of await connection.send(sql, true)) {
    const names = batch.schema.fields.map(({ name }) => name);
    columns = names.map((name, index) => names.indexOf(name) < index ? `${name}:${index}` : name);
    const vectors = columns.map((_, index) => batch.getChildAt(index) as unknown as Column);
    for (let row = 0; row < batch.numRows; row++) {
      rows.push(Object.fromEntries(columns.map((name, index) => [name, cellAt(vectors[index], row)])));
    }
    if (rows.length > MAX_ROWS) break;
  }
  return { columns, rows: rows.slice(0, MAX_ROWS), cut: rows.length > MAX_ROWS };
}

/** A fault that the parser finds comes as JSON. */
function inWords(message: string): string {
  if (!message.startsWith('{"exception_type"')) return message;
  const { exception_type, exception_message } = JSON.parse(message);
  return `${exception_type} Error: ${exception_message}`;
}
