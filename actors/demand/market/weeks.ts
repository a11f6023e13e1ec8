import { type Span, WEEK_DAYS, weekdayOf } from "../../../world/calendar.ts";
import type { PriceCalendar, ShopData } from "../../../world/catalogue.ts";
import { orderStarts } from "../../../world/order_starts.ts";
import { PriceList } from "../../../world/shop/price_list.ts";
import { inferPrices } from "./paid_prices.ts";

/** Older weeks say little of today, and a fit's time grows with their number. */
const MOST_WEEKS = 156;
/** A weekday's share of orders is drawn towards a seventh, as if by this many orders. */
const WEEKDAY_PRIOR_ORDERS = 3;

/** One week of a shop's past. Arrays are by product. */
export interface Week {
  firstDay: number;
  /** How much of a usual week's trade its days cover. Only the first and the last can be under 1. */
  exposure: number;
  orders: number;
  lines: Float32Array;
  units: Float32Array;
  /** The log of the price over the list price. */
  logPrice: Float32Array;
  /** The share of the week in which it was advertised. */
  featured: Float32Array;
}

/** A shop's past, week by week. */
export interface Past {
  weeks: Week[];
  /** From Monday: orders on that day over those on an average day. */
  weekdays: number[];
  /** By product: the first week in which it was on sale, or the number of weeks if it has not been. */
  firstWeek: Int32Array;
  /** By product: 1 if its past prices are known well enough to learn from. */
  priced: Uint8Array;
}

export function tabulate(shop: ShopData, span: Span): Past {
  const { products, orders } = shop;
  const starts = orderStarts(orders);
  const weekdays = weekdaysOf(orders.day.filter((_, line) => starts[line]), span);
  const end = span.end + (WEEK_DAYS + weekStartOf(shop.prices, span) - weekdayOf(span.end)) % WEEK_DAYS;
  const count = Math.min(MOST_WEEKS, Math.ceil((end - span.first) / WEEK_DAYS));
  const list = new PriceList(shop);
  const weeks = Array.from({ length: count }, (_, week): Week => {
    const firstDay = end - (count - week) * WEEK_DAYS;
    const covered = { first: Math.max(span.first, firstDay), end: Math.min(span.end, firstDay + WEEK_DAYS) };
    let exposure = 0;
    for (let day = covered.first; day < covered.end; day++) exposure += weekdays[weekdayOf(day)] / WEEK_DAYS;
    const { priceFactor, featured } = list.over(covered);
    const [lines, units] = [new Float32Array(products.length), new Float32Array(products.length)];
    return {
      firstDay,
      exposure,
      orders: 0,
      lines,
      units,
      logPrice: Float32Array.from(priceFactor, Math.log),
      featured,
    };
  });
  orders.product.forEach((product, line) => {
    const week = weeks[weekOf(weeks, orders.day[line])];
    if (!week) return;
    week.orders += starts[line];
    week.lines[product]++;
    week.units[product] += orders.quantity[line];
  });
  const firstWeek = firstWeeks(shop, weeks);
  return { weeks, weekdays, firstWeek, priced: inferPrices(shop, weeks, firstWeek, list) };
}

/** The index of the week that holds a day. It is no index for a day that is unknown, or older than all of them. */
export function weekOf(weeks: Week[], day: number): number {
  return Math.floor((day - weeks[0].firstDay) / WEEK_DAYS);
}

function weekdaysOf(orderDays: Float64Array, { first, end }: Span): number[] {
  const [orders, days] = [Array<number>(WEEK_DAYS).fill(0), Array<number>(WEEK_DAYS).fill(0)];
  for (const day of orderDays) if (!Number.isNaN(day)) orders[weekdayOf(day)]++;
  for (let day = first; day < end; day++) days[weekdayOf(day)]++;
  const perDay = orderDays.length / (end - first);
  const ratios = orders.map((count, at) => (count + WEEKDAY_PRIOR_ORDERS) / (days[at] * perDay + WEEKDAY_PRIOR_ORDERS));
  const total = ratios.reduce((sum, ratio) => sum + ratio);
  return ratios.map((ratio) => WEEK_DAYS * ratio / total);
}

/** Weeks start on the weekday when prices most often changed, so that few of them mix two prices. */
function weekStartOf(prices: PriceCalendar | undefined, { end }: Span): number {
  const changes = Array<number>(WEEK_DAYS).fill(0);
  changes[weekdayOf(end)] = 0.5;
  for (const day of prices?.day ?? []) if (day < end) changes[weekdayOf(day)]++;
  return changes.indexOf(Math.max(...changes));
}

/** A product counts as launched at its first sale where an even pace would so seldom have left it unsold that long. */
const CHANCE_OF_LATE_START = 0.001;

function firstWeeks({ products }: ShopData, weeks: Week[]): Int32Array {
  let total = 0;
  // Time is counted in orders, since a young shop's first weeks sell little of anything.
  const before = weeks.map(({ orders }) => (total += orders) - orders);
  return Int32Array.from(products, ({ availableFrom }, product) => {
    const first = weeks.findIndex(({ lines }) => lines[product] > 0);
    if (availableFrom !== undefined) {
      return Math.max(0, Math.min(first < 0 ? weeks.length : first, weekOf(weeks, availableFrom)));
    }
    const sold = weeks.reduce((sum, { lines }) => sum + lines[product], 0);
    return first > 0 && (1 - before[first] / total) ** sold < CHANCE_OF_LATE_START ? first : 0;
  });
}
