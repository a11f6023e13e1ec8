import { isBlank } from "../cells.ts";
import { moveColumn, takeRows } from "../edit_table.ts";
import { cannotRead } from "../read_table.ts";
import { isNegative } from "./drop_unsold.ts";
import { ONE_PRODUCT_A_ROW, type OrderTable } from "./order_table.ts";

const COUNTED = /^(-?\d+) ?(?:× ?|x )(.+)$/s;
/** Where a cell counts with ×, a letter x is part of a title. */
const betweenItems = (cell: string) => cell.includes("×") ? /[,;|\n]\s*(?=-?\d+ ?×)/ : /[,;|\n]\s*(?=-?\d+ ?x )/;

/** Gives each product its own row where a cell lists an order's products, as in "2× Cap, 1× Belt". */
export function splitBaskets(table: OrderTable): void {
  const { columns, headers, rows } = table;
  const field = columns.title ? "title" : columns.product ? "product" : "sku";
  const cells = columns[field]!;
  const isPlural = /(products|items|\(s\)|basket)$/i.test(headers[field]!);
  // One title may well be "2 x 4 timber", so it takes a whole column of such cells.
  const mayList = isPlural || !columns.quantity || cells[0]?.includes("× ");
  const counted = mayList && cells.every((cell) => isBlank(cell) || COUNTED.test(cell));
  if (!counted) {
    const listing = cells.findIndex((cell) => /^\[["'].*["']\]$/.test(cell) || (isPlural && /[,;|]/.test(cell)));
    if (listing < 0) return;
    throw cannotRead(
      table,
      `row ${rows[listing]}, column "${headers[field]}", lists several products; ${ONE_PRODUCT_A_ROW}`,
    );
  }
  const items = cells.flatMap((cell, row) =>
    cell.split(betweenItems(cell)).map((item) => {
      const [, count = "1", name = ""] = COUNTED.exec(item) ?? [];
      const returned = isNegative(columns.quantity?.[row] ?? "") && !isNegative(count);
      return { row, count: returned ? `-${count}` : count, name: name.trim() };
    })
  );
  // Each row was an order, and its amount the whole order's.
  columns.order ??= rows.map((number) => `${table.path} ${number}`);
  if (!columns.subtotal) moveColumn(table, columns.total ? "total" : "paid", "subtotal");
  table.rowsRead += items.length - rows.length;
  takeRows(table, items.map(({ row }) => row));
  columns[field] = items.map(({ name }) => name);
  columns.quantity = items.map(({ count }) => count);
  headers.quantity = headers[field];
}
