import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import PQueue from "p-queue";
import { InputError } from "../../world/errors.ts";
import { format1TableSql } from "../../workers/run/format_1/tables.ts";
import { type TableName, tablesOf } from "../../workers/store/layout.ts";
import { damagedOutput, mergedParts, partsOf, requireIntact } from "../../workers/store/parts.ts";
import { partsSql, quoteText } from "../../workers/store/parts_sql.ts";
import { readRun, type StoredRun } from "../../workers/store/run_folder.ts";
import { type Batch, batchesOf, type Row } from "./read_result.ts";
import { viewsOf } from "./views.ts";

export { quoteText, type Row };

type Parameters = Record<string, string | number>;

export interface Result {
  columns: string[];
  rows: Row[];
  /** Whether there were more rows than the limit. */
  cut: boolean;
}

export interface OpenOptions {
  /** For SQL that someone else wrote: one SELECT at a time, over this run's tables and no other file. */
  sandboxed?: boolean;
  /** The largest result that `query` and `table` will hold in memory. */
  resultMegabytes?: number;
  /** What DuckDB may hold before it uses the disk: by default most of the machine's memory. */
  workingMegabytes?: number;
}

/** About five million events, and what the JavaScript heap has room for. */
const RESULT_MEGABYTES = 1000;
const SANDBOXED_RESULT_MEGABYTES = 200;

/** SQL over a run as it was committed when this was opened. Opening and querying never change the run. */
export class RunTables implements Disposable {
  readonly #defined = new Set<string>();
  /** A connection has one result open at a time. */
  readonly #queries = new PQueue({ concurrency: 1 });
  readonly #definitions = new PQueue({ concurrency: 1 });
  /** How many merged parts the run had when the tables were defined. */
  #merges?: number;

  constructor(
    readonly run: StoredRun,
    private readonly instance: DuckDBInstance,
    readonly connection: DuckDBConnection,
    private readonly options: OpenOptions,
  ) {}

  /** The rows as plain values. Pass users' text in `parameters`, as `$name`. A fault in the SQL is an `InputError`. */
  async query<T = Row>(sql: string, parameters?: Parameters): Promise<T[]> {
    return (await this.table(sql, parameters)).rows as T[];
  }

