import { loadShop } from "../../world/import/load_shop.ts";
import { Purpose, Random } from "../../world/random.ts";

/**
 * Orders for the built-in products. A customer mostly buys in one category and the next, and early products sell best.
 * One in twenty is a heavy buyer. Lines are `[customer, product id, day from 0 to 99]`, oldest first.
 */
export async function inventOrders(customers, seed = 1) {
  const { products } = await loadShop();
  const categories = [...Map.groupBy(products, ({ category }) => category).values()];
  const random = new Random(seed, Purpose.study);
  const lines = [];
  for (let customer = 0; customer < customers; customer++) {
    const home = random.below(categories.length);
    const days = Array.from({ length: customer % 20 ? 2 + random.below(6) : 20 }, () => random.below(100));
    for (const day of days.sort((a, b) => a - b)) {
      const members = categories[(home + Math.floor(categories.length * random.next() ** 4)) % categories.length];
      lines.push([`c${customer}`, members[Math.floor(members.length * random.next() ** 2)].id, day]);
    }
  }
  return lines;
}

/** Writes the files of a shop with these orders into a sandbox, and returns a scenario that names them. */
export async function writeShop(box, lines, name = "orders.csv") {
  const { products } = await loadShop();
  const quoted = (cells) => cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join();
  const date = (day) => new Date(Date.UTC(2024, 0, 1 + day)).toISOString().slice(0, 10);
  const catalogue = products.map(({ id, title, category, priceCents }) => [id, title, category, priceCents / 100]);
  const orders = lines.map(([customer, product, day]) => [customer, product, date(day)]);
  return {
    products: box.write("products.csv", ["product_id,title,category,price", ...catalogue.map(quoted)].join("\n")),
    orders: box.write(name, ["customer_id,product_id,date", ...orders.map(quoted)].join("\n")),
  };
}
