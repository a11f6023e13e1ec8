import Papa from "papaparse";
import type { Batch, Row } from "./read_result.ts";

/** A cell as text. Lists are joined as the personas reader expects them. */
export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(cellText).join("; ");
  if (value instanceof Date) return value.toISOString();
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** A text that a spreadsheet would take for a formula gets a leading apostrophe. */
export function toCsv(columns: string[], rows: Row[]): string {
  const data = rows.map((row) =>
    columns.map((name) => typeof row[name] === "object" ? cellText(row[name]) : row[name])
  );
  return Papa.unparse([columns, ...data], { newline: "\n", escapeFormulae: /^[=+\-@\t\r]/ }) + "\n";
}

/** The text of `toCsv`, piece by piece. */
export async function* streamCsv(batches: AsyncIterable<Omit<Batch, "bytes">>): AsyncGenerator<string> {
  let headerLength = 0;
  for await (const { columns, rows } of batches) {
    yield toCsv(columns, rows).slice(headerLength);
    headerLength ||= toCsv(columns, []).length;
  }
}
