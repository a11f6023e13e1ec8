import type { Product } from "../catalogue.ts";
import { looseKey } from "./cells.ts";
import { SHOPIFY } from "./layouts/names.ts";

/** Stand-ins for a product's index. */
export const UNKNOWN = -1;
export const UNPUBLISHED = -2;
export const AMBIGUOUS = -3;

export const WHY_UNFOUND: Record<number, string> = {
  [UNKNOWN]: "product is not in the product file",
  [UNPUBLISHED]: "product is unpublished",
  [AMBIGUOUS]: "several products have this name",
};

/** Products, with the names by which other files may call for them or their variants. */
export class Catalogue {
  readonly products: Product[] = [];
  readonly byId = new ProductIndex();
  readonly bySku = new ProductIndex();
  readonly byTitle = new ProductIndex();

  /** `fromOrders`: it holds only what the orders sold. */
  constructor(readonly fromOrders = false) {}
}

type Naming = "product" | "sku" | "title";

/** A row's column and the index to look it up in, best first. */
const ATTEMPTS = [
  { field: "product", index: "byId" },
  { field: "sku", index: "bySku" },
  { field: "product", index: "bySku" },
  { field: "title", index: "byTitle" },
  { field: "sku", index: "byId" },
  { field: "product", index: "byTitle" },
  { field: "title", index: "byId" },
  { field: "title", index: "bySku" },
] as const;

/** The product that a row names by id, then SKU, then title and variant; or a stand-in that says why there is none. */
export function findProduct(
  catalogue: Catalogue,
  { columns, layout }: { columns: Partial<Record<Naming, string[]>>; layout: { name?: string } },
  row: number,
): number {
  let found = UNKNOWN;
  for (const { field, index } of ATTEMPTS) {
    // A plain table's SKUs are often its ids. Shopify's never are, and could match one only by chance.
    if (layout.name === SHOPIFY && field === "sku" && index === "byId") continue;
    const candidate = catalogue[index].find(columns[field]?.[row]);
    if (candidate >= 0 || candidate === UNPUBLISHED) return candidate;
    if (candidate === AMBIGUOUS) found = candidate;
  }
  // A variant that has been renamed or withdrawn still belongs to its product.
  const title = columns.title?.[row] ?? "";
  const stem = catalogue.byTitle.find(title.slice(0, Math.max(0, title.lastIndexOf(" - "))));
  return stem === UNKNOWN ? found : stem;
}

/** Finds a product by one kind of name, as written or else ignoring case and leading zeros. */
export class ProductIndex {
  readonly #exact = new Map<string, number>();
  #loose: Map<string, number> | undefined;

  add(name: string | undefined, product: number): void {
    if (name) enter(this.#exact, name, product);
  }

  /** Call only after the last `add`. */
  find(name: string | undefined): number {
    if (!name) return UNKNOWN;
    const exact = this.#exact.get(name);
    if (exact !== undefined) return exact;
    if (!this.#loose) {
      this.#loose = new Map();
      for (const [other, product] of this.#exact) enter(this.#loose, looseKey(other), product);
    }
    return this.#loose.get(looseKey(name)) ?? UNKNOWN;
  }
}

/** A name shared by two products on sale finds neither; one on sale wins over one that is not. */
function enter(names: Map<string, number>, name: string, product: number): void {
  const earlier = names.get(name);
  if (earlier === undefined || earlier === UNPUBLISHED) names.set(name, product);
  else if (earlier !== product && product !== UNPUBLISHED) names.set(name, AMBIGUOUS);
}
