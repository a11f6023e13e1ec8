import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { noOrders, type ShopData } from "../catalogue.ts";
import { sharedCurrency } from "./currency.ts";
import { describeLosses } from "./describe_import.ts";
import { addDrafts, awaitedIds, type Launching } from "./drafts.ts";
import { type FileReport, type ImportReport, reportFile, reportShop } from "./import_report.ts";
import { PRODUCT_LAYOUTS } from "./layouts/products.ts";
import { loadPrices } from "./load_prices.ts";
import { joinProducts } from "./orders/join_products.ts";
import { packOrders } from "./orders/pack_orders.ts";
import { productsFromOrders } from "./orders/products_from_orders.ts";
import { type OrderFiles, readOrders } from "./orders/read_orders.ts";
import { type Catalogue, findProduct } from "./product_index.ts";
import { readProducts } from "./read_products.ts";
import { cannotRead, readTable, requireMapped } from "./read_table.ts";
import { type ImportSettings, importSettings, orderMapping, productMapping, transactionMapping } from "./settings.ts";
import { listAtUsualPrices } from "./usual_prices.ts";

export { describeImport } from "./describe_import.ts";
export type { ImportReport };

/** Where a shop comes from. A scenario has these keys. */
export interface ShopSource extends Launching {
  products?: string;
  /** Files of order lines, and lists of orders that give those lines their customers and dates. */
  orders?: string | string[];
  prices?: string;
  /** An ISO date. The orders are read as they stood before that day. */
  from?: string;
  import?: ImportSettings;
}

export interface LoadOptions {
  /** Called at most once, with one line on what was skipped, left unused or inferred. */
  warn?(message: string): void;
}

export interface LoadedShop extends ShopData {
  report: ImportReport;
  /**
   * By customer, the order file's name for them (an email in lower case; "" for a guest). It is personal data, so it
   * is not enumerable: spreading, cloning or serialising the shop leaves it behind.
   */
  readonly customerIds: string[];
}

/** A shop as its product and order files give it. */
interface Sales extends Pick<LoadedShop, "orders" | "segmentNames" | "customerIds"> {
  catalogue: Catalogue;
  matchRate: number | null;
  files: FileReport[];
}

const builtInFile = (name: string) => fileURLToPath(import.meta.resolve(`./built_in/${name}`));

const BUILT_IN: ShopSource = {
  products: builtInFile("products.csv"),
  orders: builtInFile("orders.csv.gz"),
  prices: builtInFile("prices.csv"),
  import: importSettings.parse({ encoding: "utf-8" }),
};

/**
 * Loads a shop from the user's files, or the built-in shop if there are none. A file of transactions, given as either
 * or both, serves as catalogue and orders. Throws `InputError` for a file that cannot be read in one way only.
 */
export async function loadShop(source: ShopSource = {}, { warn }: LoadOptions = {}): Promise<LoadedShop> {
  const builtIn = !source.products && !source.orders?.length;
  const sales = await loadSales(builtIn ? { ...BUILT_IN, from: source.from } : source);
  const { catalogue, orders, segmentNames, customerIds, matchRate } = sales;
  const shop: ShopData = { products: catalogue.products, orders, ...segmentNames && { segmentNames } };
  const files = [...sales.files];

  const priced = builtIn && !source.prices ? BUILT_IN : source;
  if (priced.prices) {
    const { calendar, file } = await loadPrices(priced.prices, catalogue, priced.import, source.from);
    shop.prices = calendar;
    listAtUsualPrices(shop);
    files.push(file);
  }
  const currency = sharedCurrency(files.map(({ path, currency }) => [path, currency]));
  if (currency) shop.currency = currency;
  if (builtIn) shop.invented = true;

  const ownFiles = builtIn ? files.filter(({ path }) => path === source.prices) : files;
  const report = reportShop(shop, { builtIn, matchRate, files: ownFiles });
  const losses = describeLosses(report);
  if (losses) warn?.(losses);
  addDrafts(shop.products, source);
  // Shoppers need something to call a product by. The report has counted the titles that are missing.
  for (const product of shop.products) product.title ||= product.id;
  return Object.defineProperty({ ...shop, report }, "customerIds", { value: customerIds }) as LoadedShop;
}

async function loadSales(source: ShopSource): Promise<Sales> {
  const { products, orders = [], from, import: given } = source;
  const settings = given ?? importSettings.parse({});
  const paths = [...new Map([orders].flat().filter(Boolean).map((path) => [resolve(path), path])).values()];
  if (!products || paths.some((path) => resolve(path) === resolve(products))) {
    return await loadOrders({ paths, settings, from });
  }
  const mapping = productMapping(settings);
  const table = await readTable(
    products,
    { what: "products", layouts: PRODUCT_LAYOUTS, mapping, foreign: "buyer" },
    settings,
  );
  if (table.columns.buyer) {
    if (!paths.length) return await loadOrders({ paths: [products], settings, from });
    throw cannotRead(table, `its column "${table.headers.buyer}" shows that it holds orders; give it as the orders`);
  }
  requireMapped([table]);
  const { catalogue, currency } = await readProducts(table, awaitedIds(source));
  const file = reportFile(table, "products", catalogue.products.length, currency);
  if (!paths.length) return { catalogue, orders: noOrders(), customerIds: [], matchRate: null, files: [file] };
  const sales = await loadOrders({ paths, settings, from }, catalogue);
  return { ...sales, files: [file, ...sales.files] };
}

/** Without a catalogue, the orders make their own. */
async function loadOrders(source: Pick<OrderFiles, "paths" | "settings" | "from">, given?: Catalogue): Promise<Sales> {
  const { lines, lists } = await readOrders({
    ...source,
    mapping: (given ? orderMapping : transactionMapping)(source.settings),
    listPrice: (table, row) => (given?.products[findProduct(given, table, row)]?.priceCents ?? NaN) / 100,
  });
  const { catalogue, product, matchRate } = given
    ? { catalogue: given, ...joinProducts(lines, given) }
    : { matchRate: null, ...await productsFromOrders(lines) };
  if (!lines.standing.length && (!given || source.from)) {
    const { table } = lines.files[0];
    const reasons = table.ledger.skipped.map(({ reason, count }) => `${count}: ${reason}`).join("; ");
    throw cannotRead(
      table,
      `none of its rows${source.from ? ` before ${source.from}` : ""} is a sale that stands (skipped ${reasons})`,
    );
  }
  const files = lines.files.map(({ table, first, currency }) => {
    const kept = lines.standing.reduce((sum, line) => sum + +(line >= first && line < first + table.rows.length), 0);
    return reportFile(table, given ? "orders" : "products and orders", kept, currency);
  });
  files.push(...lists.map((table) => reportFile(table, "order details", table.rows.length)));
  return { catalogue, ...packOrders(lines, product), matchRate, files };
}
