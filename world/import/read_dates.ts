import { badCell, parseColumn } from "./cells.ts";
import type { Table } from "./read_table.ts";

type Order = "dmy" | "mdy" | "ymd";

const DAY_MS = 86_400_000;
/** The number that spreadsheets give to 1 January 1970. */
const SPREADSHEET_EPOCH = 25_569;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /;
const DATE =
  /^(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/., 年]+)(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 月]+(\d{1,4})日?/;
const TIME =
  /^(?:[t, ]+(?:at )?(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)?)? ?(?:z|utc|gmt|[a-z]{1,3}t)? ?(?:[-+]\d\d?:?(?:\d\d)?)?$/;

/** Days since 1970 for a date written as one number: 20240131, a spreadsheet's day, or Unix time in any unit. */
function fromNumber(text: string): number {
  const compact = /^((?:19|20)\d\d)(\d\d)(\d\d)$/.exec(text);
  if (compact) return dayOf(+compact[1], +compact[2], +compact[3]);
  let value = Number(text.replace(",", "."));
  if (value >= 20_000 && value < 80_000) return value - SPREADSHEET_EPOCH;
  while (value >= 1e11) value /= 1000;
  return value >= 1e8 && value < 5e9 ? value / 86_400 : NaN;
}

function dayOf(year: number, month: number, day: number): number {
  const fullYear = year >= 100 ? year : year + (year < 70 ? 2000 : 1900);
  const date = new Date(Date.UTC(fullYear, month - 1, day));
  const real = date.getUTCMonth() === month - 1 && date.getUTCDate() === day && fullYear >= 1900 && fullYear < 2200;
  return real ? date.getTime() / DAY_MS : NaN;
}

/** The fraction of a day in what follows a date. A zone is passed over, so that a sale keeps the shop's own day. */
function timeOf(text: string): number {
  const parts = TIME.exec(text);
  if (!parts) return NaN;
  const [, hour = "0", minute = "0", second = "0", half] = parts;
  if (+hour > 24 || +minute > 59) return NaN;
  const hours = half ? +hour % 12 + (half === "pm" ? 12 : 0) : +hour;
  return ((hours * 60 + +minute) * 60 + Number(second.replace(",", "."))) / 86_400;
}

/** A cell's day, or its day in each order where its spelling does not give the order away. NaN if it is no date. */
function readings(cell: string): number | Record<Order, number> {
  if (cell.length > 60) return NaN;
  const text = cell.normalize("NFKC").toLowerCase().replace(WEEKDAY, "");
  if (/^\d+([.,]\d+)?(e\+?\d\d?)?$/.test(text)) return fromNumber(text);
  const parts = DATE.exec(text);
  if (!parts) return NaN;
  const [whole, first, separator, second, third] = parts;
  const time = timeOf(text.slice(whole.length));
  const [a, b, c] = [first, second, third].map((part) => Number(part) || MONTHS.indexOf(part.slice(0, 3)) + 1);
  if (first >= "a") return dayOf(c, a, b) + time;
  if (first.length === 4) return dayOf(a, b, c) + time;
  // Nobody who writes 01.02.2024 means January.
  if (second >= "a" || (separator === "." && third.length === 4 && b <= 12)) return dayOf(c, b, a) + time;
  return { dmy: dayOf(c, b, a) + time, mdy: dayOf(c, a, b) + time, ymd: dayOf(a, b, c) + time };
}

/** Whether a cell is a date in some order of day and month. */
export function isDate(cell: string): boolean {
  const days = readings(cell);
  return (typeof days === "number" ? [days] : Object.values(days)).some(Number.isFinite);
}

/** The fraction of a day that a cell such as 10:30 names, or NaN. */
export function clockTime(cell: string): number {
  return timeOf(` ${cell.toLowerCase()}`);
}

/** The orders under which most of a column's dates exist. */
function likelyOrders(cells: string[]): Order[] {
  const fits = { dmy: 0, mdy: 0, ymd: 0 };
  const orders = Object.keys(fits) as Order[];
  for (const cell of new Set(cells)) {
    const days = readings(cell);
    if (typeof days === "number") continue;
    // Spreadsheets write 13/01/24 with the year last; only 24-01-13 is as likely to have it first.
    for (const order of orders) if (days[order] >= -Infinity && (order !== "ymd" || cell[2] === "-")) fits[order]++;
  }
  const most = Math.max(...Object.values(fits));
  return orders.filter((order) => fits[order] === most);
}

/**
 * A column of dates as days since 1970, NaN where blank or absent. 01/02/2024 follows the column's other dates; if
 * they do not settle it, the import stops.
 * @param options.alike The columns whose dates settle it, where there are several.
 */
export function readDates<Field extends string>(
  table: Table<Field>,
  field: Field,
  { lenient = false, alike = [field] }: { lenient?: boolean; alike?: Field[] } = {},
): Float64Array {
  const { dateOrder } = table.settings;
  const usual = table.layout.dateOrder;
  let orders = dateOrder === "auto" ? undefined : [dateOrder];
  return parseColumn(table, field, { expected: "a date such as 2024-01-31", lenient }, (cell, index) => {
    const days = readings(cell);
    if (typeof days === "number") return days;
    orders ??= likelyOrders(alike.flatMap((each) => table.columns[each] ?? []));
    if (orders.length > 1 && usual && orders.includes(usual)) orders = [usual];
    if (new Set(orders.map((order) => days[order])).size === 1) return days[orders[0]];
    const advice = orders.map((order) => `import.dateOrder=${order}`).join(" or ");
    throw badCell(table, field, index, `does not show which number is the month; set ${advice}`, true);
  });
}
