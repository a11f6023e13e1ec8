import { join } from "node:path";
import { parseArgs } from "node:util";
import { toCsv } from "../analysis/tables/csv.ts";
import { columns, count } from "../control/cli/terminal.ts";
import { writeWhole } from "../workers/store/files.ts";
import { dateOf } from "../world/calendar.ts";
import { customerCount, NONE, type ShopData } from "../world/catalogue.ts";
import { InputError } from "../world/errors.ts";
import { loadShop } from "../world/import/load_shop.ts";
import { emptyCache, hardware, measureCommand, scratchFolder } from "./support/measure.ts";

/** Times `inspect --fit`, which imports, fits and calibrates, on a shop's orders and on many copies of them. */
export async function run(args: string[]): Promise<void> {
  const text = { type: "string" } as const;
  const { products, orders, times } =
    parseArgs({ args, options: { products: text, orders: text, times: { ...text, default: "10" } } }).values;
  if (!products || !orders) throw new InputError("Usage: bench scaling --products FILE --orders FILE [--times 10]");
  using scratch = scratchFolder();
  const shop = await loadShop({ products, orders });
  const environment = emptyCache(scratch.path);
  const fit = (path: string) =>
    measureCommand(["inspect", "--fit", "--products", products, "--orders", path], environment);
  // Embedding the products does not depend on the orders, so it is cached first.
  await fit(orders);
  const measured = [];
  for (const copies of [1, Number(times)]) {
    const path = join(scratch.path, `orders-${copies}.csv`);
    writeWhole(path, copyOrders(shop, copies));
    Deno.removeSync(join(environment.LMAGENT_CACHE, "shops"), { recursive: true });
    measured.push({ lines: copies * shop.orders.product.length, ...await fit(path) });
  }
  const [small, large] = measured;
  const ratio = (field: "lines" | "seconds" | "peakMegabytes") => (large[field] / small[field]).toFixed(1);
  console.log(hardware());
  console.log(columns([
    ["", "order lines", "seconds", "peak MB"],
    ...measured.map((
      { lines, seconds, peakMegabytes },
    ) => ["", count(lines), seconds.toFixed(1), count(peakMegabytes)]),
    ["ratio", ratio("lines"), ratio("seconds"), ratio("peakMegabytes")],
  ]));
}

/** Each copy has customers of its own. Dates, orders and prices stay, or the fit would skip all that needs them. */
function copyOrders({ products, orders }: ShopData, copies: number): string {
  const { offsets, product, basket, day, quantity, paidCents } = orders;
  const rows = Array.from({ length: copies * customerCount(orders) }, (_, customer) => {
    const original = customer % customerCount(orders);
    return Array.from({ length: offsets[original + 1] - offsets[original] }, (_, place) => {
      const line = offsets[original] + place;
      return {
        customer_id: `c${customer}`,
        order_id: basket[line] === NONE ? null : `${customer}-${basket[line]}`,
        product_id: products[product[line]].id,
        date: Number.isNaN(day[line]) ? null : dateOf(day[line]),
        quantity: quantity[line],
        unit_price: Number.isNaN(paidCents[line]) ? null : (paidCents[line] / 100).toFixed(2),
      };
    });
  }).flat();
  return toCsv(Object.keys(rows[0]), rows);
}
