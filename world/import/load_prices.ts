import type { PriceCalendar } from "../catalogue.ts";
import { parseFlag } from "./cells.ts";
import type { LoadedShop, ShopSource } from "./load_shop.ts";
import { readDates } from "./read_dates.ts";
import { PRICE, readNumbers, toCents } from "./read_numbers.ts";
import { readTable, requireColumn } from "./read_table.ts";

const COLUMNS = { product: "productid product sku", date: "date", price: "price", featured: "featured" };

/** Reads a price calendar. */
export async function loadPrices(path: string, shop: LoadedShop, source: ShopSource): Promise<PriceCalendar> {
  const table = await readTable(path, { what: "prices", layouts: [{ columns: COLUMNS }] }, source.import);
  const [ids] = (["product", "date", "price"] as const).map((field) => requireColumn(table, field));
  const indexOf = new Map(shop.products.map(({ id }, product) => [id, product]));
  const days = readDates(table, "date");
  const { price } = readNumbers(table, { price: PRICE });
  const rows = [...ids.keys()].filter((row) => indexOf.has(ids[row])).sort((a, b) => days[a] - days[b]);
  return {
    product: Int32Array.from(rows, (row) => indexOf.get(ids[row])!),
    day: Int32Array.from(rows, (row) => Math.floor(days[row])),
    priceCents: Float64Array.from(rows, (row) => toCents(price[row])),
    featured: Uint8Array.from(rows, (row) => Number(parseFlag(table.columns.featured?.[row] ?? "") ?? false)),
  };
}
