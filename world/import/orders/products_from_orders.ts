import { SHOPIFY } from "../layouts/names.ts";
import { Catalogue } from "../product_index.ts";
import { categoryPath, firstImage, plainText } from "../product_text.ts";
import { toCents } from "../read_numbers.ts";
import { productName } from "./order_table.ts";
import type { OrderLines } from "./read_order_lines.ts";
import { skipCharges } from "./skip_charges.ts";

/** Makes a catalogue of what a transactions file sold, in order of first sale, and gives each line's product. */
export async function productsFromOrders(lines: OrderLines): Promise<{ catalogue: Catalogue; product: Int32Array }> {
  const { columns, paidCents, cost, files: [{ table }] } = lines;
  const folded = table.layout.name === SHOPIFY ? foldVariantTitles(columns.title!) : undefined;
  const titles = folded ?? columns.title;
  skipCharges(lines);

  const product = new Int32Array(lines.customer.length);
  const catalogue = new Catalogue(true);
  const { products } = catalogue;
  for (const [id, sales] of Map.groupBy(lines.standing, (row) => folded?.[row] || productName(lines, row))) {
    catalogue.byId.add(id, products.length);
    for (const row of sales) {
      product[row] = products.length;
      catalogue.bySku.add(columns.sku?.[row], products.length);
      catalogue.byTitle.add(columns.title?.[row], products.length);
    }
    const price = middle(sales.map((row) => paidCents[row]).filter((cents) => cents > 0));
    const usual = (column?: string[]) => column && commonest(sales.map((row) => column[row]));
    const unitCost = middle(sales.map((row) => cost[row]).filter((amount) => amount >= 0));
    products.push({
      id,
      title: await plainText(usual(titles)),
      category: categoryPath(usual(columns.category)),
      brand: await plainText(usual(columns.brand)),
      description: await plainText(usual(columns.description)),
      priceCents: price === undefined ? null : Math.max(1, toCents(price / 100)),
      costCents: unitCost === undefined ? null : toCents(unitCost),
      stock: null,
      image: firstImage(usual(columns.image), table.path),
    });
  }
  return { catalogue, product };
}

/** Shopify names a line "Title - Variant", but a title may hold a dash too: only a shared stem shows a variant. */
function foldVariantTitles(names: string[]): string[] {
  const stemOf = (name: string) => name.includes(" - ") ? name.slice(0, name.lastIndexOf(" - ")) : name;
  const variants = Map.groupBy(new Set(names), stemOf);
  return names.map((name) => variants.get(stemOf(name))!.length > 1 ? stemOf(name) : name);
}

function commonest(cells: string[]): string {
  const counts = new Map<string, number>();
  let best = "";
  for (const cell of cells) {
    if (!cell) continue;
    counts.set(cell, (counts.get(cell) ?? 0) + 1);
    if (counts.get(cell)! > (counts.get(best) ?? 0)) best = cell;
  }
  return best;
}

/** The lower median, so that it is an amount which was really paid. */
function middle(amounts: number[]): number | undefined {
  return Float64Array.from(amounts).sort()[(amounts.length - 1) >> 1];
}
