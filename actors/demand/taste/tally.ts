import { NONE } from "../../../world/catalogue.ts";

/** Sums by product or group, of which few are ever set. Only those are cleared for the next shopper. */
export class Tally {
  total = 0;
  readonly sums: Float32Array;
  readonly #touched: Int32Array;
  #count = 0;

  constructor(size: number) {
    this.sums = new Float32Array(size);
    this.#touched = new Int32Array(size + 1);
  }

  /** @param amount Above zero. */
  add(at: number, amount: number): void {
    if (at === NONE) return;
    if (this.sums[at] === 0) this.#touched[this.#count++] = at;
    this.sums[at] += amount;
    this.total += amount;
  }

  /** Adds a multiple of `length` amounts to as many places, or up to the first that is NONE. */
  addAll(
    places: Int32Array,
    firstPlace: number,
    amounts: Float32Array,
    firstAmount: number,
    length: number,
    factor: number,
  ): void {
    const { sums } = this;
    const touched = this.#touched;
    let count = this.#count;
    let total = this.total;
    for (let slot = 0; slot < length; slot++) {
      const at = places[firstPlace + slot];
      if (at === NONE) break;
      const sum = sums[at];
      const amount = factor * amounts[firstAmount + slot];
      // Whether a place is new cannot be foreseen, so a branch on it would be slow.
      touched[count] = at;
      count += Number(sum === 0);
      sums[at] = sum + amount;
      total += amount;
    }
    this.#count = count;
    this.total = total;
  }

  /** One of those that are set, in proportion to its sum. @param place From 0 to 1. */
  draw(place: number): number {
    const { sums } = this;
    const touched = this.#touched;
    const last = this.#count - 1;
    let at = 0;
    for (let left = place * this.total; at < last && (left -= sums[touched[at]]) >= 0;) at++;
    return touched[at];
  }

  clear(): void {
    const { sums } = this;
    const touched = this.#touched;
    for (let at = this.#count - 1; at >= 0; at--) sums[touched[at]] = 0;
    this.total = this.#count = 0;
  }
}
