import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Lottery } from "../../world/lottery.ts";

Deno.test("a draw is the item in whose share of the weights its place falls, in any range of items", () => {
  const weight = fc.oneof(fc.constant(0), fc.double({ min: 1e-6, max: 1e6, noNaN: true }), fc.nat(3));
  const place = fc.nat(2 ** 31 - 1).map((whole) => (whole + 0.5) / 2 ** 31);
  fc.assert(
    fc.property(fc.array(weight, { minLength: 1, maxLength: 80 }), place, fc.nat(), fc.nat(), (weights, at, a, b) => {
      const first = a % weights.length;
      const end = first + 1 + b % (weights.length - first);
      const lottery = new Lottery(weights);
      const { totals } = lottery;
      const target = totals[first] + at * (totals[end] - totals[first]);
      const expected = totals.findLastIndex((total, item) => item < end && total <= target);
      // Where nothing in the range has weight, any of it will do.
      const drawn = lottery.draw(at, first, end);
      assert.ok(drawn >= first && drawn < end);
      if (totals[end] > totals[first]) assert.equal(drawn, expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
