import assert from "node:assert/strict";
import * as fc from "fast-check";
import { NONE } from "../../world/catalogue.ts";
import {
  buildMeaning,
  EMBEDDING_DIMENSIONS,
  MEANING_DIMENSIONS,
  nearest,
  project,
  SIMILAR_COUNT,
} from "../../world/text/meaning.ts";
import { findNeighbours } from "../../world/text/neighbours.ts";
import { Random } from "../../world/random.ts";
import { dot, normalise } from "../../world/text/vectors.ts";

const TOPICS = 5;
const rowOf = (table, row, width) => table.subarray(row * width, (row + 1) * width);
const cosine = (left, right) => dot(left, 0, right, 0, left.length);

/** Unit vectors scattered round a few topics: row `r` is about topic `r % TOPICS`. More rows extend fewer. */
function topical(count, dimensions = EMBEDDING_DIMENSIONS, seed = 1) {
  const random = new Random(seed, 0);
  const topics = Array.from({ length: TOPICS }, () => Float32Array.from({ length: dimensions }, () => random.normal()));
  const table = new Float32Array(count * dimensions);
  for (let row = 0; row < count; row++) {
    table.set(normalise(topics[row % TOPICS].map((value) => value + 0.7 * random.normal())), row * dimensions);
  }
  return table;
}

function bruteForce(vectors, dimensions, owner) {
  const own = rowOf(vectors, owner, dimensions);
  const cosines = Array.from(
    { length: vectors.length / dimensions },
    (_, row) => cosine(own, rowOf(vectors, row, dimensions)),
  );
  return [...cosines.keys()].filter((row) => row !== owner).sort((left, right) => cosines[right] - cosines[left]);
}

for (const count of [1, 5, 25, 200]) {
  Deno.test(`in a shop of ${count}, a new text lands nearest a product on its topic`, () => {
    const meaning = buildMeaning(topical(count));
    const texts = topical(205);
    const [related, unrelated] = [200, 201].map((row) => project(meaning, rowOf(texts, row, EMBEDDING_DIMENSIONS)));
    const first = rowOf(meaning.vectors, 0, MEANING_DIMENSIONS);
    assert.equal(nearest(meaning, related, 1)[0] % TOPICS, 0);
    assert.ok(cosine(related, first) > cosine(unrelated, first) + 0.4);
    for (const vector of [related, unrelated, first]) assert.ok(Math.abs(cosine(vector, vector) - 1) < 1e-5);
    assert.deepEqual(nearest(meaning, first, 1000), [0, ...bruteForce(meaning.vectors, MEANING_DIMENSIONS, 0)]);
    assert.equal(meaning.similar.length, count * SIMILAR_COUNT);
  });
}

Deno.test("components fall in variance, and the same embeddings give the same space", () => {
  const meaning = buildMeaning(topical(300));
  const variances = new Float64Array(MEANING_DIMENSIONS);
  meaning.vectors.forEach((value, index) => variances[index % MEANING_DIMENSIONS] += value ** 2);
  assert.ok(variances[0] > variances[3] && variances[3] > 10 * variances[10] && variances[10] > variances[63]);
  assert.deepEqual(buildMeaning(topical(300)), meaning);
});

Deno.test("a small set's neighbours are exact, nearest first and padded", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 60 }), fc.nat(), (count, seed) => {
      const vectors = topical(count, 8, seed);
      const similar = findNeighbours(vectors, 8, 10);
      for (let owner = 0; owner < count; owner++) {
        const expected = [...bruteForce(vectors, 8, owner), ...Array(10).fill(NONE)].slice(0, 10);
        assert.deepEqual([...rowOf(similar, owner, 10)], expected);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

Deno.test("a large set's neighbours are nearly all the true ones", () => {
  const vectors = topical(4000, 32);
  const similar = findNeighbours(vectors, 32, SIMILAR_COUNT);
  let found = 0;
  for (let owner = 0; owner < 50; owner++) {
    const truth = new Set(bruteForce(vectors, 32, owner).slice(0, SIMILAR_COUNT));
    found += truth.intersection(new Set(rowOf(similar, owner, SIMILAR_COUNT))).size;
  }
  assert.ok(found / (50 * SIMILAR_COUNT) > 0.9, `${found} found`);
});

Deno.test("thousands of identical products still get distinct neighbours other than themselves", () => {
  const similar = findNeighbours(new Float32Array(3000 * 4).fill(0.5), 4, SIMILAR_COUNT);
  for (let owner = 0; owner < 3000; owner++) {
    assert.equal(new Set([owner, NONE, ...rowOf(similar, owner, SIMILAR_COUNT)]).size, SIMILAR_COUNT + 2);
  }
});
