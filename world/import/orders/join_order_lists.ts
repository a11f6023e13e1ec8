import { looseKey } from "../cells.ts";
import { dropRows, refuseDoubts } from "../edit_table.ts";
import type { OrderField } from "../layouts/orders.ts";
import { cannotRead } from "../read_table.ts";
import { discountKind, readDiscounts, statedKinds } from "./discounts.ts";
import { oldestFirst } from "./drop_overlaps.ts";
import { customerOf, hasProducts, orderOf, type OrderTable } from "./order_table.ts";

/** What a list of orders hands to each line: its field, and the line's. */
const HANDED_DOWN: Partial<Record<OrderField, OrderField>> = {
  ...Object.fromEntries(
    [
      "customer",
      "contact",
      "date",
      "sequence",
      "status",
      "payment",
      "cancelled",
      "test",
      "currency",
      "stars",
      "segment",
    ]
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
    if (table.columns.order || table.columns.account) continue;
    refuseDoubts(table);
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
  // Lists of reviews, payments or returns name only some orders, and their dates are not the orders'.
  const ofCustomers = lists.filter((list) => list.columns.customer ?? list.columns.contact);
  const complete = ofCustomers.length ? ofCustomers : lists.filter((list) => list.columns.date);
  const listed = new Uint8Array(rows.length).fill(complete.length ? 0 : 1);

  // Where exports overlap, the later one knows of later cancellations.
  for (const list of oldestFirst(lists)) {
    const rowOf = indexOrders(list);
    const isComplete = complete.includes(list);
    const doubts = [...list.doubts].filter(([field]) => (field === "customer" || field === "date") && !own.has(field));
    if (isComplete || !complete.length) refuseDoubts({ ...list, doubts: new Map(doubts) });
    const fields = fieldsToHandDown(list, own, isComplete || !complete.length);
    for (const [from, to] of fields) {
      columns[to] ??= rows.map(() => "");
      headers[to] = list.headers[from];
    }
    rows.forEach((_, row) => {
      const at = rowOf.get(looseKey(orderOf(lines, row)));
      if (at === undefined) return;
      used.get(list)!.add(at);
      if (isComplete) listed[row] = 1;
      for (const [from, to] of fields) columns[to]![row] = list.columns[from]![at] || columns[to]![row];
      if (isComplete && !Number.isNaN(list.day[at])) lines.day[row] = list.day[at];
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

/** Pairs of the list's field and the line's. `own` are the fields that the lines have themselves. */
function fieldsToHandDown(list: OrderTable, own: Set<string>, isOfOrders: boolean): [OrderField, OrderField][] {
  const isRate = list.columns.discount && holdsRates(list);
  const discounts = isRate ? { discount: "discount", discountType: "discountType" } : { discount: "orderDiscount" };
  const pairs = Object.entries({ ...HANDED_DOWN, ...discounts });
  return (pairs as [OrderField, OrderField][]).filter(([from, to]) =>
    list.columns[from] && (isOfOrders || !["date", "total", "status"].includes(from)) &&
    !(own.has(to) && ["tax", "shipping", "discount"].includes(to))
  );
}

/** A rate goes to each line and an amount is shared among them, so one column cannot hand down both. */
function holdsRates(list: OrderTable): boolean {
  const discounts = readDiscounts(list);
  const usual = discountKind(list, discounts);
  const other = statedKinds(list).findIndex((kind, row) => discounts[row] && kind && kind !== usual);
  if (other < 0) return usual !== "amount";
  throw cannotRead(
    list,
    `its column "${list.headers.discount}" mixes money and percentages, as in row ${list.rows[other]}; ` +
      "write them one way, or set import.columns.discount=none",
  );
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
