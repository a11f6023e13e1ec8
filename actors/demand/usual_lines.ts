import { quantile } from "simple-statistics";
import { customerCount, type ShopData } from "../../world/catalogue.ts";
import type { Random } from "../../world/random.ts";
import { PriceList, REGULAR_PAID } from "../../world/shop/price_list.ts";
import type { Slopes } from "./market/effects.ts";
import { HOST_COUNT, type Launches } from "./market/launches.ts";
import { type Past, weekOf } from "./market/weeks.ts";

/** A product's lines are drawn from this many of its latest. */
const MOST_LINES = 256;
/** One that has never sold borrows this many from the product most like it. */
const BORROWED_LINES = 16;
/** A buyer draws from this share of them, and at least so many: those whose buyers are most like it in size. */
const ALIKE = { share: 0.25, least: 5 };
/** A customer's size is drawn towards the usual, as if by this many usual lines. */
const SIZE_PRIOR_LINES = 3;

/** Real order lines, for simulated ones to follow. Product `p` has those from `offsets[p]` up to `offsets[p + 1]`. */
export interface UsualLines {
  offsets: Int32Array;
  /** By line, rising within a product: the size of its buyer. */
  sizes: Float32Array;
  /** The units beyond the first, as they would have been at the list price. */
  extraUnits: Float32Array;
  /** What was paid for a unit over the shelf price, which variants, bulk prices and coupons move from 1. */
  markups: Float32Array;
  /** By product: its markup when no coupon is used, up to 1. It is lower where the list price is never asked. */
  usualMarkups: Float32Array;
  /** By customer: the mean log of how many more units it takes than others do of the same products. */
  customerSizes: Float32Array;
}

export interface LineTerms {
  units: number;
  markup: number;
}

export function findUsualLines(shop: ShopData, slopes: Slopes, { hosts }: Launches, past?: Past): UsualLines {
  const { products, orders, orders: { quantity, paidCents, day } } = shop;
  const byProduct = Map.groupBy(orders.product.keys(), (line) => orders.product[line]);
  const usualLogs = products.map((_, product) => {
    const own = byProduct.get(product) ?? [];
    return own.reduce((sum, line) => sum + Math.log(quantity[line]) / own.length, 0);
  });
  const lineSizes = new Float32Array(quantity.length);
  const customerSizes = Float32Array.from({ length: customerCount(orders) }, (_, customer) => {
    const [first, end] = [orders.offsets[customer], orders.offsets[customer + 1]];
    let total = 0;
    for (let line = first; line < end; line++) total += Math.log(quantity[line]) - usualLogs[orders.product[line]];
    lineSizes.fill(total / (end - first + SIZE_PRIOR_LINES), first, end);
    return lineSizes[first];
  });
  for (const own of byProduct.values()) own.sort((a, b) => (day[a] || 0) - (day[b] || 0));
  const kept = products.map((_, product) =>
    (byProduct.get(product)?.slice(-MOST_LINES) ?? byProduct.get(hosts[product * HOST_COUNT])?.slice(-BORROWED_LINES) ??
      [])
      .sort((a, b) => lineSizes[a] - lineSizes[b])
  );
  const list = new PriceList(shop);
  const offerAt = (line: number): { logPrice: number; featured: number } => {
    const [product, week] = [orders.product[line], past?.weeks[weekOf(past.weeks, day[line])]];
    const listed = list.factorOn(product, day[line]);
    return {
      logPrice: listed ? Math.log(listed) : week?.logPrice[product] ?? 0,
      featured: week?.featured[product] ?? 0,
    };
  };
  const lines = kept.flat();
  const markups = kept.map((own, product) =>
    own.map((line) => {
      const markup = paidCents[line] / ((products[product].priceCents ?? 0) * Math.exp(offerAt(line).logPrice));
      return Number.isFinite(markup) && byProduct.has(product) ? markup : 1;
    })
  );
  let end = 0;
  return {
    offsets: Int32Array.from([[], ...kept], ({ length }) => end += length),
    sizes: Float32Array.from(lines, (line) => lineSizes[line]),
    extraUnits: Float32Array.from(lines, (line) => {
      const [product, { logPrice, featured }] = [orders.product[line], offerAt(line)];
      return (quantity[line] - 1) *
        Math.exp(slopes.quantityPrice[product] * logPrice - slopes.quantityFeatured[product] * featured);
    }),
    markups: Float32Array.from(markups.flat()),
    usualMarkups: Float32Array.from(markups, (own) => own.length && Math.min(1, quantile(own, REGULAR_PAID)) || 1),
    customerSizes,
  };
}

/**
 * Draws the terms of a line from the product's real ones. With none, it is one unit at the shelf price.
 * @param size Of the buyer, as in `customerSizes`.
 * @param bulk The factor by which today's offer moves the units beyond the first.
 */
export function drawLine(usual: UsualLines, product: number, size: number, bulk: number, random: Random): LineTerms {
  const { offsets, sizes } = usual;
  const first = offsets[product];
  const count = offsets[product + 1] - first;
  if (count === 0) return { units: 1, markup: 1 };
  const below = placeOf(sizes, first, count, size - 1e-6);
  const upTo = placeOf(sizes, first, count, size + 1e-6);
  const width = Math.min(count, Math.max(ALIKE.least, ALIKE.share * count));
  // Reflecting at both ends keeps every line equally likely among buyers like the product's own.
  const place = Math.abs(below + (upTo - below) * random.next() + width * (random.next() - 0.5));
  const line = first + Math.min(count - 1, Math.floor(place < count ? place : 2 * count - place));
  return { units: 1 + Math.floor(usual.extraUnits[line] * bulk + random.next()), markup: usual.markups[line] };
}

/** How many of `count` rising values, from `first` on, are below a limit. */
function placeOf(values: Float32Array, first: number, count: number, limit: number): number {
  let low = 0, high = count;
  while (low < high) {
    const middle = low + high >>> 1;
    if (values[first + middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
