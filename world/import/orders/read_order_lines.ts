import { isBlank } from "../cells.ts";
import { settleCurrency } from "../currency.ts";
import { remembering } from "../edit_table.ts";
import { headerKey } from "../layout.ts";
import { AMAZON, SHOPIFY } from "../layouts/names.ts";
import { readStars } from "../read_stars.ts";
import { dropOtherEvents, dropUnsold } from "./drop_unsold.ts";
import { AMOUNTS, readLineAmounts } from "./line_amounts.ts";
import type { ListPrice } from "./money.ts";
import { applyOrderAmounts } from "./order_amounts.ts";
import { customerOf, type OrderTable, productName } from "./order_table.ts";
import { splitBaskets } from "./split_baskets.ts";

const TEXTS = ["order", "product", "sku", "title", "category", "brand", "description", "image", "segment"] as const;
const NUMBERS = ["day", "sequence", "quantity", "paidCents", "cost", "stars"] as const;

/** The rows of all order files, one after another, as values. A negative `paidCents` is a credit. */
export interface OrderLines extends Record<typeof NUMBERS[number], Float64Array> {
  columns: Partial<Record<typeof TEXTS[number], string[]>>;
  /** Who bought; "" for a guest. */
  customer: string[];
  /** The lines that stand as purchases so far, in order. */
  standing: number[];
  /** Lines that take back units or money. */
  returns: number[];
  /** Each table, with the first of its lines and its currency. */
  files: { table: OrderTable; first: number; currency?: string }[];
}

/** The table of a line, and its row as a spreadsheet numbers it. */
export function originOf({ files }: OrderLines, line: number): { table: OrderTable; number: number } {
  const { table, first } = files.findLast(({ first }) => first <= line)!;
  return { table, number: table.rows[line - first] };
}

/** Each standing line for which there is a reason no longer stands, and goes in its file's ledger. */
export function skipLines(lines: OrderLines, reasonOf: (line: number) => string | false | undefined): void {
  lines.standing = lines.standing.filter((line) => {
    const reason = reasonOf(line);
    if (!reason) return true;
    const { table, number } = originOf(lines, line);
    table.ledger.note("skipped", reason, number);
  });
}

/** Reads what the tables' rows sold, and for how much. */
export function readOrderLines(tables: OrderTable[], listPrice: ListPrice): OrderLines {
  const parts = tables.map((table) => readLines(table, listPrice));
  if (parts.length === 1) return parts[0];
  let count = 0;
  const firsts = parts.map(({ customer }) => (count += customer.length) - customer.length);
  const lines = {
    columns: {},
    customer: parts.flatMap(({ customer }) => customer),
    standing: parts.flatMap(({ standing }, at) => standing.map((line) => firsts[at] + line)),
    returns: parts.flatMap(({ returns }, at) => returns.map((line) => firsts[at] + line)),
    files: parts.map(({ files }, at) => ({ ...files[0], first: firsts[at] })),
  } as OrderLines;
  for (const field of TEXTS.filter((field) => parts.some(({ columns }) => columns[field]))) {
    lines.columns[field] = parts.flatMap(({ columns, customer }) => columns[field] ?? customer.map(() => ""));
  }
  for (const field of NUMBERS) {
    lines[field] = new Float64Array(count);
    parts.forEach((part, at) => lines[field].set(part[field], firsts[at]));
  }
  return lines;
}

function readLines(table: OrderTable, listPrice: ListPrice): OrderLines {
  dropOtherEvents(table);
  dropUnsold(table);
  const currency = settleCurrency(table, [...AMOUNTS]);
  splitBaskets(table);
  const money = readLineAmounts(table, listPrice);
  applyOrderAmounts(table, money, listPrice);

  const { columns, ledger, rows, day } = table;
  const { quantity, amount, cost, refunded, discountLines } = money;
  const lines: OrderLines = {
    columns,
    customer: rows.map((_, row) => customerOf(table, row)),
    standing: [],
    returns: [],
    files: [{ table, first: 0, currency }],
    day,
    sequence: readSequence(table),
    quantity,
    // Rounding this far below a cent only removes the noise of binary arithmetic.
    paidCents: amount.map((paid, row) => Math.round(paid * 1e8 / (Math.abs(quantity[row]) || 1)) / 1e6),
    cost,
    stars: readStars(table, "stars"),
  };
  const reviews = new Set<string>();
  const isRepeat = (row: number) =>
    reviews.size === reviews.add(`${lines.customer[row]}\n${productName(table, row)}\n${day[row]}`).size;
  rows.forEach((number, row) => {
    if (refunded.has(row)) ledger.note("skipped", "cancelled or refunded", number);
    else if (discountLines.has(row)) ledger.note("folded", "discount on the rest of its order", number);
    else if (quantity[row] < 0 || amount[row] < 0) {
      ledger.note("skipped", "return, cancellation or credit", number);
      lines.returns.push(row);
    } else if (quantity[row] === 0) ledger.note("skipped", "quantity of 0", number);
    else if (isBlank(productName(table, row))) ledger.note("skipped", "no product", number);
    else if (table.layout.name === AMAZON && isRepeat(row)) ledger.note("folded", "repeat of a review", number);
    else lines.standing.push(row);
  });
  return lines;
}

/** Each row's place among its customer's orders; NaN if the file does not say. */
function readSequence({ columns, headers, rows, layout }: OrderTable): Float64Array {
  // An order's number rises with time, where an id may be random.
  const isNumbered = layout.name === SHOPIFY || /^order(number|no)$/.test(headerKey(headers.order ?? ""));
  const cells = columns.sequence ?? (isNumbered && !columns.date ? columns.order : undefined);
  const placeOf = remembering((cell) => isBlank(cell) ? NaN : Number(cell.replace(/^#/, "")));
  return cells ? new Float64Array(cells.map(placeOf)) : new Float64Array(rows.length).fill(NaN);
}
