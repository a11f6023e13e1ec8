import { SHOPIFY } from "../layouts/names.ts";
import { isClose, type ListPrice, type Money, ordersOf, timesRepeated } from "./money.ts";
import { type OrderTable, productName } from "./order_table.ts";
import { CHARGE } from "./skip_charges.ts";

const DISCOUNT_LINE = /\b(discount|coupon|promo(tion)?|rabatt|remise|descuento|desconto|sconto|korting)\b/i;

/** Each pass prices products that share an order only with priced ones. Later passes find hardly any. */
const PRICING_PASSES = 4;

const sum = (rows: number[], values: Float64Array) => rows.reduce((total, row) => total + values[row], 0);

/** An order's amount, from whichever of its lines states it; NaN if none does. */
const stated = (rows: number[], values: Float64Array) =>
  values[rows.find((row) => !Number.isNaN(values[row])) ?? rows[0]];

/** Shares each order's total, discount and refund among its lines, and takes off the lines' own refunds. */
export function applyOrderAmounts(table: OrderTable, money: Money, listPrice: ListPrice): void {
  const { columns, headers } = table;
  if (columns.returned) takeOffReturnedUnits(money);
  if (!columns.orderDiscount) takeOffDiscountLines(table, money);
  if (!(columns.subtotal ?? columns.orderTotal ?? columns.orderDiscount ?? columns.orderRefund ?? columns.refund)) {
    return;
  }
  // A refund may have a row of its own under the order's id.
  const isCredit = (row: number) => money.quantity[row] < 0 || money.subtotal[row] < 0 || money.amount[row] < 0;
  const orders = ordersOf(table).flatMap((rows) => [...Map.groupBy(rows, isCredit).values()]);
  const isPriced = (rows: number[]) => rows.some((row) => !Number.isNaN(money.amount[row]));
  const sales = orders.filter((rows) => isPriced(rows) && !isCredit(rows[0]));
  // A total of discounts includes those of the lines, and a line's total may have its share taken off already.
  const isInclusive = table.layout.name === SHOPIFY || /total/i.test(headers.orderDiscount ?? "") || columns.total;
  const lowered = sales.filter((rows) =>
    discountOrder(rows, money, isInclusive ? money.beforeDiscount! : money.amount)
  );
  if (lowered.length && !columns.orderDiscount) {
    const header = headers.subtotal ?? headers.orderTotal;
    table.ledger.remark(
      `took "${header}" as paid where an order's lines add up to more (${lowered.length} of ${sales.length} orders)`,
    );
  }
  shareTotals(table, orders.filter((rows) => !isPriced(rows)), money, listPrice);

  // WooCommerce's "Quantity (- Refund)" has taken the refund off already.
  if (/refund/i.test(headers.quantity ?? "")) return;
  const repeated = timesRepeated(orders, money.refund) > 0 &&
    orders.some((rows) => rows.filter((row) => money.refund[row]).length > 1);
  if (repeated) table.ledger.remark(`took "${headers.refund}" as the refund of a whole order`);
  for (const rows of orders.filter((rows) => !isCredit(rows[0]))) {
    refund(rows, stated(rows, repeated ? money.refund : money.orderRefund), money);
    if (repeated) continue;
    for (const row of rows) refund([row], money.refund[row], money);
  }
}

/** Invoices and tills write an order's discount as a negative line among its goods. */
function takeOffDiscountLines(table: OrderTable, { amount, quantity, discountLines }: Money): void {
  const nameOf = (row: number) => table.columns.title?.[row] || productName(table, row);
  const isDiscount = (row: number) =>
    (amount[row] < 0 || quantity[row] < 0 && amount[row] > 0) && DISCOUNT_LINE.test(nameOf(row));
  if (!table.rows.some((_, row) => isDiscount(row))) return;
  for (const rows of ordersOf(table)) {
    const discounts = rows.filter(isDiscount);
    if (!discounts.length) continue;
    const goods = rows.filter((row) => amount[row] > 0 && quantity[row] > 0 && !CHARGE.test(nameOf(row)));
    // A negative line of something that the order also sold is its return, whatever it is called.
    if (!goods.length || goods.some((row) => discounts.some((other) => nameOf(other) === nameOf(row)))) continue;
    const off = discounts.reduce((total, row) => total + Math.abs(amount[row]), 0);
    const left = Math.max(0, 1 - off / sum(goods, amount));
    for (const row of goods) amount[row] *= left;
    for (const row of discounts) discountLines.add(row);
  }
}

