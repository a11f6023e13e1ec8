import { moveColumn } from "../edit_table.ts";
import { headerKey } from "../layout.ts";
import { cannotRead } from "../read_table.ts";
import { discountKind, readDiscounts, statedKinds } from "./discounts.ts";
import { isClose, type ListPrice, type Money, ordersOf, readMoney, timesRepeated } from "./money.ts";
import { type OrderTable, productName } from "./order_table.ts";

/** The fields that hold money. */
export const AMOUNTS = ["total", "paid", "gross", "listed", "subtotal", "orderTotal"] as const;

/** So many lines show well enough whether a column holds prices or totals. */
const MOST_VOTERS = 200_000;

/** Reads what each line cost, checking prices, quantities, discounts and totals against each other. */
export function readLineAmounts(table: OrderTable, listPrice: ListPrice): Money {
  const { columns, headers, ledger, wanted: { mapping } } = table;
  // The user's own choice of a price is not overruled by a column that they did not name.
  if (mapping?.paid && columns.paid && !mapping.total) {
    for (const field of ["total", "gross"] as const) moveColumn(table, field);
  }
  // "VAT %" and "VAT" have one key. "Tax 5%" is money.
  if (/^\D*%\D*$/.test(headers.tax ?? "")) moveColumn(table, "tax", "taxRate");
  const money = readMoney(table);
  if (columns.listed) money.paid = money.paid.map((price, row) => or(price, money.listed[row]));
  if (!columns.quantity && columns.paid && columns.total) findQuantities(table, money);
  const { quantity, paid, amount } = money;
  quantity.forEach((units, row) => {
    if (!Number.isNaN(units)) return;
    if (headers.quantity) ledger.note("blanked", "no quantity, so counted as 1", table.rows[row]);
    quantity[row] = 1;
  });
  if (!AMOUNTS.some((field) => columns[field])) return money;

  const pricesAreTotals = columns.paid && holdsTotals(table, "paid", money, listPrice);
  amount.forEach((_, row) => {
    amount[row] = or(money.gross[row], paid[row] * (pricesAreTotals ? 1 : Math.abs(quantity[row])));
  });
  money.beforeDiscount = amount.slice();
  if (columns.total && isOrderTotal(table, money)) {
    ledger.remark(`took "${headers.total}" as the total of a whole order`);
    moveColumn(table, "total", "orderTotal");
    money.orderTotal = money.total;
  }
  if (columns.total) takeTotals(table, money, listPrice);
  const isNet = columns.total
    ? !/sub.?total|gross/i.test(headers.total!)
    : /paid|net|final|discounted/i.test(headers.paid ?? "");
  if (columns.discount && !isNet) takeOffDiscounts(table, money);
  return money;
}

function or(value: number, otherwise: number): number {
  return Number.isNaN(value) ? otherwise : value;
}

/** Without a quantity column, a total that is always a whole number of prices shows it, as may "amount" itself. */
function findQuantities(table: OrderTable, money: Money): void {
  const { paid, total } = money;
  if (isOrderTotal(table, { ...money, amount: paid })) return;
  const units = total.map((amount, row) => Math.round(amount / paid[row]));
  const adds = (count: number, row: number) => !Number.isFinite(count) || isClose(count * paid[row], total[row]);
  if (units.every(adds) && units.some((count) => count > 1)) {
    money.quantity = units.map((count) => Number.isFinite(count) ? count : 1);
    table.ledger.remark(`took the quantity to be "${table.headers.total}" over "${table.headers.paid}"`);
  } else if (!units.every(adds) && /^amount$/i.test(table.headers.total!) && total.every((count) => !(count % 1))) {
    money.quantity = total;
    table.ledger.remark(`took "${table.headers.total}" as the quantity column`);
    moveColumn(table, "total", "quantity");
  }
}

/**
 * Whether a column holds the amounts of lines and not of units. Headers such as "price" and "amount" are used for
 * both, but only a line's amount grows with its quantity, for one product.
 */
function holdsTotals(table: OrderTable, field: "paid" | "total", money: Money, listPrice: ListPrice): boolean {
  const { quantity, [field]: values } = money;
  const header = table.headers[field];
  const asNamed = field === "total";
  if (table.layout.name || table.wanted.mapping?.[field] || !quantity.some((units) => units > 1)) return asNamed;
  const votes = { line: 0, unit: 0 };
  const isNear = (a: number, b: number) => Math.abs(a - b) < 0.1 * b;
  const sales = quantity.keys().filter((row) => quantity[row] >= 1 && values[row] > 0).take(MOST_VOTERS);
  for (const rows of Map.groupBy(sales, (row) => productName(table, row)).values()) {
    const smallest = rows.reduce((best, row) => quantity[row] < quantity[best] ? row : best);
    const listed = quantity[smallest] > 1 ? listPrice(table, smallest) : NaN;
    const [units, value] = listed > 0 ? [1, listed] : [quantity[smallest], values[smallest]];
    for (const row of rows) {
      if (quantity[row] < 1.5 * units) continue;
      if (isNear(values[row], value)) votes.unit++;
      else if (isNear(values[row] / quantity[row], value / units)) votes.line++;
    }
  }
  const [agreeing, against] = asNamed ? [votes.line, votes.unit] : [votes.unit, votes.line];
  const isExplicit = /unit|each|per|line|total|sales|revenue/i.test(header!);
  if (against <= agreeing || against < (isExplicit ? 5 : 1)) return asNamed;
  if (against <= 3 * agreeing) {
    throw cannotRead(
      table,
      `its column "${header}" holds a unit's price in some rows and a line's total in others; ` +
        `say which it is with import.columns.paid=${header} or import.columns.total=${header}`,
    );
  }
  table.ledger.remark(
    `took "${header}" as the price of ${asNamed ? "one unit" : "a whole line"}, going by the quantities`,
  );
  return !asNamed;
}

