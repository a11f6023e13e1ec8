import { TABLES, tablesOf } from "../../workers/store/layout.ts";
import { InputError } from "../../world/errors.ts";
import { quoteText, type RunTables } from "./open_run.ts";
import { viewsOf } from "./views.ts";

export const TABLE_NAMES: string[] = [...Object.keys(TABLES), ...Object.keys(viewsOf({ shop: { impressions: true } }))];

/** A browser gives DuckDB at most 4 GB, and holds the file besides. */
export const MAX_NOTEBOOK_ROWS = 20_000_000;
/** An agent's row, with its edges and memories. */
const ROWS_PER_AGENT = 25;

/** @param name One of `TABLE_NAMES`. */
export async function writeParquet(tables: RunTables, name: string, path: string): Promise<void> {
  await tables.query(`COPY (FROM ${name}) TO ${quoteText(path)} (FORMAT parquet, COMPRESSION zstd)`);
}

/** The run's tables as one DuckDB file, in the format that duckdb-wasm reads. It has no Parquet reader built in. */
export async function writeNotebookDatabase(tables: RunTables, path: string): Promise<void> {
  const { manifest, scenario } = tables.run;
  const rows = manifest.events * (scenario.shop.impressions ? 2 : 1) + ROWS_PER_AGENT * scenario.agents;
  if (rows > MAX_NOTEBOOK_ROWS) {
    throw new InputError(
      `This run is too large for the browser: about ${Math.round(rows / 1e6)} million rows, and the limit is ` +
        `${MAX_NOTEBOOK_ROWS / 1e6} million. The query command and the library run the same SQL at any size.`,
    );
  }
  await tables.connection.run(`ATTACH ${quoteText(path)} AS notebook (STORAGE_VERSION 'v1.4.0')`);
  for (const name of tablesOf(scenario)) await tables.query(`CREATE TABLE notebook.${name} AS FROM ${name}`);
  await tables.connection.run("DETACH notebook");
}
