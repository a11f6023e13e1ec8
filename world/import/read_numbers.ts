import { badCell, type Expectation, parseColumn } from "./cells.ts";
import type { Table } from "./read_table.ts";

type Mark = "point" | "comma";

const CURRENCY = String.raw`(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|kr\.?|zł|Kč|Ft|lei|Fr\.|Rs\.?|Rp|R|円|元|원|руб\.?)`;
const AMOUNT = new RegExp(
  String.raw`^([-+(]?) ?${CURRENCY}? ?(-?)([\d.,' ]*\d(?:[eE][-+]?\d+)?)(?:[.,]-|\.)? ?` +
    String.raw`(?:${CURRENCY}|pcs\.?|units?)? ?([-)]?)$`,
  "u",
);
const SPELLINGS = {
  point: /^(\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})(\.\d+)?(e[-+]?\d+)?$/i,
  comma: /^(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?(e[-+]?\d+)?$/i,
};

/** The greatest price, so that it fits a 32-bit count of cents. */
const MAX_AMOUNT = 20_000_000;

/** A cell's value with a decimal point and with a decimal comma; NaN where it cannot be read that way. */
function readings(cell: string): Record<Mark, number> {
  const parts = cell.length < 50 && AMOUNT.exec(cell.normalize("NFKC").replace("−", "-").replaceAll("’", "'"));
  if (!parts || (parts[1] === "(") !== (parts[4] === ")")) return { point: NaN, comma: NaN };
  const [, before, inside, spaced, after] = parts;
  const digits = spaced.trim();
  const sign = before === "-" || inside || after ? -1 : 1;
  return {
    point: SPELLINGS.point.test(digits) ? sign * Number(digits.replace(/[,' ]/g, "")) : NaN,
    comma: SPELLINGS.comma.test(digits) ? sign * Number(digits.replace(/[.' ]/g, "").replace(",", ".")) : NaN,
  };
}

/** Whether a cell is a number, with or without a currency. */
export function isAmount(cell: string): boolean {
  const { point, comma } = readings(cell);
  return !Number.isNaN(point) || !Number.isNaN(comma);
}

const CURRENCY_IN_CELL = new RegExp(CURRENCY, "u");

/** The sign or code that an amount is written with, or "". */
export function currencyIn(cell: string): string {
  return /[^\d.,-]/.test(cell) && isAmount(cell) && CURRENCY_IN_CELL.exec(cell.normalize("NFKC"))?.[0] || "";
}

/** The decimal mark of these columns, if some of their cells show one and none shows the other. */
function markOf(columns: (string[] | undefined)[]): Mark | undefined {
  const marks = new Set<Mark>();
  for (const cell of columns.flatMap((column) => [...new Set(column)])) {
    const { point, comma } = readings(cell);
    if (Number.isNaN(point) !== Number.isNaN(comma)) marks.add(Number.isNaN(comma) ? "point" : "comma");
  }
  return marks.size === 1 ? [...marks][0] : undefined;
}

/** What a column of numbers may hold. */
export interface Range extends Expectation {
  least: number;
  most: number;
}

export const PRICE: Range = { expected: `an amount from 0 to ${MAX_AMOUNT}`, least: 0, most: MAX_AMOUNT };
export const SIGNED_AMOUNT: Range = { expected: `an amount up to ${MAX_AMOUNT}`, least: -MAX_AMOUNT, most: MAX_AMOUNT };
export const UNITS: Range = { expected: "a number of units", least: -1e9, most: 1e9 };

/**
 * Columns of numbers as people write them, NaN where blank or absent. A number such as 1.234 follows the others in
 * its column, or else in these columns; if nothing settles it, the import stops.
 */
export function readNumbers<Field extends string, Chosen extends Field>(
  table: Table<Field>,
  ranges: Record<Chosen, Range>,
): Record<Chosen, Float64Array> {
  const fields = Object.keys(ranges) as Chosen[];
  const read = (field: Chosen) => {
    const { least, most } = ranges[field];
    const { decimalMark } = table.settings;
    let mark: Mark | undefined;
    const valueOf = (cell: string, index: number) => {
      const both = readings(cell);
      if (table.typed && Number.isFinite(Number(cell))) return both.point;
      if (decimalMark !== "auto") return both[decimalMark];
      if (Number.isNaN(both.point)) return both.comma;
      if (Number.isNaN(both.comma) || both.point === both.comma) return both.point;
      mark ??= markOf([table.columns[field]]) ?? markOf(fields.map((other) => table.columns[other]));
      if (mark) return both[mark];
      const advice = "set import.decimalMark=point or import.decimalMark=comma";
      throw badCell(table, field, index, `could be ${both.point} or ${both.comma}; ${advice}`, true);
    };
    const inCents = /(cents|pence)\)?$/i.test(table.headers[field] ?? "");
    let currency: string | undefined;
    return parseColumn(table, field, ranges[field], (cell, index) => {
      const value = valueOf(cell, index) / (inCents ? 100 : 1);
      const sign = Number.isNaN(value) ? undefined : /\p{Sc}/u.exec(cell.normalize("NFKC"))?.[0];
      if (sign && sign !== (currency ??= sign)) {
        throw badCell(table, field, index, `is in ${sign} but earlier rows are in ${currency}; use one currency`, true);
      }
      return value >= least && value <= most ? value : NaN;
    });
  };
  return Object.fromEntries(fields.map((field) => [field, read(field)])) as Record<Chosen, Float64Array>;
}

/** An amount in whole cents. The nudge keeps 1.005, which binary stores just short, from rounding down. */
export function toCents(amount: number): number {
  return Math.round(amount * 100 + 1e-6);
}
