/// <reference lib="dom" />
import { AsyncDuckDB, type AsyncDuckDBConnection, VoidLogger } from "@duckdb/duckdb-wasm";
import type { Result, Row } from "../../../analysis/tables/open_run.ts";
import { VIEWS } from "../../../analysis/tables/views.ts";
import { request } from "../api.ts";

export const MAX_ROWS = 100_000;

/** A private copy of a run in DuckDB for WebAssembly. Whatever a cell does to it, the run is safe. */
export class Database {
  readonly #duckdb = new AsyncDuckDB(new VoidLogger(), new Worker("/duckdb.js"));
  readonly ready: Promise<AsyncDuckDBConnection>;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(path: string) {
    this.ready = this.#open(path);
  }

  async #open(path: string): Promise<AsyncDuckDBConnection> {
    const [file] = await Promise.all([
      request(`${path}/database`).then((response) => response.arrayBuffer()),
      this.#duckdb.instantiate(new URL("/duckdb.wasm", location.href).href),
    ]);
    await this.#duckdb.registerFileBuffer("run.duckdb", new Uint8Array(file));
    await this.#duckdb.open({ query: { castDecimalToDouble: true } });
    const connection = await this.#duckdb.connect();
    // Extensions would be downloads from another host.
    await connection.query(`SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;
      ATTACH 'run.duckdb' AS run (READ_ONLY)`);
    const tables = (await connection.query("SELECT table_name FROM duckdb_tables()")).toArray();
    const views = [...tables.map(({ table_name }) => [table_name, `FROM run.${table_name}`]), ...Object.entries(VIEWS)];
    for (const [name, sql] of views) await connection.query(`CREATE VIEW ${name} AS ${sql}`);
    return connection;
  }

  /** Cells run one after another, so a later one can use what an earlier one made. */
  query(sql: string): Promise<Result> {
    const result = this.#queue.then(async () => {
      const reader = await (await this.ready).send(sql, true);
      const rows: Row[] = [];
      let columns: string[] = [];
      for await (const batch of reader) {
        const { fields } = batch.schema;
        columns = fields.map(({ name }, index) =>
          fields.findIndex((other) => other.name === name) < index ? `${name}:${index}` : name
        );
        for (let row = 0; row < batch.numRows; row++) {
          rows.push(
            Object.fromEntries(
              columns.map((
                name,
                index,
              ) => [name, plain(batch.getChildAt(index)!.get(row), String(fields[index].type))]),
            ),
          );
        }
        if (rows.length > MAX_ROWS) break;
      }
      return { columns, rows: rows.slice(0, MAX_ROWS), cut: rows.length > MAX_ROWS };
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async interrupt(): Promise<void> {
    await (await this.ready).cancelSent();
  }

  close(): void {
    this.#duckdb.terminate();
  }
}

/** Arrow's values as the command line gives them. */
function plain(value: unknown, type = ""): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "number" && /^(Date|Timestamp)/.test(type)) return new Date(value);
  const json = (value as { toJSON?(): unknown } | null)?.toJSON?.() ?? value;
  if (Array.isArray(json)) return json.map((item) => plain(item));
  if (json?.constructor !== Object) return json;
  return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, plain(item)]));
}
