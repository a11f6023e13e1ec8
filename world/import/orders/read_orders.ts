import { dateOf, dayOf } from "../../calendar.ts";
import { dropRows, refuseDoubts } from "../edit_table.ts";
import { SHOPIFY } from "../layouts/names.ts";
import type { OrderField } from "../layouts/orders.ts";
import { cannotRead, requireColumn, requireMapped } from "../read_table.ts";
import type { ImportSettings } from "../settings.ts";
import { dropOverlaps } from "./drop_overlaps.ts";
import { joinOrderLists } from "./join_order_lists.ts";
import type { ListPrice } from "./money.ts";
import { fillOrders, hasProducts, ONE_PRODUCT_A_ROW, type OrderTable, readOrderTable } from "./order_table.ts";
import { type OrderLines, readOrderLines } from "./read_order_lines.ts";
import { undoReturns } from "./undo_returns.ts";

export const AFTER_THE_START = "on or after the run's first day";

export interface OrderFiles {
  paths: string[];
  mapping: Partial<Record<OrderField, string>>;
  settings: ImportSettings;
  /** An ISO date. Rows from that day on are left out before anything but their dates is read. */
  from?: string;
  listPrice: ListPrice;
}

/** Reads the purchases in one or more order files. `lists` are the files that have no lines, and only add to them. */
export async function readOrders(
  { paths, mapping, settings, from, listPrice }: OrderFiles,
): Promise<{ lines: OrderLines; lists: OrderTable[] }> {
  const all: OrderTable[] = [];
  for (const path of paths) all.push(await readOrderTable(path, mapping, settings));
  const tables = all.filter(hasProducts);
  // Files that are joined need a named column only once between them.
  for (const group of tables.length < all.length ? [all] : tables.map((table) => [table])) requireMapped(group);
  if (!tables.length) {
    refuseDoubts(all[0]);
    requireColumn(all[0], "product", "name it with import.columns.product=NAME, or give the orders' lines too");
  }
  joinOrderLists(all);
  for (const table of tables) {
    refuseDoubts(table);
    if (table.columns.contact || table.columns.order) continue;
    requireColumn(table, "customer", `name it with import.columns.customer=NAME; ${ONE_PRODUCT_A_ROW}`);
  }
  if (from) cutAt(from, tables);
  for (const table of tables) {
    // Outside Shopify, a status or a cancellation may be that of one line.
    const own = table.layout.name === SHOPIFY ? ["status", "cancelled"] as const : [];
    fillOrders(table, ["customer", "contact", "currency", "payment", "test", "gateway", ...own]);
  }
  dropOverlaps(tables);
  const lines = readOrderLines(tables, listPrice);
  undoReturns(lines);
  return { lines, lists: all.filter((table) => !hasProducts(table)) };
}

function cutAt(from: string, tables: OrderTable[]): void {
  const endDay = dayOf(from);
  let firstDay = Infinity;
  for (const table of tables) {
    if (table.day.every(Number.isNaN)) {
      throw cannotRead(
        table,
        `it has no dates, so a run cannot start from ${from}; name them with import.columns.date=NAME`,
      );
    }
    firstDay = table.day.reduce((first, day) => day < first ? day : first, firstDay);
    dropRows(table, (row) => table.day[row] >= endDay && AFTER_THE_START);
  }
  if (firstDay < endDay) return;
  throw cannotRead(
    tables[0],
    `no order is before ${from}, since the first is on ${dateOf(firstDay)}; start from a later day`,
  );
}
