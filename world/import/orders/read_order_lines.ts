import { isBlank, parseFlag, refuseRoundedIds } from "./cells.ts";
import { AMAZON, type OrderField, SHOPIFY } from "./layouts.ts";
import { readDates } from "./read_dates.ts";
import { PRICE, readNumbers, SIGNED_AMOUNT, toCents, UNITS } from "./read_numbers.ts";
import { requireColumn, type Table } from "./read_table.ts";

/** An order table's rows as values. Each array is indexed like the table's columns. */
export interface OrderLines {
  table: Table<OrderField>;
  /** The rows that stand as purchases so far, in file order. */
  standing: number[];
  /** Who bought; "" for a guest. */
  customer: string[];
  day: Float64Array;
  quantity: Float64Array;
  paidCents: Float64Array;
  cost: Float64Array;
}

const CANCELLED = /^(wc-)?(cancell?ed|refunded|returned|void(ed)?|failed|expired|declined|(checkout-)?draft|trash)$/i;

/** Reads an order table's values, and sets aside cancellations with what they cancel. */
export function readOrderLines(table: Table<OrderField>, endDay: number): OrderLines {
  const { columns, ledger, rows } = table;
  if (!columns.sku && !columns.title) requireColumn(table, "product", "name it with import.columns.product=NAME");
  if (!columns.contact && !columns.order) requireColumn(table, "customer", "name it with import.columns.customer=NAME");
  refuseRoundedIds(table, ["customer", "product", "order"]);
  // Exports state an order's own fields on its first line only. Elsewhere a status may be that of one line.
  fillOrders(table, [
    "customer",
    "contact",
    "date",
    ...table.layout === SHOPIFY ? ["status", "cancelled"] as const : [],
  ]);

  const { quantity, paid, total, discount, cost } = readNumbers(table, {
    quantity: UNITS,
    paid: SIGNED_AMOUNT,
    total: SIGNED_AMOUNT,
    discount: SIGNED_AMOUNT,
    cost: PRICE,
  });
  const lines: OrderLines = {
    table,
    standing: [],
    customer: rows.map((_, row) => customerOf(table, row)),
    day: readDates(table, "date"),
    quantity,
    paidCents: new Float64Array(rows.length),
    cost,
  };
  const returns: number[] = [];
  const reviews = new Set<string>();
  rows.forEach((number, row) => {
    if (Number.isNaN(quantity[row])) {
      if (columns.quantity) ledger.note("blanked", "no quantity, so counted as 1", number);
      quantity[row] = 1;
    }
    const unit = Number.isNaN(paid[row]) ? total[row] / Math.abs(quantity[row]) : paid[row];
    lines.paidCents[row] = toCents(Math.max(0, unit - (discount[row] || 0) / quantity[row]));
    const cancelled = columns.cancelled?.[row] ?? "";
    if (lines.day[row] >= endDay) ledger.note("skipped", "on or after the run's first day", number);
    else if (quantity[row] < 0 || unit < 0) {
      ledger.note("skipped", "return, cancellation or credit", number);
      if (quantity[row] < 0) returns.push(row);
    } else if (CANCELLED.test(columns.status?.[row] ?? "") || (parseFlag(cancelled) ?? !isBlank(cancelled))) {
      ledger.note("skipped", "cancelled or refunded", number);
    } else if (quantity[row] === 0) ledger.note("skipped", "quantity of 0", number);
    else if (!productName(lines, row)) ledger.note("skipped", "no product", number);
    else if (table.layout === AMAZON && reviews.size === reviews.add(`${pairOf(lines, row)}\n${lines.day[row]}`).size) {
      ledger.note("folded", "repeat of a review", number);
    } else lines.standing.push(row);
  });
  if (returns.length) undoReturns(lines, returns);
  return lines;
}

/** What a line calls its product. */
export function productName({ table: { columns } }: OrderLines, row: number): string {
  return columns.product?.[row] || columns.sku?.[row] || columns.title?.[row] || "";
}

function pairOf(lines: OrderLines, row: number): string {
  return `${lines.customer[row]}\n${productName(lines, row)}`;
}

function customerOf({ columns }: Table<OrderField>, row: number): string {
  const id = identify(columns.customer?.[row]);
  // Shop systems, which also export an email, give every guest the id 0. Research data counts customers from it.
  return columns.contact && (!id || id === "0") ? identify(columns.contact[row]) : id;
}

function identify(cell = ""): string {
  if (isBlank(cell) || /^(guest|anonymous|unknown)$/i.test(cell)) return "";
  return cell.includes("@") ? cell.toLowerCase() : cell;
}

function fillOrders({ columns }: Table<OrderField>, fields: OrderField[]): void {
  for (const field of fields) {
    const column = columns[field];
    if (!columns.order || !column?.includes("")) continue;
    const stated = new Map<string, string>();
    columns.order.forEach((order, row) => !isBlank(order) && column[row] && stated.set(order, column[row]));
    columns.order.forEach((order, row) => column[row] ||= stated.get(order) ?? "");
  }
}

/** Takes each returned quantity off that customer's latest earlier purchases of the product. */
function undoReturns(lines: OrderLines, returns: number[]): void {
  const { customer, day, quantity, table } = lines;
  const histories = Map.groupBy(returns.filter((row) => customer[row]), (row) => pairOf(lines, row));
  for (const row of lines.standing) histories.get(pairOf(lines, row))?.push(row);
  for (const history of histories.values()) {
    const held: number[] = [];
    // On the same day the purchase comes first, whichever way the file is sorted.
    const byTime = (a: number, b: number) =>
      day[a] - day[b] || Math.sign(quantity[b]) - Math.sign(quantity[a]) || a - b;
    for (const row of history.sort(byTime)) {
      if (quantity[row] > 0) held.push(row);
      while (quantity[row] < 0 && held.length) {
        const latest = held.at(-1)!;
        const undone = Math.min(quantity[latest], -quantity[row]);
        quantity[row] += undone;
        quantity[latest] -= undone;
        if (!quantity[latest]) held.pop();
      }
    }
  }
  lines.standing = lines.standing.filter((row) => {
    if (!quantity[row]) table.ledger.note("skipped", "undone by a later return or cancellation", table.rows[row]);
    return quantity[row] > 0;
  });
}
