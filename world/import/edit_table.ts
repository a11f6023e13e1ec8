import { cannotRead, type Table } from "./read_table.ts";

/** A table whose dates may have been read: by row, days since 1970. */
export type Dated<Field extends string> = Table<Field> & { day?: Float64Array };

/** Keeps these rows, in this order. One that is named twice is copied. */
export function takeRows<Field extends string>(table: Dated<Field>, rows: number[]): void {
  const { columns, rows: numbers, day } = table;
  for (const [field, cells] of Object.entries(columns) as [Field, string[]][]) {
    columns[field] = rows.map((row) => cells[row]);
  }
  table.rows = rows.map((row) => numbers[row]);
  if (day) table.day = new Float64Array(rows.map((row) => day[row]));
}

/** Takes out each row for which there is a reason, and notes it in the ledger. */
export function dropRows<Field extends string>(
  table: Dated<Field>,
  reasonOf: (row: number) => string | false | undefined,
  fate: "skipped" | "folded" = "skipped",
): void {
  const kept: number[] = [];
  table.rows.forEach((number, row) => {
    const reason = reasonOf(row);
    if (reason) table.ledger.note(fate, reason, number);
    else kept.push(row);
  });
  if (kept.length < table.rows.length) takeRows(table, kept);
}

/** Gives a column to the field that its values show it to hold, or with none, leaves it unused. */
export function moveColumn<Field extends string>(table: Table<Field>, from: Field, to?: Field): void {
  const { columns, headers } = table;
  if (!columns[from]) return;
  if (to) [columns[to], headers[to]] = [columns[from], headers[from]];
  else table.unused.push(headers[from]!);
  delete columns[from];
  delete headers[from];
}

/** Stops if a field is still missing that some unused column might hold. */
export function refuseDoubts<Field extends string>(table: Table<Field>): void {
  for (const [field, headers] of table.doubts) {
    if (table.columns[field]) continue;
    const names = headers.slice(0, 8).map((header) => JSON.stringify(header.slice(0, 40))).join(" or ");
    throw cannotRead(
      table,
      `its header has no ${field} column, but ${names} may hold it; ` +
        `name the column with import.columns.${field}=NAME, or set import.columns.${field}=none`,
    );
  }
}

/** `read`, called once for each distinct cell. */
export function remembering<Value>(read: (cell: string) => Value): (cell?: string) => Value {
  const known = new Map<string, Value>();
  return (cell = "") => known.getOrInsertComputed(cell, read);
}
