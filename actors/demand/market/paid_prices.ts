import { median } from "simple-statistics";
import type { ShopData } from "../../../world/catalogue.ts";
import type { PriceList } from "../../../world/shop/price_list.ts";
import { EFFECTS } from "./effects.ts";
import { type Week, weekOf } from "./weeks.ts";

/** A week without a sale shows no price, so a slow seller would be seen only in its good weeks. */
const LEAST_SHARE_OF_WEEKS = 0.5;
/** In log price. One gift or slip of the keyboard must not make a week's price. */
const WIDEST_GAP = 1.2;
/** The weeks that make a product's usual terms count half as much for each this many that have passed. */
const USUAL_HALF_LIFE_WEEKS = 6;

/** What was paid for one product in one week, as logs of the price over the usual one. */
interface Cell {
  count: number;
  sum: number;
  squares: number;
}

/**
 * Fills in the weeks' prices from those paid, wherever the calendar gives none. Returns, by product, 1 if its prices
 * are known well enough to learn from.
 */
export function inferPrices(shop: ShopData, weeks: Week[], firstWeek: Int32Array, list: PriceList): Uint8Array {
  const seen = cellsOf(shop, weeks, list);
  const trust = trustIn([...seen.values()].map((cells) => [...cells.values()]));
  return Uint8Array.from(firstWeek, (first, product) => {
    const cells = seen.get(product) ?? new Map<number, Cell>();
    const sold = [...cells.keys()];
    const usual = meanOf([...cells.values()]);
    let [known, next] = [0, 0];
    for (let week = first; week < weeks.length; week++) {
      const listed = list.firstDay[product] <= weeks[week].firstDay;
      known += Number(listed || cells.has(week));
      if (listed || sold.length === 0) continue;
      while (next + 1 < sold.length && Math.abs(sold[next + 1] - week) < Math.abs(sold[next] - week)) next++;
      const { count, sum } = cells.get(sold[next])!;
      weeks[week].logPrice[product] = usual + trust(count) * (sum / count - usual);
    }
    if (sold.length > 0 && list.firstDay[product] === Infinity) centre(weeks.slice(first), product);
    return Number(known > 0 && known >= LEAST_SHARE_OF_WEEKS * (weeks.length - first));
  });
}

/**
 * A product without a price plan is taken to go on as lately, with its occasional sales. So its list price stands for
 * the one steady price that would have sold as much, and its weeks are measured from that.
 */
function centre(weeks: Week[], product: number): void {
  const { prior: elasticity } = EFFECTS.price;
  let [total, weights] = [0, 0];
  weeks.forEach(({ logPrice }, week) => {
    const weight = 0.5 ** ((weeks.length - week) / USUAL_HALF_LIFE_WEEKS);
    total += weight * Math.exp(-elasticity * logPrice[product]);
    weights += weight;
  });
  for (const { logPrice } of weeks) logPrice[product] += Math.log(total / weights) / elasticity;
}

/** By product and then by week, in order. */
function cellsOf({ orders }: ShopData, weeks: Week[], list: PriceList): Map<number, Map<number, Cell>> {
  const { product, day, quantity, paidCents, variant } = orders;
  const isGuest = new Uint8Array(product.length);
  orders.guest.forEach((guest, customer) =>
    isGuest.fill(guest, orders.offsets[customer], orders.offsets[customer + 1])
  );
  const lines = product.map((_, line) => line).filter((line) =>
    paidCents[line] > 0 && day[line] >= weeks[0].firstDay && day[line] < list.firstDay[product[line]]
  );
  const seen = new Map<number, Map<number, Cell>>();
  for (const [id, own] of Map.groupBy(lines, (line) => product[line])) {
    const cells: Cell[] = [];
    // A dearer variant, a discount for buying more or another price list for guests must not pass for a change of price.
    for (
      const alike of Map.groupBy(own, (line) => ((variant?.[line] ?? 0) * 2 ** 32 + quantity[line]) * 2 + isGuest[line])
        .values()
    ) {
      if (alike.length < 2) continue;
      const usualCents = median(alike.map((line) => paidCents[line]));
      for (const line of alike) {
        const gap = Math.max(-WIDEST_GAP, Math.min(WIDEST_GAP, Math.log(paidCents[line] / usualCents)));
        const cell = cells[weekOf(weeks, day[line])] ??= { count: 0, sum: 0, squares: 0 };
        cell.count++;
        cell.sum += gap;
        cell.squares += gap ** 2;
      }
    }
    seen.set(id, new Map([...cells.entries()].filter(([, cell]) => cell)));
  }
  return seen;
}

function meanOf(cells: Cell[]): number {
  return cells.reduce((total, { sum }) => total + sum, 0) / cells.reduce((total, { count }) => total + count, 0);
}

/**
 * Coupons and variants make one buyer's price differ from the next one's. Returns how far to believe the mean of so
 * many lines, by how much prices vary between weeks beside how much they vary within one (regression calibration).
 */
function trustIn(products: Cell[][]): (count: number) => number {
  let [within, withinCount, between, betweenCount, lines] = [0, 0, 0, 0, 0];
  for (const cells of products.filter(({ length }) => length > 1)) {
    const usual = meanOf(cells);
    for (const { count, sum, squares } of cells) {
      within += squares - sum ** 2 / count;
      withinCount += count - 1;
      between += count * (sum / count - usual) ** 2;
      lines += count * (1 - 1 / cells.length);
    }
    betweenCount += cells.length - 1;
  }
  const noise = Math.max(0, within / (withinCount || 1));
  // Shuffled prices still differ a little between weeks, by up to about this much more than expected.
  const luck = 1 + 3 * Math.sqrt(2 / (betweenCount || 1) + 2 / (withinCount || 1));
  const signal = between > luck * noise * betweenCount ? (between - noise * betweenCount) / lines : 0;
  return (count) => signal && signal / (signal + noise / count);
}
