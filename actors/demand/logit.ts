import { CholeskyDecomposition, Matrix } from "ml-matrix";

/** Observed choices, each among its own options. An option is a row of features. */
export interface Choices {
  /** Rows × features. */
  features: Float32Array;
  /** Choice `c` is among rows `offsets[c]` up to `offsets[c + 1]`. */
  offsets: Int32Array;
  /** By choice: the row that was chosen. */
  chosen: Int32Array;
  /** By row: a part of the utility that is known and not fitted. */
  known?: Float32Array;
}

/** What is believed of one weight before any choice is seen: a normal distribution. */
export interface Prior {
  mean: number;
  deviation: number;
}

const MOST_STEPS = 50;
/** In units of log posterior. Newton's method converges quadratically, so the step after this one changes nothing. */
const NEGLIGIBLE_GAIN = 1e-3;

/**
 * The most probable weights of a conditional logit, one for each prior, by Newton's method. With no choices they are
 * the priors' means, and they move away from these smoothly as evidence grows. A `start` near the answer saves steps.
 */
export function fitLogit(choices: Choices, priors: Prior[], start?: Float64Array): Float64Array {
  let weights = start ?? Float64Array.from(priors, ({ mean }) => mean);
  for (let step = 0; step < MOST_STEPS; step++) {
    const { gradient, curvature } = slopes(choices, priors, weights);
    const direction = new CholeskyDecomposition(curvature).solve(Matrix.columnVector(gradient)).getColumn(0);
    const gain = direction.reduce((sum, value, index) => sum + value * gradient[index], 0) / 2;
    const moved = (size: number) => weights.map((weight, index) => weight + size * direction[index]);
    if (gain < NEGLIGIBLE_GAIN) return moved(1);
    // Far from the optimum a whole step can overshoot.
    const before = logPosterior(choices, priors, weights);
    let size = 1;
    while (logPosterior(choices, priors, moved(size)) < before) size /= 2;
    weights = moved(size);
  }
  return weights;
}

/** The log of the probability that the weights give to all the choices that were made. */
export function logLikelihood(choices: Choices, weights: Float64Array): number {
  const shares = new Float64Array(choices.offsets.at(-1)!);
  let total = 0;
  for (let choice = 0; choice < choices.chosen.length; choice++) total += fillShares(choices, choice, weights, shares);
  return total;
}

function logPosterior(choices: Choices, priors: Prior[], weights: Float64Array): number {
  const penalty = priors.reduce(
    (sum, { mean, deviation }, index) => sum + ((weights[index] - mean) / deviation) ** 2,
    0,
  );
  return logLikelihood(choices, weights) - penalty / 2;
}

/** Writes the probability of each of a choice's rows, and returns the log of the chosen row's. */
function fillShares(choices: Choices, choice: number, weights: Float64Array, shares: Float64Array): number {
  const { features, offsets, chosen, known } = choices;
  const width = weights.length;
  const start = offsets[choice];
  const end = offsets[choice + 1];
  let highest = -Infinity;
  for (let row = start; row < end; row++) {
    let utility = known ? known[row] : 0;
    for (let index = 0; index < width; index++) utility += weights[index] * features[row * width + index];
    shares[row] = utility;
    highest = Math.max(highest, utility);
  }
  const chosenUtility = shares[chosen[choice]];
  let total = 0;
  for (let row = start; row < end; row++) total += shares[row] = Math.exp(shares[row] - highest);
  for (let row = start; row < end; row++) shares[row] /= total;
  return chosenUtility - highest - Math.log(total);
}

/** The gradient of the log posterior, and its Hessian negated. */
function slopes(choices: Choices, priors: Prior[], weights: Float64Array): { gradient: number[]; curvature: Matrix } {
  const { features, offsets, chosen } = choices;
  const width = weights.length;
  const gradient = priors.map(({ mean, deviation }, index) => (mean - weights[index]) / deviation ** 2);
  const lower = new Float64Array(width * width);
  const shares = new Float64Array(offsets.at(-1)!);
  const expected = new Float64Array(width);
  const centred = new Float64Array(width);
  for (let choice = 0; choice < chosen.length; choice++) {
    fillShares(choices, choice, weights, shares);
    expected.fill(0);
    for (let row = offsets[choice]; row < offsets[choice + 1]; row++) {
      for (let index = 0; index < width; index++) expected[index] += shares[row] * features[row * width + index];
    }
    for (let index = 0; index < width; index++) {
      gradient[index] += features[chosen[choice] * width + index] - expected[index];
    }
    for (let row = offsets[choice]; row < offsets[choice + 1]; row++) {
      for (let index = 0; index < width; index++) {
        centred[index] = features[row * width + index] - expected[index];
        const scaled = shares[row] * centred[index];
        for (let other = 0; other <= index; other++) lower[index * width + other] += scaled * centred[other];
      }
    }
  }
  const curvature = Matrix.diag(priors.map(({ deviation }) => 1 / deviation ** 2));
  curvature.apply((row, column) => {
    curvature.set(
      row,
      column,
      curvature.get(row, column) + lower[Math.max(row, column) * width + Math.min(row, column)],
    );
  });
  return { gradient, curvature };
}
