import { customerCount, historyOf, type Orders } from "../../../world/catalogue.ts";

/** How many of a shopper's latest purchases bear on the next. */
export const HISTORY_LENGTH = 128;
/** Only this many shape taste, which is costly to sum. Older ones count as brands, categories and products bought. */
export const CONTEXT_LENGTH = 8;

const HARMONIC_NUMBERS = new Float64Array(HISTORY_LENGTH + 1);
for (let count = 1; count <= HISTORY_LENGTH; count++) HARMONIC_NUMBERS[count] = HARMONIC_NUMBERS[count - 1] + 1 / count;

/** The say of one of `count` purchases: the latest, of age 0, has twice that of the one before. They add up to 1. */
export function recencyShare(age: number, count: number): number {
  return 1 / ((age + 1) * HARMONIC_NUMBERS[count]);
}

/** Adds a multiple of one row of a table to `sum`, which is as long as a row: a multiple of 4. */
export function addRow(sum: Float32Array, table: Float32Array, row: number, factor: number): void {
  for (let axis = 0, place = row * sum.length; axis < sum.length; axis += 4, place += 4) {
    sum[axis] += factor * table[place];
    sum[axis + 1] += factor * table[place + 1];
    sum[axis + 2] += factor * table[place + 2];
    sum[axis + 3] += factor * table[place + 3];
  }
}

/** A shop without orders is taken to have had these. */
const ASSUMED = { purchases: 20, repeats: 1 };

export function repeatShareOf(orders: Orders): number {
  let { purchases, repeats } = ASSUMED;
  for (let customer = 0; customer < customerCount(orders); customer++) {
    const history = historyOf(orders, customer);
    for (let line = 1; line < history.length; line++, purchases++) {
      if (history.subarray(Math.max(0, line - HISTORY_LENGTH), line).includes(history[line])) repeats++;
    }
  }
  return repeats / purchases;
}
