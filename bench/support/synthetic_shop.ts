import { join } from "node:path";
import { toCsv } from "../../analysis/tables/csv.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { Purpose, Random } from "../../world/random.ts";

const COLOURS = ["Red", "Blue", "Green", "Black", "White", "Grey", "Amber", "Violet", "Teal", "Silver"];

/**
 * Writes a shop of any size, for timing only: variations on the built-in products, and as many customers, who buy
 * eight products each, mostly neighbouring ones. Returns the flags that name its files.
 */
export async function writeSyntheticShop(folder: string, size: number): Promise<string[]> {
  const { products: models } = await loadShop();
  const random = new Random(size, Purpose.study);
  const products = Array.from({ length: size }, (_, index) => {
    const { title, category, brand, priceCents } = models[Math.floor(index * models.length / size)];
    const price = Math.round(priceCents! * (0.5 + random.next())) / 100;
    return { product_id: `p${index}`, title: `${random.pick(COLOURS)} ${title} ${index}`, category, brand, price };
  });
  const orders = products.flatMap((_, customer) => {
    const home = Math.floor(size * random.next() ** 2);
    return Array.from({ length: 8 }, () => ({
      customer_id: `c${customer}`,
      product_id: `p${random.next() < 0.7 ? (home + random.below(40)) % size : random.below(size)}`,
    }));
  });
  return Object.entries({ products, orders }).flatMap(([name, rows]) => {
    const path = join(folder, `${name}-${size}.csv`);
    Deno.writeTextFileSync(path, toCsv(Object.keys(rows[0]), rows));
    return [`--${name}`, path];
  });
}
