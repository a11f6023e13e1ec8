import { MEANING_DIMENSIONS } from "../../../world/meaning.ts";
import type { Fit } from "./fit.ts";

/** How many of a shopper's latest purchases bear on the next. */
export const HISTORY_LENGTH = 32;

/** Scores products for one shopper at a time, on the logit scale of "which product is bought next". */
export class Scorer {
  readonly #fit: Fit;
  readonly #taste = new Float32Array(MEANING_DIMENSIONS);

  constructor(fit: Fit) {
    this.#fit = fit;
  }

  /** Turns to a shopper who bought the first `length` products of `history`, oldest first. */
  attend(history: Int32Array, length: number): void {
    this.#taste.fill(0);
    const first = Math.max(0, length - HISTORY_LENGTH);
    for (let index = first; index < length; index++) {
      for (let axis = 0; axis < MEANING_DIMENSIONS; axis++) {
        this.#taste[axis] += this.#fit.vectors[history[index] * MEANING_DIMENSIONS + axis] / (length - first);
      }
    }
  }

  /** The utility of a product that was put before the shopper in proportion to its sales. */
  affinity(product: number): number {
    let sum = 0;
    for (let axis = 0; axis < MEANING_DIMENSIONS; axis++) {
      sum += this.#taste[axis] * this.#fit.vectors[product * MEANING_DIMENSIONS + axis];
    }
    return sum * this.#fit.weights.text;
  }

  utility(product: number): number {
    return this.affinity(product) + Math.log(this.#fit.sales[product] + 1);
  }
}
