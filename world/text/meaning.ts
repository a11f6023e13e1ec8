import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { findNeighbours, Shortlists } from "./neighbours.ts";
import { Purpose, Random } from "../random.ts";
import { dot, normalise } from "./vectors.ts";

export const EMBEDDING_DIMENSIONS = 384;
export const MEANING_DIMENSIONS = 64;
export const SIMILAR_COUNT = 30;

/** Enough products to find the main components of any catalogue. */
const SAMPLE_SIZE = 8192;
/**
 * The mean is taken as if this many more products lay at the origin. Otherwise a shop's only product would have no
 * direction, and two products would be opposites however alike they were.
 */
const MEAN_PRIOR_COUNT = 10;

/** The small space in which a shop's products, and any other text, are compared by dot product. */
export interface Meaning {
  /** What the shop's embeddings have in common. It is subtracted first. */
  mean: Float32Array;
  /** `MEANING_DIMENSIONS` orthonormal rows of `EMBEDDING_DIMENSIONS`. */
  basis: Float32Array;
  /** Products × `MEANING_DIMENSIONS`, of unit length, with components in falling order of variance. */
  vectors: Float32Array;
  /** Products × `SIMILAR_COUNT`: nearest first, without the product itself, padded with `NONE`. */
  similar: Int32Array;
}

/**
 * Reduces the products' embeddings, one row each, to their principal components. A shop with too few products to fill
 * the space leaves spare directions, which keep unrelated texts apart.
 */
export function buildMeaning(embeddings: Float32Array): Meaning {
  const count = embeddings.length / EMBEDDING_DIMENSIONS;
  const embeddingOf = (product: number) =>
    embeddings.subarray(product * EMBEDDING_DIMENSIONS, (product + 1) * EMBEDDING_DIMENSIONS);
  const sample = Array.from(new Random(0, Purpose.fit).permutation(count).subarray(0, SAMPLE_SIZE), embeddingOf);
  const space = principalComponents(sample);
  const vectors = new Float32Array(count * MEANING_DIMENSIONS);
  for (let product = 0; product < count; product++) {
    vectors.set(project(space, embeddingOf(product)), product * MEANING_DIMENSIONS);
  }
  return { ...space, vectors, similar: findNeighbours(vectors, MEANING_DIMENSIONS, SIMILAR_COUNT) };
}

/** The unit vector that stands for an embedding in the shop's space. */
export function project({ mean, basis }: Pick<Meaning, "mean" | "basis">, embedding: Float32Array): Float32Array {
  const centred = new Float32Array(EMBEDDING_DIMENSIONS);
  for (let index = 0; index < EMBEDDING_DIMENSIONS; index++) centred[index] = embedding[index] - mean[index];
  const vector = new Float32Array(MEANING_DIMENSIONS);
  for (let component = 0; component < MEANING_DIMENSIONS; component++) {
    vector[component] = dot(basis, component * EMBEDDING_DIMENSIONS, centred, 0, EMBEDDING_DIMENSIONS);
  }
  return normalise(vector);
}

/** Up to `count` products nearest to a projected vector, nearest first. It reads every product. */
export function nearest({ vectors }: Pick<Meaning, "vectors">, vector: Float32Array, count: number): number[] {
  const products = vectors.length / MEANING_DIMENSIONS;
  const shortlist = new Shortlists(1, Math.min(count, products));
  for (let product = 0; product < products; product++) {
    shortlist.offer(0, product, dot(vectors, product * MEANING_DIMENSIONS, vector, 0, MEANING_DIMENSIONS));
  }
  return [...shortlist.items];
}

function principalComponents(sample: Float32Array[]): Pick<Meaning, "mean" | "basis"> {
  const mean = new Float32Array(EMBEDDING_DIMENSIONS);
  const paddedLength = Math.ceil(sample.length / 4) * 4;
  const columns = Array.from(mean, (_, dimension) => {
    const column = new Float32Array(paddedLength);
    let sum = 0;
    for (let row = 0; row < sample.length; row++) sum += column[row] = sample[row][dimension];
    mean[dimension] = sum / (sample.length + MEAN_PRIOR_COUNT);
    for (let row = 0; row < sample.length; row++) column[row] -= mean[dimension];
    return column;
  });
  const scatter = new Matrix(EMBEDDING_DIMENSIONS, EMBEDDING_DIMENSIONS);
  for (let row = 0; row < EMBEDDING_DIMENSIONS; row++) {
    for (let column = 0; column <= row; column++) {
      const value = dot(columns[row], 0, columns[column], 0, paddedLength);
      scatter.set(row, column, value).set(column, row, value);
    }
  }
  // Eigenvectors come as columns, in rising order of variance.
  const { eigenvectorMatrix } = new EigenvalueDecomposition(scatter, { assumeSymmetric: true });
  const basis = new Float32Array(MEANING_DIMENSIONS * EMBEDDING_DIMENSIONS);
  for (let component = 0; component < MEANING_DIMENSIONS; component++) {
    basis.set(eigenvectorMatrix.getColumn(EMBEDDING_DIMENSIONS - 1 - component), component * EMBEDDING_DIMENSIONS);
  }
  return { mean, basis };
}
