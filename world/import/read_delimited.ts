import Papa from "papaparse";
import type { InputError } from "../errors.ts";
import { matchHeaders, type Wanted } from "./layout.ts";
import type { RowSource } from "./read_table.ts";

const FORMATS = { ",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars", " ": "text with spaces" };
type Delimiter = keyof typeof FORMATS;

/** How far down a header is looked for. */
const HEAD_ROWS = 30;
const HEAD_CHARACTERS = 65_536;

/** Opens delimited text, finding its separator and its header below any title. */
export function readDelimited<Field extends string>(
  text: string,
  wanted: Wanted<Field>,
  refuse: (problem: string) => InputError,
): RowSource {
  if (!text.trim()) throw refuse("the file is empty");
  if (/^\s*<[?!a-z][^,;\t\n]*[\s>]/i.test(text.slice(0, 200))) {
    throw refuse("it is XML or HTML, which is not read; export it as CSV, TSV or .xlsx");
  }
  if (/^[^\n]*\0/.test(text.slice(0, 200))) throw refuse("it is not a table of text; export it as CSV, TSV or .xlsx");
  const { delimiter, headers, headerRow } = findHeader(text.slice(0, HEAD_CHARACTERS), wanted);
  if (delimiter === " ") text = text.replace(/^ +/gm, "").replace(/ +/g, " ");
  // In a file typed as `a, "b, c"`, the quote still opens a cell.
  else if (headers.slice(1).every((header) => header.startsWith(" "))) {
    const quotedCell = new RegExp(`(^|[${delimiter}]) *("[^"]*(?:""[^"]*)*")`, "gm");
    text = text.replace(quotedCell, "$1$2");
  }
  const names = headers.map((header) => header.trim());
  const rowsAreLines = delimiter === "\t" && quotesStayInCells(text, names.length);
  return {
    format: FORMATS[delimiter],
    headers: names,
    typed: false,
    lines: countLines(text),
    scan(positions, ledger, take, mostRows) {
      let row = 0;
      const step = ({ data: cells, errors }: { data: string[]; errors: unknown[] }, parser: { abort(): void }) => {
        if (++row - headerRow === mostRows) parser.abort();
        if (errors.length) {
          throw refuse(`row ${row} has a quote (") that does not close its cell; write one inside a cell as ""`);
        }
        if (row <= headerRow) return;
        if (rowsAreLines) cells = cells.map(unquote);
        const reason = row === headerRow + 1 && isUnits(cells) ? "row of units" : whyNoData(cells, names, !headerRow);
        if (reason) return ledger.note("skipped", reason, row);
        if (cells.length > names.length && cells.slice(names.length).some((cell) => cell.trim()) && headerRow) {
          throw refuse(
            `row ${row} has ${cells.length} cells but the header has ${names.length}; ` +
              `put quotes round a cell that holds ${JSON.stringify(delimiter)}`,
          );
        }
        take(positions.map((at) => cells[at]?.trim() ?? ""), row);
      };
      // Fast mode splits the whole text into lines first, which costs more time and memory than it saves.
      Papa.parse(text.trimEnd(), {
        delimiter,
        newline: "\n",
        fastMode: false,
        quoteChar: rowsAreLines ? "\0" : '"',
        step,
      });
    },
  };
}

/** The header is the first row with the most known names, under whichever separator gives the most. */
function findHeader<Field extends string>(head: string, wanted: Wanted<Field>) {
  const delimiters = (Object.keys(FORMATS) as Delimiter[]).filter((mark) => mark !== " " || wanted.headless);
  let best = { delimiter: "," as Delimiter, headers: [] as string[], headerRow: 0, known: 0, width: 0 };
  for (const delimiter of delimiters) {
    const rows: string[][] = Papa.parse(head, { delimiter, newline: "\n", preview: HEAD_ROWS }).data;
    for (const [at, headers] of rows.entries()) {
      if (wanted.headless && isComment(headers)) continue;
      const known = matchHeaders(headers, wanted).positions.size;
      // Of rows with no known name, only the first of each reading competes, since wider ones below it are data.
      const width = headers.filter((header) => header.trim()).length;
      const wider = !best.known && width > best.width && (best.delimiter !== delimiter || best.width < 2);
      const enough = known >= (wanted.headless ? 2 : 1);
      if (enough ? known > best.known : wider && (delimiter !== " " || best.width < 2)) {
        best = { delimiter, headers, headerRow: at + 1, known: enough ? known : 0, width };
      }
    }
  }
  if (best.known || !wanted.headless) return best;
  return { ...best, headers: wanted.headless as string[], headerRow: 0 };
}

/**
 * Many programs write TSV with no quoting, so a quote may be an inch mark. That is so if each line with a quote is a
 * whole row: a quoted tab or line break would make its line longer or shorter.
 */
function quotesStayInCells(text: string, width: number): boolean {
  for (let at = text.indexOf('"'); at >= 0;) {
    const end = (text.indexOf("\n", at) + 1) || text.length;
    if (text.slice(text.lastIndexOf("\n", at) + 1, end).split("\t").length !== width) return false;
    at = text.indexOf('"', end);
  }
  return true;
}

/** Takes off quotes only where they enclose the whole cell as CSV would. */
function unquote(cell: string): string {
  const text = cell.trim();
  const inner = text.slice(1, -1);
  const quoted = text.length > 1 && text[0] === '"' && text.endsWith('"') && !inner.replaceAll('""', "").includes('"');
  return quoted ? inner.replaceAll('""', '"').trim() : text;
}

function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

/** Whether a cell holds a spreadsheet's error, such as #REF!. */
export function isFailedFormula(cell: string): boolean {
  return /^#([A-Z/0]+[!?]|N\/A)$/.test(cell);
}

function isComment(cells: string[]): boolean {
  return /^([#%]|sep=|```)/.test(cells[0]) && !isFailedFormula(cells[0]);
}

function isUnits(cells: string[]): boolean {
  const filled = cells.map((cell) => cell.trim()).filter(Boolean);
  return filled.length > 0 &&
    filled.every((cell) => /^[([]?([-%\p{Sc}]|USD|EUR|GBP|pcs|units|years)[)\]]?$/u.test(cell));
}

function whyNoData(cells: string[], headers: string[], allowsComments: boolean): string | undefined {
  const first = cells.findIndex((cell) => cell.trim());
  if (first < 0) return "empty row";
  if (allowsComments ? isComment(cells) : cells.length === 1 && cells[0].startsWith("```")) return "comment";
  const label = cells[first].trim();
  if (label === headers[first] && cells.every((cell, at) => cell.trim() === (headers[at] ?? ""))) {
    return "repeated header";
  }
  if (/^(grand |sub)?totals?:?$/i.test(label) && !cells.slice(first + 1).some((cell) => /\p{L}{4}/u.test(cell))) {
    return "row of totals";
  }
}
