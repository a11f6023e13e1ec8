import { looseKey } from "../cells.ts";
import { dropRows, refuseDoubts } from "../edit_table.ts";
import type { OrderField } from "../layouts/orders.ts";
import { cannotRead } from "../read_table.ts";
import { discountKind } from "./discounts.ts";
import { customerOf, hasProducts, orderOf, type OrderTable, productName } from "./order_table.ts";

/** What a list of orders hands to each line: its field, and the line's. */
const HANDED_DOWN: Partial<Record<OrderField, OrderField>> = {
  ...Object.fromEntries(
    ["customer", "contact", "date", "sequence", "status", "payment", "cancelled", "test", "currency", "stars"]
      .concat("subtotal", "orderTotal", "orderDiscount", "orderRefund", "tax", "shipping")
      .map((field) => [field, field]),
  ),
  total: "orderTotal",
  refund: "orderRefund",
};

/**
 * Gives the tables of lines what the other tables say of their orders: customers, dates, statuses and totals. The
 * other tables keep only the rows that were used.
 */
export function joinOrderLists(tables: OrderTable[]): void {
  const others = tables.filter((table) => !hasProducts(table));
  const lists = others.filter(({ columns }) => columns.order);
  const used = new Map(others.map((table) => [table, new Set<number>()]));
  for (const table of others) {
    refuseDoubts(table);
    if (table.columns.order || table.columns.account) continue;
    throw cannotRead(
      table,
      "it has no product column, and no order column by which to join it to the other order files",
    );
  }
  for (const lines of tables.filter(hasProducts)) {
    if (lists.length) handDown(lines, lists, used);
    for (const people of others.filter(({ columns }) => !columns.order)) {
      nameCustomers(lines, people, used.get(people)!);
    }
  }
  for (const [table, rows] of used) dropRows(table, (row) => !rows.has(row) && "belongs to no line, or is repeated");
}

function handDown(lines: OrderTable, lists: OrderTable[], used: Map<OrderTable, Set<number>>): void {
  const { columns, headers, rows } = lines;
  if (!columns.order) throw cannotRead(lines, "it has no order column by which to join it to the other order files");
  if (columns.status && lists.some((list) => list.columns.status)) columns.lineStatus ??= [...columns.status];
  const own = new Set(Object.keys(columns));
  const isComplete = (list: OrderTable) => list.columns.customer ?? list.columns.contact ?? list.columns.date;
  const listed = new Uint8Array(rows.length).fill(lists.some(isComplete) ? 0 : 1);

  // Where exports overlap, the later one knows of later cancellations.
  for (const list of oldestFirst(lists)) {
    const rowOf = indexOrders(list);
    const isRate = list.columns.discount && discountKind(list) !== "amount";
    const fields = Object.entries({ ...HANDED_DOWN, discount: isRate ? "discount" : "orderDiscount" })
      .map((pair) => pair as [OrderField, OrderField])
      .filter(([from, to]) => list.columns[from] && !(own.has(to) && ["tax", "shipping", "discount"].includes(to)));
    for (const [from, to] of fields) {
      columns[to] ??= rows.map(() => "");
      headers[to] = list.headers[from];
    }
    rows.forEach((_, row) => {
      const at = rowOf.get(looseKey(orderOf(lines, row)));
      if (at === undefined) return;
      used.get(list)!.add(at);
      if (isComplete(list)) listed[row] = 1;
      for (const [from, to] of fields) columns[to]![row] = list.columns[from]![at] || columns[to]![row];
      if (list.day[at] >= -Infinity) lines.day[row] = list.day[at];
    });
  }
  const matched = listed.reduce((sum, flag) => sum + flag, 0);
  if (matched < lines.settings.minMatchRate * rows.length) {
    throw cannotRead(
      lines,
      `only ${matched} of ${rows.length} lines name an order in ${JSON.stringify(lists[0].path)} (row ${
        rows[listed.indexOf(0)]
      } is the first that does not); check that the files are of one period, or lower import.minMatchRate`,
    );
  }
  dropRows(lines, (row) => !listed[row] && "order is not in the list of orders");
}

function indexOrders(list: OrderTable): Map<string, number> {
  const rowOf = new Map<string, number>();
  list.rows.forEach((number, row) => {
    const order = looseKey(orderOf(list, row));
    const earlier = order ? rowOf.getOrInsert(order, row) : row;
    if (customerOf(list, earlier) === customerOf(list, row)) return;
    throw cannotRead(list, `rows ${list.rows[earlier]} and ${number} give one order to two customers`);
  });
  return rowOf;
}

/** Some shops make a new customer id for each order, and say in a third file which ids are one person. */
function nameCustomers({ columns }: OrderTable, people: OrderTable, used: Set<number>): void {
  const rowOf = new Map(people.columns.account!.map((id, row) => [id, row]));
  columns.customer &&= columns.customer.map((id) => {
    const row = rowOf.get(id);
    if (row === undefined) return id;
    used.add(row);
    return people.columns.customer![row];
  });
}

/** By their last dates, and else as given. */
function oldestFirst(tables: OrderTable[]): OrderTable[] {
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
