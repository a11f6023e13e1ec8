import type { Product } from "../catalogue.ts";
import { isBlank, parseFlag, refuseRoundedIds } from "./cells.ts";
import { settleCurrency } from "./currency.ts";
import { refuseDoubts, remembering } from "./edit_table.ts";
import { headerKey } from "./layout.ts";
import { AMAZON, MAGENTO, SHOPIFY, WOOCOMMERCE } from "./layouts/names.ts";
import type { ProductField } from "./layouts/products.ts";
import { Catalogue, ProductIndex, UNPUBLISHED } from "./product_index.ts";
import { amazonCategory, categoryPath, firstImage, magentoCategory, plainText, wooCategory } from "./product_text.ts";
import { readDates } from "./read_dates.ts";
import { PRICE, readNumbers, toCents, UNITS } from "./read_numbers.ts";
import { readStars } from "./read_stars.ts";
import { cannotRead, requireColumn, type Table } from "./read_table.ts";

type Products = Table<ProductField>;

const CATEGORY_READERS = new Map([[AMAZON, amazonCategory], [WOOCOMMERCE, wooCategory], [MAGENTO, magentoCategory]]);

/** Folds a product table's rows into products, in file order, and leaves out those that are not on sale. */
export async function readProducts(
  table: Products,
  awaited: Set<string>,
): Promise<{ catalogue: Catalogue; currency?: string }> {
  refuseDoubts(table);
  const currency = settleCurrency(table, ["price", "salePrice"]);
  const { columns, ledger, rows, layout } = table;
  const titles = titlesOf(table);
  refuseRoundedIds(table, [columns.id ? "id" : "sku"]);
  // Amazon's prices were scraped, and some are scraps of the page. Square writes "variable" for an open price.
  const price = { ...PRICE, lenient: layout.name === AMAZON || layout.name === "Square" };
  // Stock is often in words, and is used only on request.
  const numbers = readNumbers(table, { price, salePrice: PRICE, cost: PRICE, stock: { ...UNITS, lenient: true } });
  const hasSale = (row: number) => numbers.salePrice[row] > 0;
  // Whether a dated sale is on depends on the day of reading, which must not change a run.
  const isDated = (row: number) => [columns.saleStarts, columns.saleEnds].some((dates) => !isBlank(dates?.[row] ?? ""));
  const priceOf = (row: number) => hasSale(row) && !isDated(row) ? numbers.salePrice[row] : numbers.price[row];
  const dated = rows.find((_, row) => hasSale(row) && isDated(row));
  if (dated) {
    ledger.remark(`kept the regular price where a sale has dates, as in row ${dated}; give such sales with --prices`);
  }
  const standingOf = readStanding(table);
  const category = remembering(CATEGORY_READERS.get(layout.name ?? "") ?? categoryPath);
  const catalogue = new Catalogue();
  const { products, byId, bySku, byTitle } = catalogue;

  for (const [id, family] of groupVariants(table, titles)) {
    const [head] = family;
    // In Magento, a row that is "Not Visible Individually" is sold only as a part of another.
    const isRead = (row: number) => isPublished(table, row) || awaited.has(id) && !isPublished(table, head);
    const isListed = isRead(head) && !/^not visible/i.test(columns.visibility?.[head] ?? "");
    const onSale = isListed ? family.filter(isRead) : [];
    const product = onSale.length ? products.length : UNPUBLISHED;
    const first = (column?: string[]) => column?.[onSale.find((row) => column[row] && column[row] !== "[]") ?? head];
    const title = await plainText(first(titles));
    byId.add(id, product);
    byTitle.add(title, product);
    for (const row of family) {
      if (columns.id?.[row] !== id) byId.add(columns.id?.[row], product);
      bySku.add(columns.sku?.[row]?.replace(/^'/, ""), product);
      const options = [columns.option1, columns.option2, columns.option3].map((column) => column?.[row]);
      const name = options[0] ? `${title} - ${options.filter(Boolean).join(" / ")}` : titles[row];
      if (name !== title) byTitle.add(name, product);
      if (product === UNPUBLISHED || !isRead(row)) ledger.note("skipped", "unpublished", rows[row]);
      else if (row !== head) ledger.note("folded", "variant, picture or repeat of a product", rows[row]);
    }
    if (product === UNPUBLISHED) continue;

    // A product sells at its "from" price, and a variant's zero is more often unfilled than free.
    const rank = (row: number) => priceOf(row) > 0 ? priceOf(row) : priceOf(row) === 0 ? Number.MAX_VALUE : Infinity;
    const cheapest = onSale.reduce((best, row) => rank(row) < rank(best) ? row : best);
    const costed = [cheapest, ...onSale].find((row) => numbers.cost[row] >= 0);
    const counted = onSale.filter((row) => !Number.isNaN(numbers.stock[row]) && columns.tracked?.[row] !== "");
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
      ...standingOf(onSale),
    });
  }
  if (!products.length) throw cannotRead(table, "none of its rows is a published product");
  return { catalogue, currency };
}

