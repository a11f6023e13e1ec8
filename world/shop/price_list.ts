import type { Span } from "../calendar.ts";
import type { ShopData } from "../catalogue.ts";

/** The quantile of prices paid that is taken for the regular one. Sales and coupons lie below it. */
export const REGULAR_PAID = 0.9;

/** What the price calendar says of some days. Arrays are by product. */
export interface Listed {
  /** The price over the list price; 1 before a product's first row. Where it changes, the mean over the days. */
  priceFactor: Float64Array<ArrayBuffer>;
  /** The share of the days on which it is advertised. */
  featured: Float32Array;
}

/** Looks prices up in a shop's calendar. A shop without one always has its list prices. */
export class PriceList {
  /** By product, the day of its first row; infinite if it has none. */
  readonly firstDay: Float64Array;
  readonly #rows: Map<number, number[]>;

  constructor(private readonly shop: Pick<ShopData, "products" | "prices">) {
    const { products, prices } = shop;
    this.#rows = Map.groupBy(prices?.product.keys() ?? [], (row) => prices!.product[row]);
    this.firstDay = new Float64Array(products.length).fill(Infinity);
    for (const [product, [first]] of this.#rows) this.firstDay[product] = prices!.day[first];
  }

  over({ first, end }: Span): Listed {
    const { products, prices } = this.shop;
    const listed = {
      priceFactor: new Float64Array(products.length).fill(1),
      featured: new Float32Array(products.length),
    };
    for (const [product, rows] of this.#rows) {
      for (let at = Math.max(0, this.#placeOn(rows, first)); at < rows.length && prices!.day[rows[at]] < end; at++) {
        const until = Math.min(end, prices!.day[rows[at + 1]] ?? Infinity);
        const share = (until - Math.max(first, prices!.day[rows[at]])) / (end - first);
        listed.priceFactor[product] += share * (this.#factorOf(product, rows[at]) - 1);
        listed.featured[product] += share * prices!.featured[rows[at]];
      }
    }
    return listed;
  }

  /** A product's price over its list price on one day; undefined before its first row. */
  factorOn(product: number, day: number): number | undefined {
    if (!(day >= this.firstDay[product])) return;
    const rows = this.#rows.get(product)!;
    return this.#factorOf(product, rows[this.#placeOn(rows, day)]);
  }

  /** The days within a span on which some product's price, or its being advertised, changes. */
  changesIn({ first, end }: Span): Set<number> {
    const { day, priceCents, featured } = this.shop.prices ?? {};
    const changes = [...this.#rows.values()].flatMap((rows) =>
      rows.filter((row, at) =>
        priceCents![row] !== priceCents![rows[at - 1]] || featured![row] !== featured![rows[at - 1]]
      )
    );
    return new Set(changes.map((row) => day![row]).filter((day) => first <= day && day < end));
  }

  /** The import has given every product in the calendar a list price. */
  #factorOf(product: number, row: number): number {
    const { products, prices } = this.shop;
    return prices!.priceCents[row] / products[product].priceCents!;
  }

  /** The place among a product's rows of the one that holds on a day, or -1. */
  #placeOn(rows: number[], day: number): number {
    let [low, high] = [-1, rows.length - 1];
    while (low < high) {
      const middle = low + high + 1 >> 1;
      if (this.shop.prices!.day[rows[middle]] <= day) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
