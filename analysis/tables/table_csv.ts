import { quoteText, type RunTables } from "./open_run.ts";

const EVENTS_A_PIECE = 2_000_000;
/** The tables that grow with the agents and with the rounds, and are stored in the order of the rounds. */
const LONG_TABLES = ["events", "purchases", "impressions"];

/**
 * Writers of the pieces of a table as CSV, with the cells that `toCsv` gives. DuckDB writes them ten times as fast, and
 * off the thread that answers requests. A long table comes some rounds at a time, so that no piece fills a disk.
 * @param name One of `TABLE_NAMES`.
 */
export async function csvPieces(
  tables: RunTables,
  name: string,
  eventsAPiece = EVENTS_A_PIECE,
): Promise<((path: string) => Promise<unknown>)[]> {
  const columns = await tables.query<{ column_name: string; column_type: string }>(`DESCRIBE ${name}`);
  const cells = columns.map(({ column_name, column_type }) =>
    `${cellSql(`"${column_name}"`, column_type)} AS "${column_name}"`
  );
  const { round, events } = tables.run.manifest;
  const step = Math.ceil((round + 1) * eventsAPiece / (events + 1));
  const filters = LONG_TABLES.includes(name)
    ? Array.from(
      { length: Math.ceil((round + 1) / step) },
      (_, at) => `round >= ${at * step} AND round < ${(at + 1) * step}`,
    )
    : ["true"];
  return filters.map((filter, at) => (path) =>
    tables.query(
      `COPY (SELECT ${cells} FROM (FROM ${name} WHERE ${filter})) TO ${quoteText(path)} (FORMAT csv, HEADER ${
        at === 0
      })`,
    )
  );
}

function cellSql(column: string, type: string): string {
  if (/^(DOUBLE|FLOAT|DECIMAL)/.test(type)) return `regexp_replace(${column}::DOUBLE::VARCHAR, '\\.0$', '')`;
  if (type.endsWith("[]")) return textSql(`array_to_string(${column}, '; ')`);
  return type === "VARCHAR" ? textSql(column) : column;
}

/** A text that a spreadsheet would take for a formula gets a leading apostrophe. */
function textSql(text: string): string {
  return `CASE WHEN ${text}[1] IN ('=', '+', '-', '@', '\t', '\r') THEN '''' || ${text} ELSE nullif(${text}, '') END`;
}
