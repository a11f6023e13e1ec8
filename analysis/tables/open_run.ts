import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DuckDBConnection, DuckDBInstance, DuckDBResultReader } from "@duckdb/node-api";
import { InputError } from "../../world/errors.ts";
import { format1TableSql } from "../../workers/run/format_1/tables.ts";
import { damaged } from "../../workers/store/files.ts";
import { type TableName, TABLES } from "../../workers/store/layout.ts";
import { partsSql, quoteText } from "../../workers/store/parts_sql.ts";
import { readRun, storedParts, type StoredRun } from "../../workers/store/run_folder.ts";
import { VIEWS } from "./views.ts";

export { quoteText };

export type Row = Record<string, unknown>;
type Parameters = Record<string, string | number>;

export interface Result {
  columns: string[];
  rows: Row[];
  /** Whether there were more rows than the limit. */
  cut: boolean;
}

/** SQL over a run as it was committed when this was opened. Opening and querying never change the run. */
export class RunTables implements Disposable {
  readonly #defined = new Set<string>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly run: StoredRun,
    private readonly instance: DuckDBInstance,
    readonly connection: DuckDBConnection,
    private readonly sandboxed: boolean,
  ) {}

  /** The rows as plain values. Pass users' text in `parameters`, as `$name`. A fault in the SQL is an `InputError`. */
  async query<T = Row>(sql: string, parameters?: Parameters): Promise<T[]> {
    return (await this.table(sql, parameters)).rows as T[];
  }

  /** Like `query`, with the names of the columns, which an empty result has too. It stops reading after `limit` rows. */
  table(sql: string, parameters?: Parameters, limit = Infinity): Promise<Result> {
    const result = this.#queue.then(async () => {
      await this.#defineNamesIn(sql);
      const reader = await this.#read(sql, parameters, limit + 1).catch((error: Error) => {
        throw this.#damageIn(error) ?? new InputError(`Cannot run the query: ${oneLine(error.message)}`);
      });
      const rows = reader.getRowObjectsJS().slice(0, limit).map(plain) as Row[];
      const columns = reader.deduplicatedColumnNames();
      // As a moment, a day would show as the day before in half the world.
      for (const name of columns.filter((_, at) => String(reader.columnType(at)) === "DATE")) {
        for (const row of rows) row[name] &&= (row[name] as Date).toJSON()?.slice(0, 10) ?? null;
      }
      return { columns, rows, cut: reader.currentRowCount > limit };
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #read(sql: string, parameters: Parameters | undefined, rows: number): Promise<DuckDBResultReader> {
    if (!/[^\s;]/.test(sql)) throw new Error("it is empty; SHOW TABLES lists what there is");
    if (this.sandboxed) {
      const { StatementType } = await import("@duckdb/node-api");
      const statements = await this.connection.extractStatements(sql);
      if (statements.count !== 1 || (await statements.prepare(0)).statementType !== StatementType.SELECT) {
        throw new Error("expected one SELECT statement");
      }
    }
    return await this.connection.streamAndReadUntil(sql, rows, parameters);
  }

  /** A long run has thousands of parts, so a table is defined only once a query names it, or asks what there is. */
  async #defineNamesIn(sql: string): Promise<void> {
    const words = new Set(sql.toLowerCase().match(/\w+/g));
    const names = [...Object.keys(TABLES), ...Object.keys(VIEWS)];
    const wanted = names.filter((name) => words.has(name));
    const listing = wanted.length === 0 ||
      ["show", "information_schema", "duckdb_views"].some((word) => words.has(word));
    for (const name of listing ? names : wanted) {
      if (this.#defined.has(name)) continue;
      this.#defined.add(name);
      if (name in VIEWS) await this.#defineNamesIn(VIEWS[name]);
      await this.connection.run(`CREATE VIEW ${name} AS ${VIEWS[name] ?? this.#scan(name as TableName)}`).catch(
        (error) => {
          throw this.#damageIn(error) ?? error;
        },
      );
    }
  }

  #scan(table: TableName): string {
    const paths = storedParts(this.run, table);
    return this.run.manifest.format === 1 ? format1TableSql(table, paths) : `FROM ${partsSql(paths)}`;
  }

  #damageIn({ message }: Error): InputError | undefined {
    const unreadable = /magic bytes|too small|TProtocolException|ZSTD|Failed to read Parquet/i.test(message);
    return unreadable ? damaged(this.run.folder, oneLine(message)) : undefined;
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

/**
 * Opens a run for queries, also while it runs. For SQL that someone else wrote, `sandboxed` allows one SELECT at a
 * time, over this run's tables and no other file.
 */
export async function openRun(folder: string, { sandboxed = false } = {}): Promise<RunTables> {
  const run = readRun(folder);
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    temp_directory: join(tmpdir(), `lmagent-${crypto.randomUUID()}`),
  });
  const connection = await instance.connect();
  if (sandboxed) {
    const tables = Object.keys(TABLES).map((name) => quoteText(join(run.folder, name)));
    await connection.run(
      `SET allowed_directories = [${
        tables.join(", ")
      }]; SET enable_external_access = false; SET lock_configuration = true`,
    );
  }
  return new RunTables(run, instance, connection, sandboxed);
}

function oneLine(message: string): string {
  return message.split(/\n+LINE \d/)[0].replace(/\s*\n\s*/g, " ");
}

/** Counts come as big integers, which JSON cannot hold. One too large for a number stays exact, as text. */
function plain(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (Array.isArray(value)) return value.map(plain);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}
