import { median } from "simple-statistics";
import type { Orders } from "../../world/catalogue.ts";

const PERIOD_DAYS = 14;
/** A period without a sale shows no price, so slow sellers would be seen only in their good periods. */
const LEAST_LINES_PER_PERIOD = 4;
/** In log price. Less is rounding. */
const LEAST_PRICE_CHANGE = 0.03;
/** With fewer, the standard error is itself a guess. */
const LEAST_REPRICED_PRODUCTS = 8;
const LARGEST_STANDARD_ERROR = 0.4;
const CENTRING_SWEEPS = 10;

/** One product in one period. */
interface Cell {
  period: number;
  logPrice: number;
  logPurchases: number;
}

/**
 * The price elasticity of purchases, from products whose own price changed: minus the slope of log purchases on log price,
 * by product and fortnight, net of each product's level and each fortnight's. Null unless it is clearly positive and
 * well measured. Purchases are order lines, not units, and prices are compared only at equal quantities, so that a
 * discount for buying more does not pass for demand.
 */
export function estimateElasticity(orders: Orders): number | null {
  const lines = orders.product.map((_, line) => line)
    .filter((line) => orders.paidCents[line] > 0 && !Number.isNaN(orders.day[line]));
  const isGuest = new Uint8Array(orders.product.length);
  orders.guest.forEach((guest, customer) =>
    isGuest.fill(guest, orders.offsets[customer], orders.offsets[customer + 1])
  );
  const products = [...Map.groupBy(lines, (line) => orders.product[line]).values()]
    .map((own) => cellsOf(orders, isGuest, own));
  const repricedCount = products.filter((cells) => cells.some(({ logPrice }) => logPrice !== 0)).length;
  if (repricedCount < LEAST_REPRICED_PRODUCTS) return null;

  const periods = [...Map.groupBy(products.flat(), ({ period }) => period).values()];
  for (let sweep = 0; sweep < CENTRING_SWEEPS; sweep++) [...periods, ...products].forEach(centre);
  const variation = sumOver(products.flat(), ({ logPrice }) => logPrice ** 2);
  // Prices that all moved together cannot be told from the season.
  if (variation < LEAST_REPRICED_PRODUCTS * LEAST_PRICE_CHANGE ** 2) return null;
  const slope = sumOver(products.flat(), ({ logPrice, logPurchases }) => logPrice * logPurchases) / variation;
  // A product's errors go together from one period to the next, so they are summed before they are squared.
  const errors = products.map((cells) =>
    sumOver(cells, (cell) => cell.logPrice * (cell.logPurchases - slope * cell.logPrice))
  );
  const standardError = Math.sqrt(sumOver(errors, (error) => error ** 2)) / variation;
  return standardError <= LARGEST_STANDARD_ERROR && -slope > 3 * standardError ? -slope : null;
}

/** The cells of one product, given its lines; none if it sold too slowly. */
function cellsOf({ day, quantity, paidCents }: Orders, isGuest: Uint8Array, lines: number[]): Cell[] {
  const periods = Map.groupBy(lines, (line) => Math.floor(day[line] / PERIOD_DAYS));
  if (lines.length < LEAST_LINES_PER_PERIOD * periods.size) return [];
  // Account holders and guests often have different price lists.
  const termsOf = (line: number) => 2 * quantity[line] + isGuest[line];
  const usualCents = new Map<number, number>();
  for (const [terms, alike] of Map.groupBy(lines, termsOf)) {
    usualCents.set(
      terms,
      median(alike.map((line) => paidCents[line])),
    );
  }
  return Array.from(periods, ([period, sold]) => {
    // The middle line, so that one customer's private price is not taken for everybody's.
    const change = median(sold.map((line) => Math.log(paidCents[line] / usualCents.get(termsOf(line))!)));
    const logPrice = Math.abs(change) < LEAST_PRICE_CHANGE ? 0 : change;
    return { period, logPrice, logPurchases: Math.log(sold.length) };
  });
}

function centre(cells: Cell[]): void {
  for (const field of ["logPrice", "logPurchases"] as const) {
    const mean = sumOver(cells, (cell) => cell[field]) / cells.length;
    for (const cell of cells) cell[field] -= mean;
  }
}

function sumOver<T>(items: T[], valueOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + valueOf(item), 0);
}
