import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { dayOf } from "../calendar.ts";
import { noOrders, type ShopData } from "../catalogue.ts";
import { type FileReport, type ImportReport, reportFile, reportShop } from "./import_report.ts";
import { joinOrders } from "./join_orders.ts";
import { NO_COLUMN } from "./layout.ts";
import { ORDER_LAYOUTS, type OrderField, PRODUCT_LAYOUTS, type ProductField } from "./layouts.ts";
import { loadPrices } from "./load_prices.ts";
import { packOrders } from "./pack_orders.ts";
import { productsFromOrders } from "./products_from_orders.ts";
import { readOrderLines } from "./read_order_lines.ts";
import { readProducts } from "./read_products.ts";
import { cannotRead, readTable, requireColumn, type Table } from "./read_table.ts";
import { type ImportSettings, importSettings } from "./settings.ts";

export { describeImport } from "./describe_import.ts";
export type { ImportReport };

/** Where a shop comes from. A scenario has these keys. */
export interface ShopSource {
  products?: string;
  orders?: string | string[];
  prices?: string;
  /** An ISO date. The orders are read as they stood before that day. */
  from?: string;
  import?: ImportSettings;
}

export interface LoadedShop extends ShopData {
  report: ImportReport;
  /**
   * By customer, the order file's name for them (an email in lower case; "" for a guest). It is personal data, so it
   * is not enumerable: spreading, cloning or serialising the shop leaves it behind.
   */
  readonly customerIds: string[];
}

/**
 * Loads a shop from the user's files, or the built-in shop if there are none. A file of transactions, given as either
 * or both, serves as catalogue and orders. Throws `InputError` for a file that cannot be read in one way only.
 */
export async function loadShop(source: ShopSource = {}): Promise<LoadedShop> {
  const shop = await loadSales(source);
  if (source.prices) shop.prices = await loadPrices(source.prices, shop, source);
  return shop;
}

async function loadSales(source: ShopSource): Promise<LoadedShop> {
  const { products, import: settings = importSettings.parse({}) } = source;
  const [orders] = [source.orders].flat();
  const endDay = source.from ? dayOf(source.from) : Infinity;
  if (orders && (!products || resolve(products) === resolve(orders))) {
    return await loadTransactions(orders, settings, endDay);
  }

  const table = products
    ? await readProductTable(products, settings)
    : await readProductTable(fileURLToPath(import.meta.resolve("./built_in/products.csv")), importSettings.parse({}));
  if (table.columns.buyer) {
    if (!orders) return await loadTransactions(table.path, settings, endDay);
    throw cannotRead(table, `its column "${table.headers.buyer}" shows that it holds orders; give it as the orders`);
  }
  requireMapped(table);
  const catalogue = await readProducts(table);
  const files = products ? [reportFile(table, "products", catalogue.products.length)] : [];
  if (!orders) return finish({ products: catalogue.products, orders: noOrders(), customerIds: [] }, files, null);

  const { customer, product, order, date, quantity, paid, total, status } = settings.columns;
  const mapping = { customer, product, order, date, quantity, paid, total, status };
  const lines = readOrderLines(await readOrderTable(orders, mapping, settings), endDay);
  const joined = joinOrders(lines, catalogue);
  files.push(reportFile(lines.table, "orders", lines.standing.length));
  return finish({ products: catalogue.products, ...packOrders(lines, joined.product) }, files, joined.matchRate);
}

async function loadTransactions(path: string, settings: ImportSettings, endDay: number): Promise<LoadedShop> {
  const { id, price, stock: _stock, parent: _parent, published: _published, ...columns } = settings.columns;
  const mapping = { ...columns, product: columns.product ?? id, paid: columns.paid ?? price };
  const lines = readOrderLines(await readOrderTable(path, mapping, settings), endDay);
  const { products, product } = await productsFromOrders(lines);
  if (!products.length) throw cannotRead(lines.table, "none of its rows is a sale that stands");
  const file = reportFile(lines.table, "products and orders", lines.standing.length);
  return finish({ products, ...packOrders(lines, product) }, [file], null);
}

function readProductTable(path: string, settings: ImportSettings): Promise<Table<ProductField>> {
  const { id, title, category, brand, description, price, cost, stock, image, sku, parent, published } =
    settings.columns;
  const mapping = { id, title, category, brand, description, price, cost, stock, image, sku, parent, published };
  return readTable(path, { what: "products", layouts: PRODUCT_LAYOUTS, mapping, foreign: "buyer" }, settings);
}

async function readOrderTable(path: string, mapping: Partial<Record<OrderField, string>>, settings: ImportSettings) {
  const table = await readTable(path, { what: "orders", layouts: ORDER_LAYOUTS, mapping, personal: true }, settings);
  requireMapped(table);
  return table;
}

function requireMapped<Field extends string>(table: Table<Field>): void {
  for (const [field, header] of Object.entries(table.wanted.mapping!)) {
    if (header === undefined || header === NO_COLUMN) continue;
    requireColumn(table, field as Field, `import.columns asks for ${JSON.stringify(header)}`);
  }
}

function finish(
  { customerIds, ...shop }: ShopData & { customerIds: string[] },
  files: FileReport[],
  matchRate: number | null,
): LoadedShop {
  const report = reportShop(shop, { builtIn: !files.length, matchRate, files });
  // Shoppers need something to call a product by. The report has counted the titles that are missing.
  for (const product of shop.products) product.title ||= product.id;
  return Object.defineProperty({ ...shop, report }, "customerIds", { value: customerIds }) as LoadedShop;
}
