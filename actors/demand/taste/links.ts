/** Customer `c` bought `product[offsets[c]]` up to `product[offsets[c + 1]]`, oldest first. */
export interface Sequences {
  offsets: Int32Array;
  product: Int32Array;
}

/** Two purchases by one customer are linked with this strength for each purchase that lies between them. */
const LINK_DECAY = 0.85;

/**
 * Adds to each product's row of `into` the rows of the products bought before it, or after it, weighted by their links.
 * A running sum does this without ever listing the pairs, so a wholesaler's long history costs no more than its length.
 */
export function addLinked(
  { offsets, product }: Sequences,
  side: "before" | "after",
  rows: Float32Array,
  into: Float32Array,
  width: number,
): void {
  const running = new Float64Array(width);
  for (let customer = 0; customer + 1 < offsets.length; customer++) {
    const start = offsets[customer];
    const end = offsets[customer + 1];
    if (end - start < 2) continue;
    const first = product[side === "before" ? start : end - 1] * width;
    for (let axis = 0; axis < width; axis++) running[axis] = rows[first + axis];
    for (let step = 1; step < end - start; step++) {
      const row = product[side === "before" ? start + step : end - 1 - step] * width;
      for (let axis = 0; axis < width; axis++) {
        into[row + axis] += running[axis];
        running[axis] = running[axis] * LINK_DECAY + rows[row + axis];
      }
    }
  }
}

/** By product: the total strength of its links to purchases on one side. */
export function linkTotals(sequences: Sequences, side: "before" | "after", productCount: number): Float32Array {
  const totals = new Float32Array(productCount);
  addLinked(sequences, side, new Float32Array(productCount).fill(1), totals, 1);
  return totals;
}
