import { Matrix } from "ml-matrix";
import type { Evidence } from "./pooling.ts";

/** A product has a level of its own in each this many weeks, so that its drift does not pass for an effect. */
const BLOCK_WEEKS = 13;
/** A week counts this much of the next. */
const WEEK_WEIGHT = 0.97;
const BALANCING_SWEEPS = 4;
const LEAST_DISPERSION = 0.02;

/** Weekly counts, and what might explain them. A cell is one product in one week, product after product. */
export interface Panel {
  weeks: number;
  /** By cell. */
  counts: Float32Array;
  /** By cell: what the count is in proportion to. A cell with none is left out. */
  exposures: Float32Array;
  /** Cells × features. */
  features: Float32Array;
  /** For each product, its slopes so far. */
  slopes: number[][];
}

/**
 * One Newton step of a negative binomial regression, in which each week, and each product in each block of weeks, has
 * a level of its own. Returns what each product says of its slopes, and the variance of counts beyond Poisson's.
 */
export function weigh(panel: Panel, dispersion: number): { evidence: Evidence[]; dispersion: number } {
  const { weeks, counts, features, slopes } = panel;
  const width = slopes[0]?.length ?? 0;
  const blocks = Math.ceil(weeks / BLOCK_WEEKS);
  const weekOf = new Int32Array(counts.length).map((_, cell) => cell % weeks);
  const blockOf = weekOf.map((week, cell) => (cell - week) / weeks * blocks + (weeks - 1 - week) / BLOCK_WEEKS);
  const means = Float64Array.from(panel.exposures).map((exposure, cell) => {
    const own = slopes[Math.floor(cell / weeks)];
    let sum = 0;
    for (let at = 0; at < width; at++) sum += own[at] * features[cell * width + at];
    return exposure * Math.exp(sum);
  });
  const groupings: [Int32Array, number][] = [[weekOf, weeks], [blockOf, slopes.length * blocks]];
  const trust = new Float64Array(counts.length).fill(1);
  for (let sweep = 0; sweep < BALANCING_SWEEPS; sweep++) {
    for (const [groups, count] of sweep ? groupings : groupings.slice(1)) balance(means, counts, trust, groups, count);
    means.forEach((mean, cell) => trust[cell] = mean && 1 / (1 + dispersion * mean));
  }
  const weights = trust.map((own, cell) => own * WEEK_WEIGHT ** (weeks - 1 - weekOf[cell]));
  const information = weights.map((weight, cell) => weight * means[cell]);
  // What the levels can explain is no evidence of a slope.
  const centred = features.slice();
  for (const [groups, count] of [...groupings, ...groupings].reverse()) centre(centred, information, groups, count);

  const evidence = slopes.map((own, product): Evidence => {
    const [gradient, products] = [new Float64Array(width), new Float64Array(width * width)];
    for (let cell = product * weeks; cell < (product + 1) * weeks; cell++) {
      for (let row = 0; row < width && weights[cell] > 0; row++) {
        const feature = centred[cell * width + row];
        gradient[row] += weights[cell] * (counts[cell] - means[cell]) * feature;
        for (let column = 0; column < width; column++) {
          products[row * width + column] += information[cell] * feature * centred[cell * width + column];
        }
      }
    }
    const curvature = Matrix.from1DArray(width, width, products);
    return { curvature, gradient: curvature.mmul(Matrix.columnVector(own)).add(Matrix.columnVector(gradient)) };
  });
  return { evidence, dispersion: dispersionOf(counts, means, trust) };
}

/** Scales the means, in place, so that each group's add up to its counts. */
function balance(
  means: Float64Array,
  counts: Float32Array,
  trust: Float64Array,
  groups: Int32Array,
  count: number,
): void {
  const [seen, expected] = [new Float64Array(count), new Float64Array(count)];
  for (let cell = 0; cell < means.length; cell++) {
    if (means[cell] === 0) continue;
    seen[groups[cell]] += trust[cell] * counts[cell];
    expected[groups[cell]] += trust[cell] * means[cell];
  }
  for (let cell = 0; cell < means.length; cell++) {
    means[cell] &&= means[cell] * seen[groups[cell]] / expected[groups[cell]];
  }
}

/** Takes each group's weighted mean off its features, in place. */
function centre(features: Float32Array, weights: Float64Array, groups: Int32Array, count: number): void {
  const width = features.length / weights.length;
  const [sums, totals] = [new Float64Array(count * width), new Float64Array(count)];
  for (let cell = 0; cell < weights.length; cell++) {
    totals[groups[cell]] += weights[cell];
    for (let at = 0; at < width; at++) sums[groups[cell] * width + at] += weights[cell] * features[cell * width + at];
  }
  for (let cell = 0; cell < weights.length; cell++) {
    const group = groups[cell];
    for (let at = 0; at < width && totals[group] > 0; at++) {
      features[cell * width + at] -= sums[group * width + at] / totals[group];
    }
  }
}

/** By the method of moments. A block's own level has taken up one of its weeks' errors. */
function dispersionOf(counts: Float32Array, means: Float64Array, trust: Float64Array): number {
  let [excess, scale] = [0, 0];
  means.forEach((mean, cell) => {
    excess += trust[cell] ** 2 * ((counts[cell] - mean) ** 2 * BLOCK_WEEKS / (BLOCK_WEEKS - 1) - mean);
    scale += (trust[cell] * mean) ** 2;
  });
  return Math.max(LEAST_DISPERSION, scale && excess / scale);
}
