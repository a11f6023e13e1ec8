import type { Batch, Row } from "./read_result.ts";

/** A cell as text. Lists are joined as the personas reader expects them. */
export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(cellText).join("; ");
  if (value instanceof Date) return value.toISOString();
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

const FORMULA = /^[=+\-@\t\r]/;
const NEEDS_QUOTES = /[",\r\n\ufeff]|^[ =+\-@\t]| $/;

/** A text that a spreadsheet would take for a formula gets a leading apostrophe. */
export function toCsv(columns: string[], rows: Row[]): string {
  return `${columns.map(csvCell).join()}\n${csvLines(columns, rows)}`;
}

/** The text of `toCsv`, piece by piece. */
export async function* streamCsv(batches: AsyncIterable<Omit<Batch, "bytes">>): AsyncGenerator<string> {
  let isFirst = true;
  for await (const { columns, rows } of batches) {
    yield (isFirst ? toCsv : csvLines)(columns, rows);
    isFirst = false;
  }
}

/** As papaparse writes them, in a fraction of its time. */
function csvLines(columns: string[], rows: Row[]): string {
  let text = "";
  for (const row of rows) text += `${columns.map((name) => csvCell(row[name])).join()}\n`;
  return text;
}

function csvCell(value: unknown): string {
  if (typeof value !== "string" && typeof value !== "object") return cellText(value);
  const text = typeof value === "string" ? value : cellText(value);
  return NEEDS_QUOTES.test(text) ? `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"` : text;
}
