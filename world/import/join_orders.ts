import { SHOPIFY } from "./layouts.ts";
import type { OrderLines } from "./read_order_lines.ts";
import { AMBIGUOUS, UNKNOWN, UNPUBLISHED } from "./product_index.ts";
import type { Catalogue } from "./read_products.ts";
import { cannotRead } from "./read_table.ts";

/** The product of each standing order line, by row. */
export interface Joined {
  product: Int32Array;
  /** The share of standing lines that named a product in the catalogue, published or not. */
  matchRate: number;
}

const REASONS: Record<number, string> = {
  [UNKNOWN]: "product is not in the product file",
  [UNPUBLISHED]: "product is unpublished",
  [AMBIGUOUS]: "several products have this name",
};

/** Finds each line's product by id, then SKU, then title and variant. Lines without one no longer stand. */
export function joinOrders(lines: OrderLines, { byId, bySku, byTitle }: Catalogue): Joined {
  const { table, standing } = lines;
  const { product: ids, sku: skus, title: titles } = table.columns;
  const attempts = ([
    [ids, byId],
    [skus, bySku],
    [ids, bySku],
    [titles, byTitle],
    // A plain table's SKUs are often its ids. Shopify's never are, and could match one only by chance.
    [table.layout === SHOPIFY ? undefined : skus, byId],
    [ids, byTitle],
    [titles, byId],
    [titles, bySku],
    // A variant that has been renamed or withdrawn still belongs to its product.
    [titles?.map((title) => title.slice(0, Math.max(0, title.lastIndexOf(" - ")))), byTitle],
  ] as const).filter(([column]) => column);

  const product = new Int32Array(table.rows.length);
  const unmatched: number[] = [];
  lines.standing = standing.filter((row) => {
    let found = UNKNOWN;
    for (const [column, index] of attempts) {
      const candidate = index.find(column![row]);
      if (candidate !== UNKNOWN) found = candidate;
      if (found >= 0 || found === UNPUBLISHED) break;
    }
    product[row] = found;
    if (found < 0) table.ledger.note("skipped", REASONS[found], table.rows[row]);
    if (found === UNKNOWN || found === AMBIGUOUS) unmatched.push(table.rows[row]);
    return found >= 0;
  });

  const matched = standing.length - unmatched.length;
  const matchRate = standing.length ? matched / standing.length : 1;
  if (matchRate < table.settings.minMatchRate) {
    throw cannotRead(
      table,
      `only ${matched} of ${standing.length} lines (${Math.floor(matchRate * 100)}%) name a product in the product ` +
        `file (row ${unmatched[0]} is the first that does not); check that both files are from one shop, name the ` +
        "columns with import.columns.product and import.columns.id, or lower import.minMatchRate",
    );
  }
  return { product, matchRate };
}
