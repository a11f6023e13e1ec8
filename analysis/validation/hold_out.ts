import { customerCount, type Orders } from "../../world/catalogue.ts";

/** The orders of some customers, each cut to its first `lengthOf` lines. */
export function keepOrders(orders: Orders, customers: number[], lengthOf = (_customer: number) => Infinity): Orders {
  const offsets = new Int32Array(customers.length + 1);
  const lines: number[] = [];
  customers.forEach((customer, place) => {
    const first = orders.offsets[customer];
    const end = Math.min(orders.offsets[customer + 1], first + lengthOf(customer));
    for (let line = first; line < end; line++) lines.push(line);
    offsets[place + 1] = lines.length;
  });
  return {
    offsets,
    guest: Uint8Array.from(customers, (customer) => orders.guest[customer]),
    ...orders.segment && { segment: Uint8Array.from(customers, (customer) => orders.segment![customer]) },
    product: Int32Array.from(lines, (line) => orders.product[line]),
    day: Float64Array.from(lines, (line) => orders.day[line]),
    quantity: Int32Array.from(lines, (line) => orders.quantity[line]),
    paidCents: Float64Array.from(lines, (line) => orders.paidCents[line]),
    basket: Int32Array.from(lines, (line) => orders.basket[line]),
    ...orders.variant && { variant: Int32Array.from(lines, (line) => orders.variant![line]) },
  };
}

export function everyCustomer(orders: Orders): number[] {
  return Array.from({ length: customerCount(orders) }, (_, customer) => customer);
}
