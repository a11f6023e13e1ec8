import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sampleCorrelation } from "simple-statistics";
import { Purpose, Random } from "../../world/random.ts";

Deno.test("an item's draw does not depend on what else was drawn", async () => {
  await fc.assert(
    fc.property(fc.maxSafeNat(), fc.nat(), fc.nat(100_000), fc.nat(20), (seed, agent, item, others) => {
      const used = new Random(seed, Purpose.choice, agent, 3);
      for (let draw = 0; draw < others; draw++) used.next();
      assert.equal(used.at(item), new Random(seed, Purpose.choice, agent, 3).at(item));
      assert.ok(used.at(item) > 0 && used.at(item) < 1);
    }),
    { seed: 1 },
  );
});

Deno.test("no two of 400,000 turns share their luck, as some would with 32-bit keys", () => {
  const streams = new Set();
  for (let turn = 0; turn < 400_000; turn++) {
    const random = new Random(1, Purpose.plan, turn >> 3, turn & 7);
    streams.add(`${random.next()} ${random.next()}`);
  }
  assert.equal(streams.size, 400_000);
});

Deno.test("neighbouring seeds, purposes, agents and rounds are uncorrelated", () => {
  const draws = (seed, purpose, shift, round) =>
    Array.from({ length: 20_000 }, (_, agent) => new Random(seed, purpose, agent + shift, round).next());
  const base = draws(1, 5, 0, 1);
  for (const key of [[2, 5, 0, 1], [1 + 2 ** 32, 5, 0, 1], [1, 6, 0, 1], [1, 5, 1, 1], [1, 5, 0, 2]]) {
    assert.ok(Math.abs(sampleCorrelation(base, draws(...key))) < 0.03, `${key}`);
  }
});