function takeOffReturnedUnits({ quantity, returned, amount, refund, refunded }: Money): void {
  quantity.forEach((bought, row) => {
    if (!(bought > 0 && returned[row])) return;
    quantity[row] = Math.max(0, bought - Math.abs(returned[row]));
    amount[row] *= quantity[row] / bought;
    refund[row] = NaN;
    if (!quantity[row]) refunded.add(row);
  });
}

/**
 * Scales an order's priced lines down to what was paid for them all, and says whether it did. The order's discount
 * comes off `undiscounted`.
 */
function discountOrder(rows: number[], money: Money, undiscounted: Float64Array): boolean {
  const priced = rows.filter((row) => money.amount[row] >= 0);
  const [gross, net] = [sum(priced, undiscounted), sum(priced, money.amount)];
  const [subtotal, total, shipping] = [money.subtotal, money.orderTotal, money.shipping].map((all) =>
    stated(rows, all)
  );
  const discount = Math.abs(stated(rows, money.orderDiscount));
  // The discount may be free shipping. A lower subtotal says what the goods came to, whatever it was.
  const isSettled = subtotal < gross - 0.005 || isClose(discount, shipping);
  const paid = Math.min(...[net, subtotal, total || NaN, isSettled ? NaN : gross - discount].filter(Number.isFinite));
  if (!(net > 0 && paid < net - 0.005)) return false;
  for (const row of priced) money.amount[row] *= Math.max(0, paid) / net;
  return true;
}

/** Nothing says which line an order's refund was for, so each bears its share. */
function refund(rows: number[], given: number, money: Money): void {
  const goods = sum(rows, money.amount);
  if (!given || !(goods > 0)) return;
  const tax = stated(rows, money.tax) || 0;
  // Tax that was added to the price is given back with it.
  const wasAdded = stated(rows, money.orderTotal) >= goods + tax + (stated(rows, money.shipping) || 0) - 0.02;
  const left = 1 - Math.abs(given) / (wasAdded ? goods + tax : goods);
  for (const row of rows) {
    if (left < 1e-9) money.refunded.add(row);
    else money.amount[row] *= left;
  }
}

/** Where only whole orders have amounts, shares each among its lines in proportion to their usual prices. */
function shareTotals(table: OrderTable, orders: number[][], money: Money, listPrice: ListPrice): void {
  const totals = orders.map((rows) => {
    const subtotal = stated(rows, money.subtotal);
    const extras = (stated(rows, money.tax) || 0) + (stated(rows, money.shipping) || 0);
    return { rows, total: Number.isNaN(subtotal) ? stated(rows, money.orderTotal) - extras : subtotal };
  }).filter(({ total }) => !Number.isNaN(total));
  const units = money.quantity.map(Math.abs);
  const learnt = new Map<string, number>();
  const usual = (row: number) => units[row] * (listPrice(table, row) || (learnt.get(productName(table, row)) ?? NaN));
  /** The lines with no usual price, and what the others leave of the total for each of their units. */
  const restOf = (rows: number[], total: number) => {
    const unpriced = rows.filter((row) => Number.isNaN(usual(row)));
    const rest = rows.reduce((left, row) => left - (usual(row) || 0), Math.abs(total));
    return { unpriced, price: rest / sum(unpriced, units) };
  };
  for (let pass = 0; pass < PRICING_PASSES; pass++) {
    const found = totals.map(({ rows, total }) => restOf(rows, total))
      .filter(({ unpriced, price }) => unpriced.length === 1 && price > 0 && price < Infinity);
    for (const [name, sales] of Map.groupBy(found, ({ unpriced }) => productName(table, unpriced[0]))) {
      learnt.set(name, Float64Array.from(sales, ({ price }) => price).sort()[sales.length >> 1]);
    }
  }
  for (const { rows, total } of totals) {
    const { unpriced, price } = restOf(rows, total);
    const weights = rows.map((row) =>
      unpriced.length && !(price > 0) ? units[row] : usual(row) || units[row] * price || 0
    );
    const whole = weights.reduce((a, b) => a + b);
    rows.forEach((row, at) => money.amount[row] = whole ? total * weights[at] / whole : 0);
  }
  if (totals.some(({ rows }) => rows.length > 1)) {
    table.ledger.remark(
      `shared each order's "${table.headers.subtotal ?? table.headers.orderTotal}" among its products`,
    );
  }
}
