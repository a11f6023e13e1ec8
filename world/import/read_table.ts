import { open, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { followClues, isData } from "./follow_clues.ts";
import { type Layout, matchHeaders, NO_COLUMN, type Wanted } from "./layout.ts";
import { Ledger } from "./ledger.ts";
import { readDelimited } from "./read_delimited.ts";
import { readRecords } from "./read_records.ts";
import { MAX_TEXT_BYTES, readText, requireUnpacksWithin, TOO_MUCH_TEXT } from "./read_text.ts";
import { readWorkbook } from "./read_workbook.ts";
import { type ImportSettings, importSettings } from "./settings.ts";

/** With these limits, a table fits the runtime's default heap. */
const MAX_LINES = 10_000_000;
const MAX_CELLS = 35_000_000;
const MAX_FILE_BYTES = 8e9;
/** Real JSON shrinks some 5 to 20 times. A limit on that refuses a small file of gigabytes without unpacking them. */
const MAX_SHRINKAGE = 50;

/** A file's headers, with a way to go through its rows. */
export interface RowSource {
  format: string;
  headers: string[];
  /** Whether numbers were stored as numbers, so that a point is a decimal point. */
  typed: boolean;
  /** The file's length in lines or records, so that one past the limit is refused before it is read. */
  lines: number;
  /** A choice made in opening the file that the user should know of. */
  note?: string;
  /** Gives the trimmed cells at `positions` of each row. Rows that hold no data go to the ledger instead. */
  scan(
    positions: number[],
    ledger: Ledger,
    take: (cells: string[], row: number) => void,
    mostRows?: number,
  ): void | Promise<void>;
}

/** The wanted columns of a user's table, as trimmed text. A list or object is JSON text; a missing value is "". */
export interface Table<Field extends string> {
  path: string;
  format: string;
  typed: boolean;
  layout: Layout<Field>;
  wanted: Wanted<Field>;
  settings: ImportSettings;
  /** Only fields that the file has. */
  columns: Partial<Record<Field, string[]>>;
  /** By field, its header as the file spells it. */
  headers: Partial<Record<Field, string>>;
  /** Headers that no field took. */
  unused: string[];
  /** For a field that no header names and no one column plainly holds, the columns that might. */
  doubts: Map<Field, string[]>;
  /** The number of each row, as a spreadsheet shows it. */
  rows: number[];
  /** Rows below the header, with the empty ones and others that are already in the ledger. */
  rowsRead: number;
  ledger: Ledger;
}

/**
 * Reads the wanted columns from CSV, TSV, JSON, JSON Lines (each gzipped or not), .xlsx or Parquet (a file or a
 * folder of parts).
 *
 * ```ts ignore
 * const layouts = [{ columns: { case: "caseid case", product: "productid sku" } }];
 * const table = await readTable("cases.csv", { what: "cases", layouts });
 * const cases = requireColumn(table, "case");
 * ```
 */
export async function readTable<Field extends string>(
  path: string,
  wanted: Wanted<Field>,
  settings: ImportSettings = importSettings.parse({}),
): Promise<Table<Field>> {
  const refuse = (problem: string) => cannotRead({ path, wanted }, problem);
  const source = await openSource(path, wanted, settings, refuse);
  // Orders with no header, given as another kind of file, would have a customer's record quoted as column names.
  if (!wanted.personal && !wanted.headless && source.headers.some((header) => /\w@[\w-]+\.\w/.test(header))) {
    throw refuse("its first row holds an email address, so it is no header; add a row of column names");
  }
  const { layout, positions } = matchHeaders(source.headers, wanted);
  const ledger = new Ledger();
  if (source.note) ledger.remark(source.note);
  const isForeign = wanted.foreign && positions.has(wanted.foreign);
  const doubts = isForeign ? new Map() : await followClues(source, layout.clues ?? [], wanted, positions, ledger);
  if (wanted.unknownAdvice && !positions.size && !doubts.size) {
    throw refuse(`no column has a name that is known; ${wanted.unknownAdvice}`);
  }
  const fields = [...positions.keys()];
  const taken = [...positions.values()];
  const cells: string[][] = fields.map(() => []);
  // In a file with no header, a status such as "paid" can make someone's record look like one.
  const mayBeRecord = wanted.personal && (fields.length < 2 || source.headers.some(isData));
  const table: Table<Field> = {
    path,
    format: source.format,
    typed: source.typed,
    layout,
    wanted,
    settings,
    columns: Object.fromEntries(fields.map((field, at) => [field, cells[at]])) as Table<Field>["columns"],
    headers: Object.fromEntries(
      fields.map((field, at) => [field, source.headers[taken[at]].trim()]),
    ) as Table<Field>["headers"],
    unused: mayBeRecord ? [] : source.headers.filter((name, at) => name && !taken.includes(at)),
    doubts,
    rows: [],
    rowsRead: 0,
    ledger,
  };
  if (isForeign) return table;
  const mostLines = Math.min(MAX_LINES, Math.floor(MAX_CELLS / fields.length));
  if (source.lines > mostLines) {
    throw refuse(
      `it has over ${mostLines.toLocaleString("en-US")} lines, the limit for its columns; give a part of it`,
    );
  }
  let characters = 0;
  await source.scan(taken, table.ledger, (values, row) => {
    table.rows.push(row);
    for (let at = 0; at < values.length; at++) {
      cells[at].push(values[at]);
      characters += values[at].length;
    }
    if (characters > MAX_TEXT_BYTES) throw refuse(TOO_MUCH_TEXT);
  });
  table.rowsRead = table.ledger.skipped.reduce((sum, { count }) => sum + count, table.rows.length);
  if (!table.rows.length) throw refuse("it has no rows below its header");
  return table;
}

/** A field's cells, or an error that says which column was looked for. */
export function requireColumn<Field extends string>(table: Table<Field>, field: Field, advice?: string): string[] {
  const column = table.columns[field];
  if (column) return column;
  const others = table.unused.slice(0, 12).map((name) => JSON.stringify(name.slice(0, 40))).join(", ");
  throw cannotRead(
    table,
    `its header has no ${field} column${others && ` (columns not used: ${others})`}; ${
      advice ?? `name one ${table.wanted.layouts.at(-1)!.columns[field]?.split(" ")[0]}`
    }`,
  );
}

/** Stops if the user has named a column that none of these tables has. */
export function requireMapped<Field extends string>(tables: Table<Field>[]): void {
  for (const [field, header] of Object.entries(tables[0].wanted.mapping!) as [Field, string | undefined][]) {
    if (header === undefined || header === NO_COLUMN || tables.some(({ columns }) => columns[field])) continue;
    requireColumn(tables[0], field, `import.columns asks for ${JSON.stringify(header)}`);
  }
}

/** The error for a file that cannot be used. */
export function cannotRead({ path, wanted }: { path: string; wanted: { what: string } }, problem: string): InputError {
  return new InputError(`Cannot read ${wanted.what} from ${JSON.stringify(path)}: ${problem}`);
}

async function openSource<Field extends string>(
  path: string,
  wanted: Wanted<Field>,
  settings: ImportSettings,
  refuse: (problem: string) => InputError,
): Promise<RowSource> {
  // A run, like many tools, keeps a table as a folder of parts.
  const parts = (await readdir(path).catch(() => [])).filter((name) => name.endsWith(".parquet")).sort();
  if (parts.length) return await readRecords(parts.map((name) => join(path, name)), "Parquet", false, refuse);
  const start = (await firstBytes(path, refuse)).toString("latin1");
  if (start.startsWith("PAR1")) return await readRecords([path], "Parquet", false, refuse);
  if (start === "PK\x03\x04") return await readWorkbook(path, wanted, refuse);
  if (start === "\xd0\xcf\x11\xe0") throw refuse("it is an .xls or a locked workbook; save it as .xlsx or CSV");
  const gzipped = start.startsWith("\x1f\x8b");
  if (/\.(json|jsonl|ndjson)(\.gz)?$/i.test(path) || /^\[?\{"/.test(start)) {
    if (gzipped) {
      const mostBytes = Math.max(MAX_TEXT_BYTES, MAX_SHRINKAGE * (await stat(path)).size);
      await requireUnpacksWithin(Math.min(mostBytes, MAX_FILE_BYTES), path, refuse);
    }
    return await readRecords([path], "JSON", gzipped, refuse);
  }
  const { text, encoding } = await readText(path, gzipped, settings.encoding, refuse);
  const source = readDelimited(text, wanted, refuse);
  // Any bytes are valid in Windows-1252, so text in another alphabet would be garbled without a word.
  const note = settings.encoding === "auto" && !encoding.startsWith("utf")
    ? `read the text as ${encoding} (import.encoding names another)`
    : undefined;
  return { ...source, format: source.format + (gzipped ? ", gzipped" : ""), note };
}

/** The bytes that tell formats apart. Fails if the file is absent, empty or too large. */
export async function firstBytes(path: string, refuse: (problem: string) => InputError) {
  try {
    await using file = await open(path);
    const { size } = await file.stat();
    if (size > MAX_FILE_BYTES) throw refuse(`it is over ${MAX_FILE_BYTES / 1e9} GB, the limit; give a part of it`);
    const { buffer, bytesRead } = await file.read({ length: 4, position: 0 });
    if (!bytesRead) throw refuse("the file is empty");
    return buffer.subarray(0, bytesRead);
  } catch (error) {
    const problems: Record<string, string> = {
      ENOENT: "there is no such file",
      ENOTDIR: "there is no such file",
      EISDIR: "it is a folder; name a file in it",
      EACCES: "permission to read it is denied",
      ESPIPE: "it is a pipe; save it as a file first",
    };
    const problem = problems[(error as { code: string }).code];
    throw problem ? refuse(problem) : error;
  }
}
