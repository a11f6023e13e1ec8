import type { Product } from "../catalogue.ts";
import type { Joined } from "./join_orders.ts";
import { SHOPIFY } from "./layouts.ts";
import { categoryPath, firstImage, plainText } from "./product_text.ts";
import { toCents } from "./read_numbers.ts";
import { type OrderLines, productName } from "./read_order_lines.ts";

/** Whole titles that invoices give to lines which are not goods. */
const CHARGE = new RegExp(
  "^((\\w+ )?(postage|carriage|shipping|freight|fees?|commission|(sur)?charges?)|(shipping|postage) (and|&) \\w+|" +
    "(shipping|delivery) costs?|delivery|discount|manual|samples|tip|(sales )?tax|vat|rounding|adjustment|" +
    "(adjust )?bad debt)$",
  "i",
);

/** Makes a catalogue of what a transactions file sold, in order of first sale. Lines that sold no goods are skipped. */
export async function productsFromOrders(lines: OrderLines): Promise<Joined & { products: Product[] }> {
  const { table, paidCents, cost, customer } = lines;
  const { columns, ledger, rows } = table;
  const folded = table.layout === SHOPIFY ? foldVariantTitles(columns.title!) : undefined;
  const titles = folded ?? columns.title;
  lines.standing = lines.standing.filter((row) => {
    const charge = CHARGE.test(titles?.[row] ?? "");
    // Shops book breakages and recounts as lines that nobody paid for.
    const adjustment = paidCents[row] === 0 && !customer[row];
    if (charge) ledger.note("skipped", "postage, fee or other charge", rows[row]);
    else if (adjustment) ledger.note("skipped", "no customer and nothing paid", rows[row]);
    return !charge && !adjustment;
  });

  const product = new Int32Array(rows.length);
  const products: Product[] = [];
  for (const [id, sales] of Map.groupBy(lines.standing, (row) => folded?.[row] || productName(lines, row))) {
    for (const row of sales) product[row] = products.length;
    const usual = (column?: string[]) => column && commonest(sales.map((row) => column[row]));
    const unitCost = middle(sales.map((row) => cost[row]).filter((amount) => amount >= 0));
    products.push({
      id,
      title: await plainText(usual(titles)),
      category: categoryPath(usual(columns.category)),
      brand: await plainText(usual(columns.brand)),
      description: await plainText(usual(columns.description)),
      priceCents: middle(sales.map((row) => paidCents[row]).filter((cents) => cents > 0)) ?? null,
      costCents: unitCost === undefined ? null : toCents(unitCost),
      stock: null,
      image: firstImage(usual(columns.image), table.path),
    });
  }
  return { products, product, matchRate: 1 };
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
