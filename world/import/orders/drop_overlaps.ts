import { dropRows } from "../edit_table.ts";
import { customerOf, orderOf, type OrderTable, productName } from "./order_table.ts";

/** By their last dates, and else as given. */
export function oldestFirst(tables: OrderTable[]): OrderTable[] {
  const lastDay = new Map(tables.map((table) => [table, table.day.reduce((last, day) => day > last ? day : last, 0)]));
  return tables.toSorted((a, b) => lastDay.get(a)! - lastDay.get(b)!);
}

/** Where exports overlap, keeps each line from the latest that has it. Equal lines within one file all count. */
export function dropOverlaps(tables: OrderTable[]): void {
  if (tables.length < 2) return;
  const kept = new Map<string, number>();
  for (const table of oldestFirst(tables).reverse()) {
    const counts = new Map<string, number>();
    const repeats = table.rows.map((_, row) => {
      // A spreadsheet may have dropped the seconds of an order's time, but without an order id they tell lines apart.
      const order = orderOf(table, row);
      const when = order ? Math.floor(table.day[row]) : table.day[row];
      const key = [order || customerOf(table, row), productName(table, row), when].join("\n");
      counts.set(key, (counts.get(key) ?? 0) + 1);
      return counts.get(key)! <= (kept.get(key) ?? 0);
    });
    for (const [key, count] of counts) kept.set(key, Math.max(count, kept.get(key) ?? 0));
    if (table.columns.order || table.columns.date || repeats.every(Boolean)) {
      dropRows(table, (row) => repeats[row] && "also in another file", "folded");
    } else if (repeats.includes(true)) {
      table.ledger.remark(
        "counted lines that another file has too as new purchases, since they have no order id or date",
      );
    }
  }
}
