import { NONE, type Orders } from "../catalogue.ts";
import { isBlank } from "./cells.ts";
import type { OrderLines } from "./read_order_lines.ts";

/** Groups the standing lines by customer, in order of first appearance. Each guest's order is a customer. */
export function packOrders(lines: OrderLines, product: Int32Array): { orders: Orders; customerIds: string[] } {
  const { standing, customer, day } = lines;
  const orderOf = (row: number) => {
    const order = lines.table.columns.order?.[row] ?? "";
    return isBlank(order) ? "" : order;
  };
  // No customer's id starts with a space, since cells are trimmed.
  const histories = [...Map.groupBy(standing, (row) => customer[row] || (orderOf(row) ? ` ${orderOf(row)}` : row))];
  const orders: Orders = {
    offsets: new Int32Array(histories.length + 1),
    guest: new Uint8Array(histories.length),
    product: new Int32Array(standing.length),
    day: new Float64Array(standing.length),
    quantity: new Int32Array(standing.length),
    paidCents: new Float64Array(standing.length),
    basket: new Int32Array(standing.length).fill(NONE),
  };
  const when = (row: number) => Number.isNaN(day[row]) ? -Number.MAX_VALUE : day[row];
  const baskets = new Map<string, number>();
  let line = 0;
  let basketCount = 0;
  const customerIds = histories.map(([, history], index) => {
    // Some shops number each customer's orders from 1, so an earlier customer's basket is never reused.
    const firstBasket = basketCount;
    for (const row of history.sort((a, b) => when(a) - when(b))) {
      orders.product[line] = product[row];
      orders.day[line] = day[row];
      orders.quantity[line] = Math.max(1, Math.round(lines.quantity[row]));
      orders.paidCents[line] = lines.paidCents[row];
      const order = orderOf(row);
      if (order) {
        let basket = baskets.get(order) ?? NONE;
        if (basket < firstBasket) baskets.set(order, basket = basketCount++);
        orders.basket[line] = basket;
      }
      line++;
    }
    orders.offsets[index + 1] = line;
    orders.guest[index] = customer[history[0]] ? 0 : 1;
    return customer[history[0]];
  });
  return { orders, customerIds };
}
