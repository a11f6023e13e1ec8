import assert from "node:assert/strict";
import * as fc from "fast-check";
import { flipsOf } from "../../../analysis/experiment/assumptions.ts";
import { compare } from "../../../analysis/experiment/statistics.ts";
import { Random } from "../../../world/random.ts";

Deno.test("the interval is that of a paired t test on Student's sleep data", () => {
  const first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
  const second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
  const { difference, low, high, verdict, lift } = compare(first.map((value, index) => [value, second[index]]));
  assert.deepEqual([difference, low, high].map((value) => value.toFixed(4)), ["1.5800", "0.7001", "2.4599"]);
  // The control cannot be told from zero, so no percentage of it means anything.
  assert.deepEqual([verdict, lift], ["higher", null]);
});

Deno.test("the lift's interval covers the true lift 95% of the time", () => {
  const random = new Random(1, 0);
  const covered = Array.from({ length: 4000 }, () => {
    const { lift } = compare(Array.from({ length: 6 }, () => {
      const control = 100 + 15 * random.normal();
      return [control, control + 30 + 8 * random.normal()];
    }));
    return lift.low <= 30 && 30 <= lift.high;
  });
  assert.ok(Math.abs(covered.filter(Boolean).length / 4000 - 0.95) < 0.012);
});

Deno.test("the lift and the difference never disagree about the verdict", async () => {
  const value = fc.integer({ min: 0, max: 1000 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(value, value), { minLength: 2 }), (pairs) => {
      const { lift, verdict } = compare(pairs);
      if (!lift) return;
      assert.deepEqual([lift.low > 1e-9, lift.high < -1e-9], [verdict === "higher", verdict === "lower"]);
      assert.ok(lift.low >= -100);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("seeds that lack a value are left out, and one seed gives no interval", () => {
  assert.equal(compare([[1, 2], [null, 5], [3, undefined]]), null);
  assert.equal(compare([[1, 2], [null, 5], [3, 5]]).seeds, 2);
});

Deno.test("a verdict flips where an end of the interval crosses zero", () => {
  const point = (value, low, high) => ({
    value,
    low,
    high,
    verdict: low > 0 ? "higher" : high < 0 ? "lower" : "unclear",
  });
  assert.deepEqual(flipsOf([point(0, -3, -1), point(4, 1, 3), point(8, 5, 7)]), [
    { at: 1, from: "lower", to: "unclear" },
    { at: 3, from: "unclear", to: "higher" },
  ]);
  assert.deepEqual(flipsOf([point(0, 1, 3), point(4, -3, -1)]).map(({ at, to }) => [at, to]), [[1, "unclear"], [
    3,
    "lower",
  ]]);
  assert.deepEqual(flipsOf([point(0, 1, 3), point(4, 2, 9)]), []);
});
