import { customerCount, NONE, type Orders } from "./catalogue.ts";

/**
 * By line, 1 where a new order begins. An order is the lines that share its number or, without numbers, a customer's
 * lines of one day. With neither, each line is an order.
 */
export function orderStarts(orders: Orders): Uint8Array {
  const { offsets, basket, day } = orders;
  const starts = new Uint8Array(basket.length);
  for (let customer = 0; customer < customerCount(orders); customer++) {
    const seen = new Set<number>();
    for (let line = offsets[customer]; line < offsets[customer + 1]; line++) {
      const key = basket[line] === NONE ? Math.floor(day[line]) + 0.5 : basket[line];
      starts[line] = Number(Number.isNaN(key) || seen.size < seen.add(key).size);
    }
  }
  return starts;
}
