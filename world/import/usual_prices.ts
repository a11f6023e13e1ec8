import { quantile } from "simple-statistics";
import { spanOf } from "../calendar.ts";
import type { ShopData } from "../catalogue.ts";
import { PriceList, REGULAR_PAID } from "../shop/price_list.ts";

/**
 * A calendar's prices are offers against the list price. Where a product has no list price, or one at which it never
 * sold, that would make an offer of its usual price. So it is listed, in place, at the nearest price that it did have.
 */
export function listAtUsualPrices(shop: ShopData): void {
  const { products, orders, prices } = shop;
  if (!prices) return;
  const { firstDay } = new PriceList(shop);
  const end = spanOf(orders)?.end ?? -Infinity;
  const earlier = Map.groupBy(
    orders.product.keys().filter((line) => orders.day[line] < firstDay[orders.product[line]]),
    (line) => orders.product[line],
  );
  for (const [product, rows] of Map.groupBy(prices.product.keys(), (row) => prices.product[row])) {
    const listed = products[product].priceCents || Infinity;
    const past = rows.filter((row) => prices.day[row] < end).map((row) => prices.priceCents[row]);
    const paid = earlier.get(product)?.map((line) => orders.paidCents[line] || listed).filter(Number.isFinite);
    if (paid?.length) past.push(Math.min(listed, Math.round(quantile(paid, REGULAR_PAID))));
    const known = past.length ? past : listed < Infinity ? [listed] : rows.map((row) => prices.priceCents[row]);
    products[product].priceCents = Math.min(Math.max(...known), Math.max(Math.min(...known), listed));
  }
}
