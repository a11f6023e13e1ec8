import { customerCount, type ShopData } from "../catalogue.ts";
import type { RowGroup } from "./ledger.ts";
import type { Table } from "./read_table.ts";

/** What became of one file's rows: `read` is `kept` + `folded` + `skipped`. */
export interface FileReport {
  role: "products" | "orders" | "products and orders";
  path: string;
  format: string;
  /** By field, the header that it was read from. */
  columns: Record<string, string>;
  unusedColumns: string[];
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
): FileReport {
  const { folded, skipped, blanked } = table.ledger;
  const total = (groups: RowGroup[]) => groups.reduce((sum, { count }) => sum + count, 0);
  for (const group of [...folded, ...skipped]) group.rows.sort((a, b) => a - b);
  return {
    role,
    path: table.path,
    format: table.layout ? `${table.layout}, ${table.format}` : table.format,
    columns: table.headers as Record<string, string>,
    unusedColumns: table.unused,
    read: table.rowsRead,
    kept,
    folded: total(folded),
    skipped: total(skipped),
    reasons: { folded, skipped, blanked },
  };
}

export function reportShop(
  { products, orders }: ShopData,
  source: Pick<ImportReport, "builtIn" | "matchRate" | "files">,
): ImportReport {
  const lacking = (field: keyof ShopData["products"][number]) =>
    products.filter((product) => product[field] === null || product[field] === "").length;
  const unknown = (values: Float64Array) => values.reduce((count, value) => count + +Number.isNaN(value), 0);
  const prices = extent(products.map(({ priceCents }) => priceCents ?? NaN));
  const days = extent(orders.day);
  const date = (day: number) => new Date(Math.round(day * 86_400_000)).toISOString().slice(0, 10);
  return {
    products: products.length,
    customers: customerCount(orders),
    guests: orders.guest.reduce((sum, guest) => sum + guest, 0),
    purchases: orders.product.length,
    priceRange: prices && [prices[0] / 100, prices[1] / 100],
    dateRange: days && [date(days[0]), date(days[1])],
    missing: {
      titles: lacking("title"),
      prices: lacking("priceCents"),
      costs: lacking("costCents"),
      categories: lacking("category"),
      pictures: lacking("image"),
      dates: unknown(orders.day),
      pricesPaid: unknown(orders.paidCents),
    },
    ...source,
  };
}

function extent(values: Iterable<number>): [number, number] | null {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return least <= most ? [least, most] : null;
}
