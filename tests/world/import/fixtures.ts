import assert from "node:assert/strict";
import { join } from "node:path";
import { InputError } from "../../../world/errors.ts";
import { loadShop } from "../../../world/import/load_shop.ts";
import { importSettings } from "../../../world/import/settings.ts";

const folder = Deno.makeTempDirSync({ prefix: "lmagent-import-" });
addEventListener("unload", () => Deno.removeSync(folder, { recursive: true }));
let files = 0;

/** Writes a scratch file and gives its path. */
export function file(content, name = "table.csv") {
  const path = join(folder, `${files++}-${name}`);
  Deno.writeFileSync(path, typeof content === "string" ? new TextEncoder().encode(content) : content);
  return path;
}

export const jsonLines = (records) => records.map((record) => JSON.stringify(record)).join("\n") + "\n";

/** Writes a query's result as Parquet and gives its path. */
export async function parquet(sql) {
  const { DuckDBInstance, quotedString } = await import("@duckdb/node-api");
  const path = file("", "table.parquet");
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await connection.run(`COPY (${sql}) TO ${quotedString(path)}`);
  connection.closeSync();
  instance.closeSync();
  return path;
}

/** The bytes of an .xlsx file, from rows by the name of their sheet. */
export async function workbook(sheets) {
  const { default: writeExcelFile } = await import("write-excel-file/node");
  const content = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: "yyyy-mm-dd hh:mm" }));
  return await writeExcelFile(content).toBuffer();
}

/** Loads a shop from the text of its files, and checks that each file's rows add up. */
export async function shopOf({ products, orders, prices, from, warn, ...settings }) {
  const shop = await loadShop({
    products: products && file(products),
    orders: Array.isArray(orders) ? orders.map((each) => file(each)) : orders && file(orders),
    prices: prices && file(prices),
    from,
    import: importSettings.parse(settings),
  }, { warn });
  for (const { read, kept, folded, skipped } of shop.report.files) assert.equal(kept + folded + skipped, read);
  return shop;
}

/** What a merchant would check: order lines, units and revenue. */
export async function totalsOf(files) {
  const { purchases, units, revenue } = (await shopOf(files)).report;
  return [purchases, units, revenue];
}

/** Each customer's purchases, as product ids. */
export function histories({ products, orders, customerIds }) {
  return customerIds.map((id, customer) => [
    id,
    ...[...orders.product.subarray(orders.offsets[customer], orders.offsets[customer + 1])].map((at) =>
      products[at].id
    ),
  ]);
}

/** The row numbers skipped in the last file, by reason. */
export const skippedRows = ({ report }) =>
  Object.fromEntries(report.files.at(-1).reasons.skipped.map(({ reason, rows }) => [reason, rows]));

export function refuses(loading, pattern) {
  return assert.rejects(loading, (error) => {
    assert.ok(error instanceof InputError, error.stack);
    assert.match(error.message, pattern);
    assert.doesNotMatch(error.message, /\n/);
    return true;
  });
}
