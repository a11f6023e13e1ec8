import { AMBIGUOUS, type Catalogue, findProduct, UNKNOWN, WHY_UNFOUND } from "../product_index.ts";
import { cannotRead } from "../read_table.ts";
import { type OrderLines, originOf, skipLines } from "./read_order_lines.ts";
import { skipCharges } from "./skip_charges.ts";

/** The product of each standing order line, by line. */
export interface Joined {
  product: Int32Array;
  /** The share of standing lines that named a product in the catalogue, published or not. */
  matchRate: number;
}

/** Finds each line's product. Lines without one no longer stand. */
export function joinProducts(lines: OrderLines, catalogue: Catalogue): Joined {
  const product = new Int32Array(lines.customer.length);
  for (const { table, first } of lines.files) {
    table.rows.forEach((_, row) => product[first + row] = findProduct(catalogue, table, row));
  }
  // What the shop has put in a category is goods, whatever it is called.
  skipCharges(lines, (line) => Boolean(catalogue.products[product[line]]?.category));
  const { standing } = lines;
  const unmatched = standing.filter((line) => product[line] === UNKNOWN || product[line] === AMBIGUOUS);
  const matched = standing.length - unmatched.length;
  const matchRate = standing.length ? matched / standing.length : 1;
  if (matchRate < lines.files[0].table.settings.minMatchRate) {
    const { table, number } = originOf(lines, unmatched[0]);
    const advice = table.columns.title && catalogue.products.every(({ title }) => !title)
      ? "the lines have titles but the product file has no title column; name one with import.columns.title"
      : "check that both files are from one shop, name the columns with import.columns.product and " +
        "import.columns.id, or lower import.minMatchRate";
    throw cannotRead(
      table,
      `only ${matched} of ${standing.length} lines (${Math.floor(matchRate * 100)}%) name a product in the product ` +
        `file (row ${number} is the first that does not); ${advice}`,
    );
  }
  skipLines(lines, (line) => product[line] < 0 && WHY_UNFOUND[product[line]]);
  return { product, matchRate };
}
