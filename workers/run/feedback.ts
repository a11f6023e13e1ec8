import { basename } from "node:path";
import { MERGED_PART } from "../store/layout.ts";
import { partsOf } from "../store/parts.ts";
import { partsSql } from "../store/parts_sql.ts";
import type { StoredRun } from "../store/run_folder.ts";

const ROWS_A_REQUEST = 50_000;

const ROW_JSON = `concat('{"round":', round, ',"agent_id":', agent_id, ',"page":', page, ',"position":', position,
  ',"product_id":', to_json(product_id), ',"channel":"', channel, '","viewed":', viewed, ',"bought":', bought, '}')`;

/** The rows of `impressions` of some rounds, in their order, as JSON objects between commas: a request's worth at a time. */
export async function* feedbackOf(run: StoredRun, firstRound: number, lastRound: number): AsyncGenerator<string> {
  if (lastRound < firstRound) return;
  const { merged, loose } = partsOf(run, "impressions");
  const lastRoundIn = (part: string): number =>
    Number(MERGED_PART.exec(basename(part))?.[1] ?? /\d+/.exec(basename(part))![0]);
  const parts = [...merged, ...loose].filter((part) => lastRoundIn(part) >= firstRound);
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false", threads: "1" });
  const connection = await instance.connect();
  try {
    let [texts, rows] = [[] as string[], 0];
    for (const part of parts) {
      const reader = await connection.runAndReadAll(
        `SELECT string_agg(${ROW_JSON}, ','), count(*)::INT FROM ${partsSql([part], "file_row_number = true")}
         WHERE round >= ${firstRound} GROUP BY file_row_number // ${ROWS_A_REQUEST} ORDER BY min(file_row_number)`,
      );
      for (const [text, count] of reader.getRowsJS() as [string, number][]) {
        if (rows + count > ROWS_A_REQUEST) {
          yield texts.join();
          [texts, rows] = [[], 0];
        }
        texts.push(text);
        rows += count;
      }
    }
    if (rows > 0) yield texts.join();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