/** Whether the column of totals gives each line its whole order's. */
function isOrderTotal(table: OrderTable, { total, amount }: Money): boolean {
  const orders = ordersOf(table).filter((rows) => rows.length > 1);
  const repeated = timesRepeated(orders, total);
  if (!repeated) return false;
  // Lines of equal price repeat a total too, so the prices, or else a second order, must bear it out.
  if (!amount.some((value) => value > 0)) return repeated > 1;
  return orders.some((rows) => rows.some((row) => total[row] > 1.3 * amount[row] || Number.isNaN(total[row])));
}

/** A line's total is what was paid, unless all that sets it apart from price times quantity is tax or shipping. */
function takeTotals(table: OrderTable, money: Money, listPrice: ListPrice): void {
  const { quantity, total, amount, tax, shipping } = money;
  const { headers, ledger, rows } = table;
  const perLine = holdsTotals(table, "total", money, listPrice);
  const discounts = readDiscounts(table);
  const hasExtras = table.columns.tax ?? table.columns.taxRate ?? table.columns.shipping;
  const disagreeing: number[] = [];
  const extrasOf = (
    row: number,
  ): number[] => [
    0,
    tax[row],
    shipping[row],
    tax[row] + shipping[row],
    ...taxesByRate(table, row, Math.abs(amount[row])),
  ];
  const takeOff = (row: number, extra: number): void => void (amount[row] -= Math.sign(amount[row]) * extra);
  // For each of the extras, the number of lines that it explains.
  const votes: number[] = [];
  const unexplained: number[] = [];
  let discountsShow = true;
  amount.forEach((gross, row) => {
    if (Number.isNaN(total[row])) return;
    const stated = total[row] * (perLine ? 1 : Math.abs(quantity[row]));
    const off = discounts[row];
    const asked = Number.isNaN(gross) && hasExtras ? listPrice(table, row) * Math.abs(quantity[row]) : gross;
    const expected = [0, off, off * quantity[row], asked * off, asked * off / 100].map((part) => asked - part);
    if (off && !(stated < gross)) discountsShow = false;
    amount[row] = stated;
    const extras = extrasOf(row);
    const fits = extras.map((extra) =>
      expected.some((net) => isClose(Math.abs(stated) - extra, Math.abs(net), quantity[row]))
    );
    fits.forEach((fit, at) => votes[at] = (votes[at] ?? 0) + Number(fit));
    if (fits.includes(true)) return takeOff(row, extras[fits.indexOf(true)]);
    unexplained.push(row);
    if (!Number.isNaN(gross)) disagreeing.push(rows[row]);
  });
  // Where a line's price is missing or wrong, its total holds what most other lines' totals do.
  const usual = votes.indexOf(Math.max(...votes));
  for (const row of unexplained) takeOff(row, Math.min(Math.abs(amount[row]), or(extrasOf(row)[usual], 0)));
  if (!discountsShow && !/net|sub.?total|gross/i.test(headers.total!)) {
    ledger.remark(`took "${headers.total}" as paid, with "${headers.discount}" already taken off`);
  }
  if (!disagreeing.length) return;
  const isNamed = table.wanted.mapping?.total ||
    table.layout.columns.total!.split(" ").includes(headerKey(headers.total!));
  if (!isNamed && disagreeing.length > rows.length / 2) {
    throw cannotRead(
      table,
      `its columns "${headers.paid}" and "${headers.total}" disagree on what was paid, as in row ${disagreeing[0]}; ` +
        `set import.columns.total=${headers.total} or import.columns.total=none`,
    );
  }
  ledger.remark(
    `took "${headers.total}" as paid where "${headers.gross ?? headers.paid}" and the quantity disagree with it ` +
      `(${disagreeing.length} of ${rows.length} rows, first row ${disagreeing[0]})`,
  );
}

/** The tax within a total, if the row's rate is a percentage and if it is a fraction. No rate has thousands. */
function taxesByRate({ columns: { taxRate } }: OrderTable, row: number, total: number): number[] {
  if (!taxRate) return [];
  const written = parseFloat(taxRate[row].replace(",", "."));
  return [written / 100, written].map((rate) => total * rate / (1 + rate));
}

function takeOffDiscounts(table: OrderTable, money: Money): void {
  const { amount, quantity } = money;
  const discounts = readDiscounts(table);
  const usual = discountKind(table, discounts, amount);
  const kinds = statedKinds(table).map((kind, row) => discounts[row] && kind || usual);
  const header = table.headers.discount!;
  const isPerUnit = /unit|each|per.?item/i.test(header);
  if (kinds.some((kind) => kind !== usual)) {
    table.ledger.remark(`took "${header}" as money in some rows and a percentage in others`);
  } else if (usual !== "amount") {
    table.ledger.remark(`took "${header}" as a ${usual === "percent" ? "percentage" : "fraction"} of the price`);
  } else if (!isPerUnit && !table.columns.orderDiscount && timesRepeated(ordersOf(table), discounts) > 2) {
    table.ledger.remark(`took "${header}" as the discount of a whole order`);
    moveColumn(table, "discount", "orderDiscount");
    money.orderDiscount = discounts;
    return;
  }
  amount.forEach((gross, row) => {
    const worth = { amount: isPerUnit ? Math.abs(quantity[row]) : 1, percent: gross / 100, fraction: gross };
    if (gross > 0) amount[row] = Math.max(0, gross - discounts[row] * worth[kinds[row]]);
  });
}
