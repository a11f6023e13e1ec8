import { Purpose, Random } from "../../../world/random.ts";
import { dot } from "../../../world/text/vectors.ts";
import { addRow, CONTEXT_LENGTH, recencyShare } from "./history.ts";
import type { Sequences } from "./links.ts";
import { type Placement, TASTE_DIMENSIONS } from "./placement.ts";

const PASSES = 3;
const FIRST_RATE = 0.07;
/** How strongly each update pulls a vector towards zero. */
const SHRINKAGE = 0.1;
/** The purchase is told apart from this many others, drawn in proportion to sales. */
const RIVAL_COUNT = 7;

/**
 * Moves the vectors, in place, so that the signals of a customer's latest purchases point to the audience of the next:
 * stochastic gradient ascent on a sampled softmax.
 */
export function refine({ signals, audiences }: Placement, { offsets, product }: Sequences): void {
  const width = TASTE_DIMENSIONS;
  const random = new Random(0, Purpose.fit, 2);
  const earlierCounts = new Uint8Array(product.length);
  for (let customer = 0; customer + 1 < offsets.length; customer++) {
    for (let line = offsets[customer]; line < offsets[customer + 1]; line++) {
      earlierCounts[line] = Math.min(line - offsets[customer], CONTEXT_LENGTH);
    }
  }
  const taste = new Float32Array(width);
  const pull = new Float32Array(width);
  const options = new Int32Array(RIVAL_COUNT + 1);
  const odds = new Float64Array(RIVAL_COUNT + 1);

  function learnFrom(line: number, rate: number): void {
    const earlierCount = earlierCounts[line];
    taste.fill(0);
    pull.fill(0);
    for (let age = 0; age < earlierCount; age++) {
      addRow(taste, signals, product[line - 1 - age], recencyShare(age, earlierCount));
    }
    let total = 0;
    for (let option = 0; option <= RIVAL_COUNT; option++) {
      options[option] = (option === 0 ? product[line] : random.pick(product)) * width;
      total += odds[option] = Math.exp(dot(taste, 0, audiences, options[option], width));
    }
    for (let option = 0; option <= RIVAL_COUNT; option++) {
      const row = options[option];
      const error = (option === 0 ? 1 : 0) - odds[option] / total;
      const kept = option === 0 ? 1 - rate * SHRINKAGE : 1;
      for (let axis = 0; axis < width; axis++) {
        const value = audiences[row + axis];
        pull[axis] += error * value;
        audiences[row + axis] = kept * value + rate * error * taste[axis];
      }
    }
    for (let age = 0; age < earlierCount; age++) {
      const row = product[line - 1 - age] * width;
      const size = rate * recencyShare(age, earlierCount);
      for (let axis = 0; axis < width; axis++) {
        signals[row + axis] += size * (pull[axis] - SHRINKAGE * signals[row + axis]);
      }
    }
  }

  for (let pass = 0; pass < PASSES; pass++) {
    for (const line of random.permutation(product.length)) {
      if (earlierCounts[line] > 0) learnFrom(line, FIRST_RATE * (1 - pass / PASSES));
    }
  }
}
