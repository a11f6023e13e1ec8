import { NONE } from "../catalogue.ts";
import { Purpose, Random } from "../random.ts";
import { dot } from "./vectors.ts";

/** Up to this many vectors, comparing every pair is as quick as being clever. */
const EXACT_LIMIT = 2500;
const TREE_COUNT = 8;
const LEAF_SIZE = 128;

/** For each of several owners, the `count` best items offered so far, best first and padded with `NONE`. */
export class Shortlists {
  readonly items: Int32Array;
  readonly #scores: Float64Array;

  constructor(owners: number, readonly count: number) {
    this.items = new Int32Array(owners * count).fill(NONE);
    this.#scores = new Float64Array(owners * count).fill(-Infinity);
  }

  offer(owner: number, item: number, score: number): void {
    const first = owner * this.count;
    let place = first + this.count - 1;
    if (!(score > this.#scores[place])) return;
    for (let held = first; held < place; held++) if (this.items[held] === item) return;
    for (; place > first && this.#scores[place - 1] < score; place--) {
      this.items[place] = this.items[place - 1];
      this.#scores[place] = this.#scores[place - 1];
    }
    this.items[place] = item;
    this.#scores[place] = score;
  }
}

/**
 * For each unit vector, the `count` others with the highest cosine: nearest first, padded with `NONE`. Exact for a
 * small set. A large one is cut at random into small groups of close vectors, several times over, and then each vector
 * meets its neighbours' neighbours: time is about linear, and a few true neighbours are missed.
 */
export function findNeighbours(vectors: Float32Array, dimensions: number, count: number): Int32Array {
  const size = vectors.length / dimensions;
  const shortlists = new Shortlists(size, count);
  const everyone = Int32Array.from({ length: size }, (_, index) => index);
  const lean = new Float64Array(size);
  // Neighbours belong to the catalogue, whatever the seed of the run.
  const random = new Random(0, Purpose.recommend);

  function compare(left: number, right: number): void {
    const cosine = dot(vectors, left * dimensions, vectors, right * dimensions, dimensions);
    shortlists.offer(left, right, cosine);
    shortlists.offer(right, left, cosine);
  }

  function compareAll(group: Int32Array): void {
    for (let left = 1; left < group.length; left++) {
      for (let right = 0; right < left; right++) compare(group[left], group[right]);
    }
  }

  /** Halves a group along the line between two of its members. */
  function compareWithinHalves(group: Int32Array): void {
    if (group.length <= LEAF_SIZE) return compareAll(group);
    const from = random.pick(group) * dimensions;
    const to = random.pick(group) * dimensions;
    const line = vectors.slice(to, to + dimensions).map((value, index) => value - vectors[from + index]);
    for (const member of group) lean[member] = dot(vectors, member * dimensions, line, 0, dimensions);
    group.sort((left, right) => lean[left] - lean[right]);
    compareWithinHalves(group.subarray(0, group.length >> 1));
    compareWithinHalves(group.subarray(group.length >> 1));
  }

  function compareWithNeighboursOfNeighbours(): void {
    const { items } = shortlists;
    const lastMetBy = new Int32Array(size).fill(NONE);
    // The last halving left close vectors side by side in `everyone`, which suits the processor's cache.
    for (const owner of everyone) {
      const neighbours = items.slice(owner * count, (owner + 1) * count);
      lastMetBy[owner] = owner;
      for (const neighbour of neighbours) lastMetBy[neighbour] = owner;
      for (const neighbour of neighbours) {
        for (let place = neighbour * count; place < (neighbour + 1) * count; place++) {
          const other = items[place];
          if (lastMetBy[other] === owner) continue;
          lastMetBy[other] = owner;
          compare(owner, other);
        }
      }
    }
  }

  if (size <= EXACT_LIMIT) {
    compareAll(everyone);
  } else {
    for (let tree = 0; tree < TREE_COUNT; tree++) compareWithinHalves(everyone);
    compareWithNeighboursOfNeighbours();
  }
  return shortlists.items;
}
