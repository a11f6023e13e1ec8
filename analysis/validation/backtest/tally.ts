import type { Span } from "../../../world/calendar.ts";
import type { ShopData } from "../../../world/catalogue.ts";
import { orderStarts } from "../../../world/order_starts.ts";
import { PriceList } from "../../../world/shop/price_list.ts";
import type { Totals } from "../../forecast/forecast.ts";

/** How much a whole day's orders count. */
export type Weighting = (day: number) => number;

export interface Tally {
  /** `buyers` is a count only where every weight is 0 or 1. */
  totals: Totals;
  /** This and the next are by product. */
  lines: Float64Array;
  units: Float64Array;
}

export function within({ first, end }: Span): Weighting {
  return (day) => Number(first <= day && day < end);
}

/** Weights that halve with age, and over the days of `past` add up to `days`. */
export function fading(past: Span, halfLifeDays: number, days: number): Weighting {
  const kept = 0.5 ** (1 / halfLifeDays);
  const total = (1 - kept ** (past.end - past.first)) / (1 - kept);
  return (day) => kept ** (past.end - 1 - day) * days / total;
}

/** Returns a function that adds up a shop's dated orders, as a forecast's totals count them. */
export function tallyOf(shop: ShopData): (weighting: Weighting) => Tally {
  const { products, orders: { offsets, guest, product, day, quantity, paidCents } } = shop;
  const [starts, list] = [orderStarts(shop.orders), new PriceList(shop)];
  const unitCents = paidCents.map((paid, line) =>
    Number.isNaN(paid)
      ? (products[product[line]].priceCents ?? 0) * (list.factorOn(product[line], day[line]) ?? 1)
      : paid
  );
  return (weighting) => {
    const totals = { orders: 0, lines: 0, units: 0, revenue: 0, buyers: 0, newCustomers: 0 };
    const [lines, units] = [new Float64Array(products.length), new Float64Array(products.length)];
    guest.forEach((isGuest, customer) => {
      let bought = false;
      for (let line = offsets[customer]; line < offsets[customer + 1]; line++) {
        const weight = weighting(Math.floor(day[line]));
        if (!weight) continue;
        bought = true;
        lines[product[line]] += weight;
        units[product[line]] += weight * quantity[line];
        totals.orders += weight * starts[line];
        totals.lines += weight;
        totals.units += weight * quantity[line];
        totals.revenue += weight * quantity[line] * unitCents[line] / 100;
        if (line === offsets[customer] && !isGuest) totals.newCustomers += weight;
      }
      totals.buyers += Number(bought);
    });
    return { totals, lines, units };
  };
}
