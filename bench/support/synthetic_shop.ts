import { join } from "node:path";
import { toCsv } from "../../analysis/tables/csv.ts";
import { dateOf, dayOf, WEEK_DAYS } from "../../world/calendar.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { Purpose, Random } from "../../world/random.ts";

const COLOURS = ["Red", "Blue", "Green", "Black", "White", "Grey", "Amber", "Violet", "Teal", "Silver"];
const [FIRST_DAY, DAYS] = [dayOf("2025-01-06"), 182];
const [ORDERS_EACH, LINES_EACH] = [4, 2];
const [MOST_CASES, OPTIONS] = [8000, 10];

/**
 * Writes a shop of any size, for timing only: variations on the built-in products, and as many customers, who each
 * place four orders of two lines in half a year, mostly of neighbouring products. Each product has one week's sale.
 * `cases` is for `predict`.
 */
export async function writeSyntheticShop(
  folder: string,
  size: number,
): Promise<Record<"products" | "orders" | "prices" | "cases", string>> {
  const { products: models } = await loadShop();
  const random = new Random(size, Purpose.study);
  const products = Array.from({ length: size }, (_, index) => {
    const { title, category, brand, priceCents } = models[Math.floor(index * models.length / size)];
    const cents = Math.round(priceCents! * (0.5 + random.next()));
    const money = { price: cents / 100, cost: Math.round(0.6 * cents) / 100 };
    return { product_id: `p${index}`, title: `${random.pick(COLOURS)} ${title} ${index}`, category, brand, ...money };
  });
  const orders = products.flatMap((_, customer) => {
    const home = Math.floor(size * random.next() ** 2);
    const days = Array.from({ length: ORDERS_EACH }, () => FIRST_DAY + random.below(DAYS)).sort((a, b) => a - b);
    return days.flatMap((day, order) =>
      Array.from({ length: LINES_EACH }, () => ({
        customer_id: `c${customer}`,
        order_id: `o${customer}-${order}`,
        date: dateOf(day),
        product_id: `p${random.next() < 0.7 ? (home + random.below(40)) % size : random.below(size)}`,
      }))
    );
  });
  const prices = products.flatMap(({ product_id, price }) => {
    const day = FIRST_DAY + WEEK_DAYS * (1 + random.below(DAYS / WEEK_DAYS - 2));
    const sale = { product_id, date: dateOf(day), price: Math.round(80 * price) / 100 };
    return [sale, { product_id, date: dateOf(day + WEEK_DAYS), price }];
  });
  const cases = products.slice(0, MOST_CASES).flatMap((_, customer) =>
    Array.from({ length: OPTIONS }, () => (
      { case_id: customer, customer_id: `c${customer}`, picks: 1, product_id: `p${random.below(size)}` }
    ))
  );
  const write = (name: string, rows: Record<string, string | number>[]): string => {
    const path = join(folder, `${name}.csv`);
    Deno.writeTextFileSync(path, toCsv(Object.keys(rows[0]), rows));
    return path;
  };
  return {
    products: write("products", products),
    orders: write("orders", orders),
    prices: write("prices", prices),
    cases: write("cases", cases),
  };
}
