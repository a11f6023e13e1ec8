/** Draws items in proportion to their weights, in a time that does not grow with their number (Chen and Asau 1974). */
export class Lottery {
  /** The running total of the weights before each item, and last that of all. */
  readonly totals: Float64Array;
  /** The total is cut into equal steps, one for each item. This is the item in which each step starts. */
  readonly #guide: Int32Array;
  readonly #stepsPerWeight: number;

  constructor(weights: ArrayLike<number>) {
    const { length } = weights;
    const totals = this.totals = new Float64Array(length + 1);
    for (let item = 0; item < length; item++) totals[item + 1] = totals[item] + weights[item];
    this.#stepsPerWeight = length / totals[length];
    this.#guide = new Int32Array(length + 1);
    for (let step = 0, item = 0; step <= length; step++) {
      while (item + 1 < length && totals[item + 1] * this.#stepsPerWeight < step) item++;
      this.#guide[step] = item;
    }
  }

  /** One of the items from `first` up to `end`. A later one goes with a larger `place`, which runs from 0 to 1. */
  draw(place: number, first = 0, end: number = this.totals.length - 1): number {
    const { totals } = this;
    const target = totals[first] + place * (totals[end] - totals[first]);
    let item = Math.min(end - 1, Math.max(first, this.#guide[target * this.#stepsPerWeight | 0]));
    while (item + 1 < end && totals[item + 1] <= target) item++;
    return item;
  }
}