/** Products that have ids need no titles, except in Shopify, whose orders name them by title. */
function titlesOf(table: Products): string[] {
  const { title, description, id, sku } = table.columns;
  const advice = "name it with import.columns.title=NAME";
  if (table.layout.name === SHOPIFY) return requireColumn(table, "title", `export "Title" too, or ${advice}`);
  // A stock list often calls its titles "Description".
  return title ?? description ?? (id ?? sku)?.map(() => "") ?? requireColumn(table, "title", advice);
}

/** Reads ratings, sales counts and launch days, and gives those of a product from its rows. */
function readStanding(table: Products): (rows: number[]) => Partial<Product> {
  const { columns, headers } = table;
  if (!(columns.rating ?? columns.reviews ?? columns.sold ?? columns.availableFrom)) return () => ({});
  const count = { expected: "a count", least: 0, most: 1e9, lenient: true };
  // A count is whole, so any mark in it separates thousands.
  for (const field of ["reviews", "sold"] as const) {
    columns[field] &&= columns[field].map((cell) =>
      /^\d{1,3}([.,]\d{3})+$/.test(cell) ? cell.replace(/\D/g, "") : cell
    );
  }
  const { reviews, sold } = readNumbers(table, { reviews: count, sold: count });
  const rating = readStars(table, "rating");
  // A "release date" may be a mere year, which is no reason to stop.
  const day = readDates(table, "availableFrom", { lenient: headerKey(headers.availableFrom ?? "") === "releasedate" });
  return (rows) => {
    const known = (values: Float64Array) => rows.map((row) => values[row]).filter((value) => !Number.isNaN(value));
    const values = {
      availableFrom: known(day).map(Math.floor).sort((a, b) => a - b)[0],
      sold: known(sold).length ? Math.round(known(sold).reduce((a, b) => a + b)) : undefined,
      // Variants repeat their product's reviews.
      rating: known(rating)[0],
      reviews: known(reviews).map(Math.round)[0],
    };
    return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
  };
}

/** The rows of each product, by its id, with the product's own row first. */
function groupVariants({ columns, ledger, rows }: Products, titles: string[]): Map<string, number[]> {
  const idOf = (row: number) => columns.id?.[row] || columns.sku?.[row] || titles[row];
  if (columns.children) columns.parent = parentsOf(columns.children, columns.sku!);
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

/** Magento lists a product's variants in its own row, as "sku=A-S,size=S|sku=A-L,size=L". */
function parentsOf(children: string[], skus: string[]): string[] {
  const parentOf = new Map<string, string>();
  children.forEach((list, row) => {
    for (const [, sku] of list.matchAll(/(?:^|[|,])sku=([^|,]+)/g)) parentOf.set(sku.trim(), skus[row]);
  });
  return skus.map((sku) => parentOf.get(sku) ?? "");
}

function isPublished({ columns, layout }: Products, row: number): boolean {
  if (!columns.published && !columns.status) return true;
  const published = columns.published?.[row] ?? "";
  const withdrawn = /^(-1|draft|archived|private|pending|trash|unpublished|inactive|disabled|discontinued|deleted)$/i;
  // WooCommerce guards a leading minus from spreadsheets with an apostrophe, and writes 2 for pending review.
  if (layout.name === WOOCOMMERCE && /^('-1|2)$/.test(published)) return false;
  if (layout.name === MAGENTO && published === "2") return false;
  return parseFlag(published) !== false && !withdrawn.test(published) && !withdrawn.test(columns.status?.[row] ?? "");
}

/** WooCommerce writes a line break as a backslash and an n. */
function unescapeLines({ layout }: Products, text?: string): string | undefined {
  return layout.name === WOOCOMMERCE ? text?.replaceAll("\\n", " ") : text;
}
