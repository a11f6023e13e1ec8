/** Four-byte numbers in one line of the processor's cache. */
const LINE = 16;
/** What was read must go somewhere, or the compiler would leave the reading out. */
const sink = new Int32Array(1);

/**
 * Brings some rows of a table into the processor's cache, and changes nothing. A large shop's tables do not fit there,
 * and waiting for one row takes longer than working on it. Asked for together, the rows come in one wait.
 */
export function prefetch(
  table: Float32Array | Int32Array,
  width: number,
  rows: Int32Array,
  first: number,
  end: number,
  firstColumn = 0,
  endColumn: number = width,
): void {
  let sum = 0;
  for (let at = first; at < end; at++) {
    const start = rows[at] * width;
    for (let column = firstColumn; column < endColumn - 1; column += LINE) sum ^= table[start + column];
    sum ^= table[start + endColumn - 1];
  }
  sink[0] = sum;
}
