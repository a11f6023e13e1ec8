import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { damaged } from "../../store/files.ts";
import { partPaths, type TableName } from "../../store/layout.ts";
import { partsSql } from "../../store/parts_sql.ts";
import type { StoredRun } from "../../store/run_folder.ts";

/**
 * The tables that have gained columns since format 1, as what to select from their parts. Only the columns of format 1
 * are read, since an upgrade that was cut short leaves parts of both kinds.
 */
const COLUMNS: Partial<Record<TableName, string>> = {
  agents: `agent_id, name, gender, age, occupation, traits, interests, budget, superstar, NULL::VARCHAR AS cohort,
    browse, search, criticise, chat, post, history, NULL::VARCHAR AS segment`,
  purchases: `round, agent_id, product_id, price, channel, source_id, mind,
    (row_number() OVER (ORDER BY round, agent_id, file_row_number))::INT AS order_id,
    NULL::DATE AS date, 1 AS quantity, price AS amount`,
};

/** SQL that shows a table of format 1 with today's columns. */
export function format1TableSql(table: TableName, paths: string[]): string {
  if (!COLUMNS[table]) return `FROM ${partsSql(paths)}`;
  return `SELECT ${COLUMNS[table]} FROM ${partsSql(paths, "union_by_name = true", "file_row_number = true")}`;
}

/** Reads a run's parts one round at a time, so that a long run need not fit in memory. */
export class PartReader implements Disposable {
  private constructor(
    private readonly run: StoredRun,
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  static async open(run: StoredRun): Promise<PartReader> {
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
    return new PartReader(run, instance, await instance.connect());
  }

  /** In the order in which they are stored. */
  async rows<Row>(table: TableName, round: number, columns: string, where = "true"): Promise<Row[]> {
    const paths = partPaths(this.run.folder, table, this.run.scenario.agents, round, round);
    const sql = `SELECT ${columns} FROM ${partsSql(paths, "union_by_name = true")} WHERE ${where}`;
    const reader = await this.connection.runAndReadAll(sql).catch((error: Error) => {
      throw damaged(this.run.folder, error.message.split("\n")[0]);
    });
    return reader.getRowObjectsJS() as Row[];
  }

  [Symbol.dispose](): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }
}
