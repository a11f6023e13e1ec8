import { CholeskyDecomposition, inverse, Matrix } from "ml-matrix";
import { NONE } from "../../../world/catalogue.ts";
import { SIMILAR_COUNT } from "../../../world/text/meaning.ts";
import { Purpose, Random } from "../../../world/random.ts";
import { dot, normalise } from "../../../world/text/vectors.ts";
import { addLinked, linkTotals, type Sequences } from "./links.ts";

export const TASTE_DIMENSIONS = 48;

/** Each product is linked to this many of the most alike in text, which places one that has hardly sold. */
const TEXT_LINK_COUNT = 10;
const TEXT_LINK_STRENGTH = 0.5;
/** Added to each product's total of links, so that a few chance links do not make a direction of their own. */
const LINK_PRIOR = 3;
const SWEEPS = 4;
/** The length of each vector: it puts their dot products on about the logit scale. */
const VECTOR_LENGTH = 2.3;

/** Two vectors for each product, products × `TASTE_DIMENSIONS`. */
export interface Placement {
  /** What having bought the product says of a shopper. */
  signals: Float32Array;
  /** The kind of shopper who buys it next. */
  audiences: Float32Array;
}

/**
 * Places products by the leading eigenvectors of the graph that links those bought close together and those alike in
 * text, found by subspace iteration. A product's audience is the mean place of what was bought before it.
 */
export function placeProducts(sequences: Sequences, similar: Int32Array): Placement {
  const count = similar.length / SIMILAR_COUNT;
  const totals = new Float32Array(count).fill(LINK_PRIOR);
  addAlike(similar, new Float32Array(count).fill(1), totals, 1);
  const before = linkTotals(sequences, "before", count);
  const after = linkTotals(sequences, "after", count);
  const scales = totals.map((total, product) => (total + before[product] + after[product]) ** -0.5);

  /** Multiplies by the graph's normalised adjacency matrix. It uses up `rows`. */
  function spread(rows: Float32Array): Float32Array {
    const result = new Float32Array(rows.length);
    scaleRows(rows, scales);
    addLinked(sequences, "before", rows, result, TASTE_DIMENSIONS);
    addLinked(sequences, "after", rows, result, TASTE_DIMENSIONS);
    addAlike(similar, rows, result, TASTE_DIMENSIONS);
    return scaleRows(result, scales);
  }

  const random = new Random(0, Purpose.fit, 1);
  let basis: Float32Array = new Float32Array(count * TASTE_DIMENSIONS).map(() => random.next() - 0.5);
  for (let sweep = 0; sweep < SWEEPS; sweep++) basis = orthonormalise(spread(spread(basis)));
  const signals = equaliseLengths(spread(basis));
  const audiences = new Float32Array(signals.length);
  addLinked(sequences, "before", signals, audiences, TASTE_DIMENSIONS);
  addAlike(similar, signals, audiences, TASTE_DIMENSIONS);
  return { signals, audiences: equaliseLengths(audiences) };
}

/** Adds to each product's row of `into` the rows of the products that text links it with, in either direction. */
function addAlike(similar: Int32Array, rows: Float32Array, into: Float32Array, width: number): void {
  for (let product = 0; product * SIMILAR_COUNT < similar.length; product++) {
    for (let rank = 0; rank < TEXT_LINK_COUNT; rank++) {
      const other = similar[product * SIMILAR_COUNT + rank];
      if (other === NONE) break;
      for (let axis = 0; axis < width; axis++) {
        into[product * width + axis] += TEXT_LINK_STRENGTH * rows[other * width + axis];
        into[other * width + axis] += TEXT_LINK_STRENGTH * rows[product * width + axis];
      }
    }
  }
}

function scaleRows(rows: Float32Array, scales: Float32Array): Float32Array {
  for (let row = 0; row < scales.length; row++) {
    for (let axis = 0; axis < TASTE_DIMENSIONS; axis++) rows[row * TASTE_DIMENSIONS + axis] *= scales[row];
  }
  return rows;
}

function equaliseLengths(rows: Float32Array): Float32Array {
  for (let start = 0; start < rows.length; start += TASTE_DIMENSIONS) {
    normalise(rows.subarray(start, start + TASTE_DIMENSIONS));
  }
  return rows.map((value) => value * VECTOR_LENGTH);
}

/** Makes the columns orthonormal, by Cholesky. Those that a small shop cannot fill fade to nothing. */
function orthonormalise(rows: Float32Array): Float32Array {
  const width = TASTE_DIMENSIONS;
  const lower = new Float64Array(width * width);
  for (let start = 0; start < rows.length; start += width) {
    for (let axis = 0; axis < width; axis++) {
      const value = rows[start + axis];
      for (let other = 0; other <= axis; other++) lower[axis * width + other] += value * rows[start + other];
    }
  }
  const gram = Matrix.eye(width, width, 1e-8);
  gram.apply((row, column) => {
    gram.set(row, column, gram.get(row, column) + lower[Math.max(row, column) * width + Math.min(row, column)]);
  });
  const unmix = Float32Array.from(inverse(new CholeskyDecomposition(gram).lowerTriangularMatrix).to1DArray());
  const result = new Float32Array(rows.length);
  for (let start = 0; start < rows.length; start += width) {
    for (let axis = 0; axis < width; axis++) result[start + axis] = dot(unmix, axis * width, rows, start, width);
  }
  return result;
}
