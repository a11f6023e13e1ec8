import { cannotRead, type Table } from "./read_table.ts";

/** Whether a cell is empty or holds what spreadsheets and databases write for nothing. */
export function isBlank(cell: string): boolean {
  return cell.length < 8 && /^(|[-–—?]+|n\/?a|nan|null|none|nil|<na>|\\N|#n\/a)$/i.test(cell);
}

/** What a yes-or-no cell says, or undefined if it says neither. */
export function parseFlag(cell: string): boolean | undefined {
  if (/^(1([.,]0+)?|true|t|yes|y)$/i.test(cell)) return true;
  if (/^(0([.,]0+)?|false|f|no|n)$/i.test(cell)) return false;
}

/** The items of a cell that holds a JSON list, or undefined for any other cell. */
export function jsonList(cell: string): unknown[] | undefined {
  if (!cell.startsWith("[")) return;
  try {
    return JSON.parse(cell);
  } catch {
    return; // Ordinary text may start with a bracket.
  }
}

/** An id as it is after a spreadsheet has taken it for a number, or someone has retyped it. */
export function looseKey(id: string): string {
  return id.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").replace(/^'/, "").replace(/^0*(\d+)(\.0+)?$/, "$1");
}

/** The error for one cell. It quotes the cell unless that could give away personal data. */
export function badCell<Field extends string>(
  table: Table<Field>,
  field: Field,
  index: number,
  problem: string,
  quotable = !table.wanted.personal,
): Error {
  const value = quotable ? JSON.stringify(table.columns[field]![index].slice(0, 60)) : "the value";
  return cannotRead(table, `${value} in row ${table.rows[index]}, column "${table.headers[field]}", ${problem}`);
}

/** Stops at an id such as 5.01235E+12: a spreadsheet has rounded it, and different ids would be taken for one. */
export function refuseRoundedIds<Field extends string>(table: Table<Field>, fields: Field[]): void {
  for (const field of fields) {
    const index = table.columns[field]?.findIndex((cell) => /^\d([.,]\d{1,5})?E\+[12]\d$/.test(cell)) ?? -1;
    if (index >= 0) {
      throw badCell(table, field, index, "is an id rounded by a spreadsheet; export the file again", true);
    }
  }
}

/** What a column should hold. */
export interface Expectation {
  /** For messages: "a date". */
  expected: string;
  /** Anything else counts as missing, whatever the settings. */
  lenient?: boolean;
}

/**
 * A column as numbers, NaN where it is blank or absent. Repeated cells are parsed once. `parse` gives NaN
 * for one that it cannot read, which stops the import unless the settings say otherwise.
 */
export function parseColumn<Field extends string>(
  table: Table<Field>,
  field: Field,
  { expected, lenient }: Expectation,
  parse: (cell: string, index: number) => number,
): Float64Array {
  const values = new Float64Array(table.rows.length).fill(NaN);
  let known = new Map<string, number>();
  table.columns[field]?.forEach((cell, index) => {
    if (isBlank(cell)) return;
    let value = known.get(cell);
    if (value === undefined) {
      value = parse(cell, index);
      // Times of day hardly repeat, except on the neighbouring lines of one order.
      if (known.size === 20_000) known = new Map();
      known.set(cell, value);
    }
    values[index] = value;
    if (!Number.isNaN(value)) return;
    if (!lenient && table.settings.unreadable === "stop") {
      throw badCell(table, field, index, `is not ${expected}; correct it, or set import.unreadable=blank`);
    }
    table.ledger.note("blanked", `${table.headers[field]} is not ${expected}`, table.rows[index]);
  });
  return values;
}
