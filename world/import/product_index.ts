import { looseKey } from "./cells.ts";

/** Stand-ins for a product's index. */
export const UNKNOWN = -1;
export const UNPUBLISHED = -2;
export const AMBIGUOUS = -3;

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
