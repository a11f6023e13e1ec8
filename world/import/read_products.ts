import type { Product } from "../catalogue.ts";
import { isBlank, parseFlag, refuseRoundedIds } from "./cells.ts";
import { AMAZON, type ProductField, WOOCOMMERCE } from "./layouts.ts";
import { ProductIndex, UNPUBLISHED } from "./product_index.ts";
import { amazonCategory, categoryPath, firstImage, plainText, wooCategory } from "./product_text.ts";
import { PRICE, readNumbers, toCents, UNITS } from "./read_numbers.ts";
import { cannotRead, requireColumn, type Table } from "./read_table.ts";

/** Products, with the names by which an order line may call for them or their variants. */
export interface Catalogue {
  products: Product[];
  byId: ProductIndex;
  bySku: ProductIndex;
  byTitle: ProductIndex;
}

type Products = Table<ProductField>;

/** Folds a product table's rows into products, in file order, and leaves out those that are not on sale. */
export async function readProducts(table: Products): Promise<Catalogue> {
  const { columns, ledger, rows } = table;
  // A stock list often calls its titles "Description".
  const titles = columns.title ?? columns.description ??
    requireColumn(table, "title", "name it with import.columns.title=NAME");
  refuseRoundedIds(table, [columns.id ? "id" : "sku"]);
  // Amazon's prices were scraped, and some are scraps of the page.
  const price = { ...PRICE, lenient: table.layout === AMAZON };
  // Stock is often in words, and is used only on request.
  const numbers = readNumbers(table, { price, salePrice: PRICE, cost: PRICE, stock: { ...UNITS, lenient: true } });
  const priceOf = (row: number) => {
    // Whether a dated sale is on depends on the day of reading, which must not change a run.
    const onSale = numbers.salePrice[row] > 0 && !columns.saleStarts?.[row] && !columns.saleEnds?.[row];
    return onSale ? numbers.salePrice[row] : numbers.price[row];
  };
  const [byId, bySku, byTitle] = [new ProductIndex(), new ProductIndex(), new ProductIndex()];
  const products: Product[] = [];

  for (const [id, family] of groupVariants(table, titles)) {
    const [head] = family;
    const onSale = isPublished(table, head) ? family.filter((row) => isPublished(table, row)) : [];
    const product = onSale.length ? products.length : UNPUBLISHED;
    const first = (column?: string[]) => column?.[onSale.find((row) => column[row] && column[row] !== "[]") ?? head];
    const title = await plainText(first(titles));
    byId.add(id, product);
    byTitle.add(title, product);
    for (const row of family) {
      byId.add(columns.id?.[row], product);
      bySku.add(columns.sku?.[row]?.replace(/^'/, ""), product);
      const options = [columns.option1, columns.option2, columns.option3].map((column) => column?.[row]);
      byTitle.add(options[0] ? `${title} - ${options.filter(Boolean).join(" / ")}` : titles[row], product);
      if (product === UNPUBLISHED || !isPublished(table, row)) ledger.note("skipped", "unpublished", rows[row]);
      else if (row !== head) ledger.note("folded", "variant, picture or repeat of a product", rows[row]);
    }
    if (product === UNPUBLISHED) continue;

    // A product sells at its "from" price, and a variant's zero is more often unfilled than free.
    const rank = (row: number) => priceOf(row) > 0 ? priceOf(row) : priceOf(row) === 0 ? Number.MAX_VALUE : Infinity;
    const cheapest = onSale.reduce((best, row) => rank(row) < rank(best) ? row : best);
    const costed = [cheapest, ...onSale].find((row) => numbers.cost[row] >= 0);
    const counted = onSale.filter((row) => !Number.isNaN(numbers.stock[row]) && columns.tracked?.[row] !== "");
    const category = table.layout === AMAZON
      ? amazonCategory
      : table.layout === WOOCOMMERCE
      ? wooCategory
      : categoryPath;
    const brand = await plainText(first(columns.brand)?.replace(/^by\n/, ""));
    products.push({
      id,
      title,
      category: category(first(columns.category)) || categoryPath(await plainText(first(columns.broadCategory))),
      brand: isBlank(brand) ? "" : brand,
      description: columns.title
        ? await plainText(unescapeLines(table, first(columns.description))) || await plainText(first(columns.summary))
        : "",
      priceCents: priceOf(cheapest) >= 0 ? toCents(priceOf(cheapest)) : null,
      costCents: costed === undefined ? null : toCents(numbers.cost[costed]),
      stock: counted.length ? counted.reduce((sum, row) => sum + Math.max(0, Math.floor(numbers.stock[row])), 0) : null,
      image: firstImage(first(columns.image), table.path),
    });
  }
  if (!products.length) throw cannotRead(table, "none of its rows is a published product");
  return { products, byId, bySku, byTitle };
}

/** The rows of each product, by its id, with the product's own row first. */
function groupVariants({ columns, ledger, rows }: Products, titles: string[]): Map<string, number[]> {
  const idOf = (row: number) => columns.id?.[row] || columns.sku?.[row] || titles[row];
  const parents = new ProductIndex();
  if (columns.parent) {
    rows.forEach((_, row) => parents.add(columns.sku?.[row], row));
    rows.forEach((_, row) => parents.add(columns.id?.[row] && `id:${columns.id[row]}`, row));
  }
  const families = new Map<string, number[]>();
  rows.forEach((number, row) => {
    let id = idOf(row);
    let isParent = false;
    const parent = columns.parent?.[row] ?? "";
    if (parent !== "0" && !isBlank(parent)) {
      // A parent with no row of its own is just the name of a group.
      const parentRow = [parent, `id:${parent}`].map((name) => parents.find(name)).find((found) => found >= 0);
      id = parentRow === undefined ? parent : idOf(parentRow);
    } else if (columns.parent) isParent = true;
    if (!id) return ledger.note("skipped", "no id or title", number);
    const family = families.get(id);
    if (!family) families.set(id, [row]);
    else if (isParent && columns.parent![family[0]]) family.unshift(row);
    else family.push(row);
  });
  return families;
}

function isPublished({ columns, layout }: Products, row: number): boolean {
  const published = columns.published?.[row] ?? "";
  const withdrawn = /^(-1|draft|archived|private|pending|trash|unpublished|inactive|disabled|discontinued|deleted)$/i;
  // WooCommerce guards a leading minus from spreadsheets with an apostrophe, and writes 2 for pending review.
  if (layout === WOOCOMMERCE && /^('-1|2)$/.test(published)) return false;
  return parseFlag(published) !== false && !withdrawn.test(published) && !withdrawn.test(columns.status?.[row] ?? "");
}

/** WooCommerce writes a line break as a backslash and an n. */
function unescapeLines({ layout }: Products, text?: string): string | undefined {
  return layout === WOOCOMMERCE ? text?.replaceAll("\\n", " ") : text;
}