  /** Like `query`, with the names of the columns, which an empty result has too. It stops reading after `limit` rows. */
  table(sql: string, parameters?: Parameters, limit = Infinity): Promise<Result> {
    const { sandboxed, resultMegabytes = sandboxed ? SANDBOXED_RESULT_MEGABYTES : RESULT_MEGABYTES } = this.options;
    return this.#queries.add(async () => {
      const result: Result = { columns: [], rows: [], cut: false };
      let bytes = 0;
      for await (const batch of this.#read(this.connection, sql, parameters)) {
        if ((bytes += batch.bytes) > resultMegabytes * 1e6) {
          throw new InputError(
            `The query's result is over ${resultMegabytes} MB: ask for less, or print it with \`query --csv\`.`,
          );
        }
        result.columns = batch.columns;
        result.cut = result.rows.push(...batch.rows) > limit;
        if (result.cut) return { ...result, rows: result.rows.slice(0, limit) };
      }
      return result;
    });
  }

  /** A result of any size, in batches that are read as they are asked for. Other queries may run in between. */
  async *stream(sql: string, parameters?: Parameters): AsyncGenerator<Batch> {
    const connection = await this.instance.connect();
    try {
      yield* this.#read(connection, sql, parameters);
    } finally {
      connection.closeSync();
    }
  }

  /** A long run merges its parts as it ends. A query that meets that starts again, if it has given no rows yet. */
  async *#read(connection: DuckDBConnection, sql: string, parameters?: Parameters): AsyncGenerator<Batch> {
    const merges = this.#merges ??= mergedParts(this.run).length;
    let begun = false;
    try {
      await this.#definitions.add(() => this.#defineNamesIn(sql, connection));
      for await (const batch of this.#select(connection, sql, parameters)) {
        begun = true;
        yield batch;
      }
    } catch (error) {
      this.#merges = mergedParts(this.run).length;
      if (this.#merges === merges) throw error;
      await this.#definitions.add(() => this.#defined.clear());
      if (begun) throw new InputError("The run ended, and merged its files, while they were being read: ask again.");
      yield* this.#read(connection, sql, parameters);
    }
  }

  async *#select(connection: DuckDBConnection, sql: string, parameters?: Parameters): AsyncGenerator<Batch> {
    try {
      if (!/[^\s;]/.test(sql)) throw new Error("it is empty; SHOW TABLES lists what there is");
      if (this.options.sandboxed) {
        const { StatementType } = await import("@duckdb/node-api");
        const statements = await connection.extractStatements(sql);
        if (statements.count !== 1 || (await statements.prepare(0)).statementType !== StatementType.SELECT) {
          throw new Error("expected one SELECT statement");
        }
      }
      const result = await connection.stream(sql, parameters);
      try {
        yield* batchesOf(result);
      } finally {
        result.closeSync();
      }
    } catch (error) {
      const { message } = error as Error;
      throw this.#damageIn(error as Error) ??
        new InputError(
          `Cannot run the query: ${
            /name (impressions|positions|recommendations\w*) does not exist/i.test(message)
              ? "it needs a run with shop.impressions: true"
              : oneLine(message)
          }`,
        );
    }
  }

  /** Refuses a run that was to be measured and deleted, and so has not stored who its agents are. */
  requireSociety(): void {
    if (!this.run.manifest.bare) return;
    throw new InputError(
      `"${this.run.folder}" was not meant to be kept, and has no personas or edges: \`resume\` writes them.`,
    );
  }

  /** A table is checked and defined only once a query names it, or asks what there is. */
  async #defineNamesIn(sql: string, connection: DuckDBConnection, within?: string): Promise<void> {
    const words = new Set(sql.toLowerCase().match(/\w+/g));
    const views = viewsOf(this.run.scenario);
    const names = [...tablesOf(this.run.scenario), ...Object.keys(views)];
    const wanted = names.filter((name) => words.has(name));
    if (words.has("edges")) this.requireSociety();
    const listing = wanted.length === 0 ||
      ["show", "information_schema", "duckdb_views"].some((word) => words.has(word));
    // A view may use only what comes before it.
    const usable = within ? names.slice(0, names.indexOf(within)) : names;
    for (const name of listing ? usable : usable.filter((name) => wanted.includes(name))) {
      if (this.#defined.has(name)) continue;
      if (name in views) await this.#defineNamesIn(views[name], connection, name);
      const select = views[name] ?? await this.#scan(name as TableName);
      await connection.run(`CREATE OR REPLACE VIEW ${name} AS ${select}`).catch((error) => {
        throw this.#damageIn(error) ?? error;
      });
      this.#defined.add(name);
    }
  }

  async #scan(table: TableName): Promise<string> {
    const { format, round } = this.run.manifest;
    const { merged, loose, firstLooseRound } = partsOf(this.run, table);
    const paths = [...merged, ...loose];
    await requireIntact(this.run, paths);
    if (format === 1) return format1TableSql(table, paths);
    // The run may have gone on, and been merged, since this was opened.
    return `FROM ${partsSql(paths)}${firstLooseRound > round + 1 ? ` WHERE round <= ${round}` : ""}`;
  }

  #damageIn({ message }: Error): InputError | undefined {
    const unreadable = /magic bytes|too small|TProtocolException|ZSTD|Failed to read Parquet/i.test(message);
    return unreadable ? damagedOutput(this.run, this.run.folder, oneLine(message)) : undefined;
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

/** Opens a run for queries, also while it runs. */
export async function openRun(folder: string, options: OpenOptions = {}): Promise<RunTables> {
  const run = readRun(folder);
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    temp_directory: join(tmpdir(), `lmagent-${crypto.randomUUID()}`),
    ...options.workingMegabytes && { memory_limit: `${options.workingMegabytes}MB` },
  });
  const connection = await instance.connect();
  if (options.sandboxed) {
    const tables = tablesOf(run.scenario).map((name) => quoteText(join(run.folder, name)));
    await connection.run(
      `SET allowed_directories = [${
        tables.join(", ")
      }]; SET enable_external_access = false; SET lock_configuration = true`,
    );
  }
  return new RunTables(run, instance, connection, options);
}

function oneLine(message: string): string {
  return message.split(/\n+(?:LINE \d|Possible solutions)/)[0].replace(/\s*\n\s*/g, " ");
}
