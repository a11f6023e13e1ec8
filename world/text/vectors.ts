/** The dot product of `length` numbers, a multiple of 4, from each starting place. */
export function dot(
  left: Float32Array,
  leftStart: number,
  right: Float32Array,
  rightStart: number,
  length: number,
): number {
  // Four sums let the processor work on four products at once.
  let first = 0, second = 0, third = 0, fourth = 0;
  for (let l = leftStart, r = rightStart; l < leftStart + length; l += 4, r += 4) {
    first += left[l] * right[r];
    second += left[l + 1] * right[r + 1];
    third += left[l + 2] * right[r + 2];
    fourth += left[l + 3] * right[r + 3];
  }
  return first + second + third + fourth;
}

/** Scales a vector to unit length, in place. A zero vector stays zero. */
export function normalise(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, 0, vector, 0, vector.length)) || 1;
  for (let index = 0; index < vector.length; index++) vector[index] /= length;
  return vector;
}
