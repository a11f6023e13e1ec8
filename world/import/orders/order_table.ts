import { isBlank, refuseRoundedIds } from "../cells.ts";
import { moveColumn, remembering } from "../edit_table.ts";
import { NO_COLUMN } from "../layout.ts";
import { ORDER_LAYOUTS, type OrderField } from "../layouts/orders.ts";
import { clockTime, readDates } from "../read_dates.ts";
import { readTable, type Table } from "../read_table.ts";
import type { ImportSettings } from "../settings.ts";

/** An order file's text, with each row's date in days since 1970, NaN where unknown. */
export type OrderTable = Table<OrderField> & { day: Float64Array };

export const ONE_PRODUCT_A_ROW =
  "expected a header such as customer_id,product_id, and one product a row, not one basket a row";

/** Reads an order file as far as its dates, which decide what else of it is read. */
export async function readOrderTable(
  path: string,
  mapping: Partial<Record<OrderField, string>>,
  settings: ImportSettings,
): Promise<OrderTable> {
  // A choice of the user's also rules out the columns that would stand in for that field.
  if (mapping.paid) mapping = { ...mapping, listed: NO_COLUMN };
  if (mapping.status === NO_COLUMN) mapping = { ...mapping, payment: NO_COLUMN, lineStatus: NO_COLUMN };
  const wanted = { what: "orders", layouts: ORDER_LAYOUTS, mapping, personal: true, unknownAdvice: ONE_PRODUCT_A_ROW };
  const table = await readTable(path, wanted, settings);
  const { columns, headers } = table;
  refuseRoundedIds(table, ["customer", "product", "order"]);
  if (columns.year && columns.month && /^day$/i.test(headers.sequence ?? "")) {
    columns.sequence = columns.sequence!.map((day, row) =>
      day && `${columns.year![row]}-${columns.month![row]}-${day}`
    );
    moveColumn(table, "sequence", "date");
  }
  // "Refunded" may say whether, when or how much.
  if (/refund/i.test(headers.cancelled ?? "") && columns.cancelled!.some(isMoney)) {
    moveColumn(table, "cancelled", "refund");
  }
  // "Returned" may say whether or how many.
  if (
    /^returned$/i.test(headers.cancelled ?? "") &&
    columns.cancelled!.some((cell) => /^([2-9]|[1-9]\d\d?)(\.0)?$/.test(cell))
  ) {
    moveColumn(table, "cancelled", "returned");
  }
  // With no other amount, a bare "cost" is as likely the buyer's.
  if (/^cost$/i.test(headers.cost ?? "") && !(columns.total ?? columns.gross ?? mapping.paid ?? mapping.cost)) {
    table.doubts.set("paid", [headers.cost!]);
  }
  fillOrders(table, ["date"]);
  const day = readDates(table, "date");
  const timeOf = remembering(clockTime);
  columns.time?.forEach((time, row) => day[row] += Number.isInteger(day[row]) && timeOf(time) || 0);
  return { ...table, day };
}

function isMoney(cell: string): boolean {
  return /^\D{0,4}(\d[\d, ]*[.,]\d\d?|[2-9]|\d{2,6})\D{0,4}$/.test(cell) && cell !== "1.0" && cell !== "0.0";
}

/** Whether a table has a row for each line of an order, and not one for each order or customer. */
export function hasProducts({ columns }: Table<OrderField>): boolean {
  return Boolean(columns.product ?? columns.sku ?? columns.title);
}

/** What a row calls its product. */
export function productName({ columns }: Pick<OrderTable, "columns">, row: number): string {
  return columns.product?.[row] || columns.sku?.[row] || columns.title?.[row] || "";
}

/** A row's order id, or "". */
export function orderOf({ columns }: Pick<OrderTable, "columns">, row: number): string {
  const order = columns.order?.[row] ?? "";
  return isBlank(order) ? "" : order;
}

/** Who bought; "" for a guest. */
export function customerOf({ columns }: Pick<OrderTable, "columns">, row: number): string {
  const id = identify(columns.customer?.[row]);
  // Shop systems, which also export an email, give every guest the id 0. Research data counts customers from it.
  return columns.contact && (!id || id === "0") ? identify(columns.contact[row]) : id;
}

function identify(cell = ""): string {
  if (isBlank(cell) || (cell.length < 10 && /^(guest|anonymous|unknown)$/i.test(cell))) return "";
  return cell.includes("@") ? cell.toLowerCase() : cell;
}

/** Gives each line what its order states on its first line only. */
export function fillOrders(table: Table<OrderField>, fields: OrderField[]): void {
  for (const field of fields) {
    const column = table.columns[field];
    if (!table.columns.order || !column?.includes("")) continue;
    const stated = new Map<string, string>();
    column.forEach((cell, row) => cell && orderOf(table, row) && stated.getOrInsert(orderOf(table, row), cell));
    column.forEach((cell, row) => column[row] = cell || (stated.get(orderOf(table, row)) ?? ""));
  }
}
