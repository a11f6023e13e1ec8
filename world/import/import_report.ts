import { dateOf } from "../calendar.ts";
import { customerCount, NONE, type Orders, type ShopData } from "../catalogue.ts";
import type { RowGroup } from "./ledger.ts";
import type { Table } from "./read_table.ts";

/** What became of one file's rows: `read` is `kept` + `folded` + `skipped`. */
export interface FileReport {
  role: "products" | "orders" | "products and orders" | "order details" | "prices";
  path: string;
  format: string;
  /** By field, the header that it was read from. */
  columns: Record<string, string>;
  unusedColumns: string[];
  /** What was inferred, such as which column holds a field. */
  remarks: string[];
  currency?: string;
  read: number;
  kept: number;
  folded: number;
  skipped: number;
  reasons: { folded: RowGroup[]; skipped: RowGroup[]; blanked: RowGroup[] };
}

/** What was read and what was left out. It holds counts, headers and row numbers, and no cell of an order file. */
export interface ImportReport {
  builtIn: boolean;
  products: number;
  /** With the guests, each of whose orders counts as one customer. */
  customers: number;
  guests: number;
  /** Order lines. */
  purchases: number;
  /** Where lines have no order id, a customer's lines of one day are an order. */
  orders: number;
  units: number;
  /** What was paid for the lines whose price is known, in currency units; null if none's is. */
  revenue: number | null;
  currency: string | null;
  /** In currency units; null if no product has a price. */
  priceRange: [lowest: number, highest: number] | null;
  /** The first and last day of the orders; null if none has a date. */
  dateRange: [first: string, last: string] | null;
  /** The share of order lines found in the product file; null unless there are two files. */
  matchRate: number | null;
  /** How many products lack each thing, and for `dates` and `pricesPaid`, how many purchases. */
  missing: Record<"titles" | "prices" | "costs" | "categories" | "pictures" | "dates" | "pricesPaid", number>;
  files: FileReport[];
}

/** `kept` is counted from the result and the rest from the ledger, so their sum is a check and not a definition. */
export function reportFile<Field extends string>(
  table: Table<Field>,
  role: FileReport["role"],
  kept: number,
  currency?: string,
): FileReport {
  const { folded, skipped, blanked } = table.ledger;
  const total = (groups: RowGroup[]) => groups.reduce((sum, { count }) => sum + count, 0);
  for (const group of [...folded, ...skipped]) group.rows.sort((a, b) => a - b);
  return {
    role,
    path: table.path,
    format: table.layout.name ? `${table.layout.name}, ${table.format}` : table.format,
    columns: table.headers as Record<string, string>,
    unusedColumns: table.unused,
    remarks: table.ledger.remarks,
    currency,
    read: table.rowsRead,
    kept,
    folded: total(folded),
    skipped: total(skipped),
    reasons: { folded, skipped, blanked },
  };
}

export function reportShop(
  { products, orders, currency }: ShopData,
  source: Pick<ImportReport, "builtIn" | "matchRate" | "files">,
): ImportReport {
  const lacking = (field: keyof ShopData["products"][number]) =>
    products.filter((product) => product[field] === null || product[field] === "").length;
  const unknown = (values: Float64Array) => values.reduce((count, value) => count + +Number.isNaN(value), 0);
  const prices = extent(products.map(({ priceCents }) => priceCents ?? NaN));
  const days = extent(orders.day);
  const unpriced = unknown(orders.paidCents);
  const revenueCents = orders.paidCents.reduce((sum, cents, line) => sum + (cents * orders.quantity[line] || 0), 0);
  return {
    products: products.length,
    customers: customerCount(orders),
    guests: orders.guest.reduce((sum, guest) => sum + guest, 0),
    purchases: orders.product.length,
    orders: countOrders(orders),
    units: orders.quantity.reduce((sum, units) => sum + units, 0),
    revenue: unpriced < orders.product.length ? Math.round(revenueCents) / 100 : null,
    currency: currency ?? null,
    priceRange: prices && [prices[0] / 100, prices[1] / 100],
    dateRange: days && [dateOf(days[0]), dateOf(days[1])],
    missing: {
      titles: lacking("title"),
      prices: lacking("priceCents"),
      costs: lacking("costCents"),
      categories: lacking("category"),
      pictures: lacking("image"),
      dates: unknown(orders.day),
      pricesPaid: unpriced,
    },
    ...source,
  };
}

function countOrders({ offsets, basket, day }: Orders): number {
  let count = basket.reduce((most, number) => Math.max(most, number), NONE) + 1;
  for (let customer = 0; customer + 1 < offsets.length; customer++) {
    let lastDay = NaN;
    for (let line = offsets[customer]; line < offsets[customer + 1]; line++) {
      if (basket[line] !== NONE) continue;
      if (Math.floor(day[line]) !== lastDay) count++;
      lastDay = Math.floor(day[line]);
    }
  }
  return count;
}

function extent(values: Iterable<number>): [number, number] | null {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return least <= most ? [least, most] : null;
}
