/** How many of a shopper's latest purchases bear on the next. */
export const HISTORY_LENGTH = 32;

const HARMONIC_NUMBERS = new Float64Array(HISTORY_LENGTH + 1);
for (let count = 1; count <= HISTORY_LENGTH; count++) HARMONIC_NUMBERS[count] = HARMONIC_NUMBERS[count - 1] + 1 / count;

/** The say of one of `count` purchases: the latest, of age 0, has twice that of the one before. They add up to 1. */
export function recencyShare(age: number, count: number): number {
  return 1 / ((age + 1) * HARMONIC_NUMBERS[count]);
}
