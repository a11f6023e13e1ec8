import { NONE, type Orders, type ShopData } from "../../catalogue.ts";
import { orderOf } from "./order_table.ts";
import type { OrderLines } from "./read_order_lines.ts";
import { readSegments } from "./read_segments.ts";

/** Groups the standing lines by customer, in order of first appearance. Each guest's order is a customer. */
export function packOrders(
  lines: OrderLines,
  product: Int32Array,
): Pick<ShopData, "orders" | "segmentNames"> & { customerIds: string[] } {
  const { standing, customer, day, sequence } = lines;
  const { offsets, grouped } = groupByBuyer(lines);
  const orders: Orders = {
    offsets,
    guest: new Uint8Array(offsets.length - 1),
    product: new Int32Array(standing.length),
    day: new Float64Array(standing.length),
    quantity: new Int32Array(standing.length),
    paidCents: new Float64Array(standing.length),
    basket: new Int32Array(standing.length).fill(NONE),
  };
  if (standing.some((row) => lines.stars[row] > 0)) orders.stars = new Uint8Array(standing.length);
  const isTimed = standing.some((row) => !Number.isNaN(day[row]) || !Number.isNaN(sequence[row]));
  const known = (time: number) => Number.isNaN(time) ? -Number.MAX_VALUE : time;
  const byTime = (a: number, b: number) =>
    known(day[a]) - known(day[b]) || known(sequence[a]) - known(sequence[b]) || a - b;
  let basketCount = 0;
  const customerIds = Array.from(orders.guest, (_, buyer) => {
    const [first, end] = [offsets[buyer], offsets[buyer + 1]];
    if (isTimed) grouped.subarray(first, end).sort(byTime);
    // Some shops number each customer's orders from 1, so an earlier customer's basket is never reused.
    const baskets = new Map<string, number>();
    for (let line = first; line < end; line++) {
      const row = grouped[line];
      const units = Math.max(1, Math.round(lines.quantity[row]));
      orders.product[line] = product[row];
      orders.day[line] = day[row];
      orders.quantity[line] = units;
      // Goods sold by weight become whole units, and their line keeps its amount.
      orders.paidCents[line] = lines.paidCents[row] * (lines.quantity[row] / units);
      if (orders.stars) orders.stars[line] = Math.round(lines.stars[row]) || 0;
      const order = orderOf(lines, row);
      if (order) orders.basket[line] = baskets.getOrInsertComputed(order, () => basketCount++);
    }
    orders.guest[buyer] = customer[grouped[first]] ? 0 : 1;
    return customer[grouped[first]];
  });
  const variant = variantsOf(lines, grouped, orders.product);
  if (variant) orders.variant = variant;
  const segments = readSegments(lines, orders, grouped);
  if (!segments) return { orders, customerIds };
  return { orders: { ...orders, segment: segments.ofCustomer }, segmentNames: segments.names, customerIds };
}

/** Numbers each product's variants, by the SKU or the name under which they were sold. */
function variantsOf({ columns }: OrderLines, grouped: Int32Array, product: Int32Array): Int32Array | undefined {
  const names = columns.sku ?? (columns.product ? undefined : columns.title);
  if (!names) return;
  const numbers = new Map<number, Map<string, number>>();
  const variant = grouped.map((row, line) => {
    const own = numbers.getOrInsertComputed(product[line], () => new Map());
    return own.getOrInsert(names[row] || (columns.title?.[row] ?? ""), own.size);
  });
  return variant.some(Boolean) ? variant : undefined;
}

/** A counting sort, since a list for each of many customers costs several times as much. */
function groupByBuyer(lines: OrderLines): { offsets: Int32Array; grouped: Int32Array } {
  const numbers = new Map<string | number, number>();
  let last = { name: undefined as string | number | undefined, buyer: 0 };
  const buyers = lines.standing.map((row) => {
    // No customer's id starts with a space, since cells are trimmed.
    const name = lines.customer[row] || (orderOf(lines, row) ? ` ${orderOf(lines, row)}` : row);
    // A buyer's lines mostly stand together, which spares the look-up.
    if (name !== last.name) last = { name, buyer: numbers.getOrInsert(name, numbers.size) };
    return last.buyer;
  });
  const offsets = new Int32Array(numbers.size + 1);
  for (const buyer of buyers) offsets[buyer + 1]++;
  for (let buyer = 0; buyer < numbers.size; buyer++) offsets[buyer + 1] += offsets[buyer];
  const next = offsets.slice();
  const grouped = new Int32Array(buyers.length);
  buyers.forEach((buyer, at) => grouped[next[buyer]++] = lines.standing[at]);
  return { offsets, grouped };
}
