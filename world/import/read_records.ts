import { resolve } from "node:path";
import { InputError } from "../errors.ts";
import type { RowSource } from "./read_table.ts";

/** Opens Parquet, JSON Lines or a JSON array through DuckDB, which then reads only the columns that are wanted. */
export async function readRecords(
  paths: string[],
  format: "Parquet" | "JSON",
  gzipped: boolean,
  refuse: (problem: string) => InputError,
): Promise<RowSource> {
  const { DuckDBInstance, quotedIdentifier, quotedString } = await import("@duckdb/node-api");
  // DuckDB takes a path as a pattern, and a relative one possibly as a URL.
  const files = paths.map((path) => quotedString(resolve(path).replace(/[*?[]/g, "[$&]"))).join(", ");
  const from = format === "Parquet"
    ? `read_parquet([${files}], hive_partitioning = false)`
    : `read_json([${files}], compression = '${gzipped ? "gzip" : "uncompressed"}', hive_partitioning = false,
        records = true, maximum_depth = 1, sample_size = -1, map_inference_threshold = -1,
        field_appearance_threshold = 0)`;

  async function query(sql: string, take: (row: unknown[]) => void): Promise<void> {
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      temp_directory: "",
    });
    const connection = await instance.connect();
    try {
      await connection.run("SET TimeZone = 'UTC'");
      for await (const chunk of await connection.run(sql)) chunk.getRows().forEach(take);
    } catch (error) {
      if (error instanceof InputError) throw error;
      // DuckDB's own message can quote a record, and so personal data.
      const line = /in (?:line|record\/value) (\d+)/.exec((error as Error).message)?.[1];
      const wanted = format === "JSON" ? "UTF-8 JSON with one object a line, or one array of objects" : "Parquet";
      throw refuse(`it is damaged${line ? ` near record ${line}` : ""} or is not ${wanted}`);
    } finally {
      connection.closeSync();
      instance.closeSync();
    }
  }

  const headers: string[] = [];
  const types: string[] = [];
  await query(`DESCRIBE FROM ${from}`, ([name, type]) => {
    headers.push(name as string);
    types.push(type as string);
  });
  let lines = 0;
  await query(`SELECT count(*) FROM ${from}`, ([count]) => lines = Number(count));
  const asText = (at: number) => {
    const name = quotedIdentifier(headers[at]);
    return /^(JSON|STRUCT|MAP)|\]$/.test(types[at]) ? `(to_json(${name}) ->> '$')` : `${name}::VARCHAR`;
  };
  return {
    format: format + (gzipped ? ", gzipped" : ""),
    headers,
    typed: true,
    lines,
    scan(positions, _ledger, take, mostRows) {
      let row = 0;
      const limit = mostRows ? `LIMIT ${mostRows}` : "";
      // Each string that crosses from DuckDB has a cost, so a row crosses as one.
      return query(
        `SELECT to_json([${positions.map(asText).join(", ")}])::VARCHAR FROM ${from} ${limit}`,
        ([cells]) => take(JSON.parse(cells as string).map((cell: string | null) => cell?.trim() ?? ""), ++row),
      );
    },
  };
}
