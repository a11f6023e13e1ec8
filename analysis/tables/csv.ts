import Papa from "papaparse";
import type { Row } from "./open_run.ts";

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
