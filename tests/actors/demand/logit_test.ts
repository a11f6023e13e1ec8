import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fitLogit } from "../../../actors/demand/logit.ts";
import { Purpose, Random } from "../../../world/random.ts";

/** Choices among four options by a chooser with these weights. */
function choose(weights, count) {
  const random = new Random(1, Purpose.study);
  const features = new Float32Array(count * 4 * weights.length).map(() => random.normal());
  const known = new Float32Array(count * 4).map((_, row) => features[row * weights.length]);
  const utilityOf = (row) =>
    weights.reduce((sum, weight, index) => sum + weight * features[row * weights.length + index], known[row]) +
    random.gumbelAt(row);
  const offsets = Int32Array.from({ length: count + 1 }, (_, choice) => 4 * choice);
  const chosen = offsets.slice(0, -1).map((first) =>
    [0, 1, 2, 3].map((n) => first + n).sort((a, b) => utilityOf(b) - utilityOf(a))[0]
  );
  return { features, known, offsets, chosen };
}

Deno.test("many choices reveal the chooser's weights, net of the known part, from a distant prior", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -20, max: 20 }), { minLength: 1, maxLength: 3 }), (tenths) => {
      const weights = tenths.map((tenth) => tenth / 10);
      const fitted = fitLogit(choose(weights, 3000), weights.map(() => ({ mean: 20, deviation: 10 })));
      weights.forEach((weight, index) => assert.ok(Math.abs(fitted[index] - weight) < 0.2));
    }),
    { seed: 1, numRuns: 8 },
  );
});

Deno.test("the weights leave the prior as choices accumulate", () => {
  const [none, few, many] = [0, 20, 2000].map((count) =>
    fitLogit(choose([1], count), [{ mean: -1, deviation: 0.2 }])[0]
  );
  assert.equal(none, -1);
  assert.ok(none < few && few < 0 && many > 0.7);
});

Deno.test("choices that a feature separates perfectly give a finite weight", () => {
  const choices = { features: Float32Array.of(1000, 0), offsets: Int32Array.of(0, 2), chosen: Int32Array.of(0) };
  const [weight] = fitLogit(choices, [{ mean: -1, deviation: 1 }]);
  assert.ok(weight > 0 && weight < 1);
});
