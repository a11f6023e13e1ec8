// Vectors with one signed byte for each component, four to a word. They are a quarter as much memory to wait for.

export const LARGEST_BYTE = 127;

/** Writes a vector into empty words, from `start` on. Each component is rounded to a multiple of `unit`. */
export function packBytes(words: Int32Array, start: number, vector: Float32Array, unit: number): void {
  for (let axis = 0; axis < vector.length; axis++) {
    words[start + (axis >> 2)] |= (Math.round(vector[axis] / unit) & 255) << 8 * (axis & 3);
  }
}

/** The dot product of the bytes from `start` on with `other`. */
export function dotBytes(words: Int32Array, start: number, other: Float64Array): number {
  let even = 0, odd = 0;
  for (let axis = 0, at = start; axis < other.length; axis += 4, at++) {
    const word = words[at];
    even += other[axis] * (word << 24 >> 24) + other[axis + 2] * (word << 8 >> 24);
    odd += other[axis + 1] * (word << 16 >> 24) + other[axis + 3] * (word >> 24);
  }
  return even + odd;
}

/** The dot product of `length` bytes from each of two words on. */
export function dotBoth(words: Int32Array, left: number, right: number, length: number): number {
  let sum = 0;
  for (let at = 0; at < length >> 2; at++) {
    const a = words[left + at], b = words[right + at];
    sum = sum + Math.imul(a << 24 >> 24, b << 24 >> 24) + Math.imul(a << 16 >> 24, b << 16 >> 24) +
        Math.imul(a << 8 >> 24, b << 8 >> 24) + Math.imul(a >> 24, b >> 24) | 0;
  }
  return sum;
}

/** Adds a multiple of the bytes from `start` on to `sum`. */
export function addBytes(sum: Float64Array, words: Int32Array, start: number, factor: number): void {
  for (let axis = 0, at = start; axis < sum.length; axis += 4, at++) {
    const word = words[at];
    sum[axis] += factor * (word << 24 >> 24);
    sum[axis + 1] += factor * (word << 16 >> 24);
    sum[axis + 2] += factor * (word << 8 >> 24);
    sum[axis + 3] += factor * (word >> 24);
  }
}
