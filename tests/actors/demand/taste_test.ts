import assert from "node:assert/strict";
import { decode, encode } from "cbor-x";
import * as fc from "fast-check";
import { RELATED_COUNT } from "../../../actors/demand/taste/related.ts";
import { pickPurchases } from "../../../actors/demand/picks.ts";
import { HISTORY_LENGTH } from "../../../actors/demand/taste/history.ts";
import { PRIORS } from "../../../actors/demand/taste/scorer.ts";
import { NONE } from "../../../world/catalogue.ts";
import { fitTo, PRODUCT_COUNT, scorerAfter, times, topicOf } from "./shops.ts";

const everything = [...Array(PRODUCT_COUNT).keys()];
const bestAfter = (fit, history) => {
  const scorer = scorerAfter(fit, history);
  return everything.toSorted((left, right) => scorer.utility(right) - scorer.utility(left));
};
const atRandom = (length) => (random) => [...random.permutation(PRODUCT_COUNT).subarray(0, length)];
/** Customers keep to one run of 20 products, which cuts across the topics. */
const clubFit = fitTo(
  times(600, (random, index) => [...random.permutation(20).subarray(0, 5)].map((n) => index % 6 * 20 + n)),
);

Deno.test("with no orders, the weights are the priors and products alike in text come first", () => {
  const fit = fitTo([]);
  for (const [name, { mean }] of Object.entries(PRIORS)) assert.equal(fit.taste.weights[name], mean);
  assert.deepEqual(bestAfter(fit, [8]).slice(0, 10).map(topicOf), Array(10).fill(topicOf(8)));
  assert.notEqual(bestAfter(fit, [8])[0], 8);
});

Deno.test("a small shop whose customers mostly bought once stays near the priors and knows its best seller", () => {
  const fit = fitTo([
    ...times(80, (random, index) => [index % 4 ? random.below(PRODUCT_COUNT) : 7]),
    ...times(6, atRandom(2)),
  ]);
  for (const [name, { mean, deviation }] of Object.entries(PRIORS)) {
    assert.ok(Math.abs(fit.taste.weights[name] - mean) < 1.5 * deviation, name);
  }
  assert.equal(bestAfter(fit, [])[0], 7);
});

Deno.test("what is bought together outweighs text where the orders say so", () => {
  assert.ok(bestAfter(clubFit, [41, 45]).slice(0, 15).every((product) => product >= 40 && product < 60));
});

Deno.test("the product that usually follows another is the first related to it", () => {
  const fit = fitTo(times(800, (random) => {
    const first = random.below(PRODUCT_COUNT);
    return [0, 1, 2].map((step) => (first + step) % PRODUCT_COUNT);
  }));
  const right = everything.filter((product) =>
    fit.taste.related[product * RELATED_COUNT] === (product + 1) % PRODUCT_COUNT
  );
  assert.ok(right.length > 0.9 * PRODUCT_COUNT, `${right.length} right`);
});

Deno.test("orders without a pattern give nearly even odds, though the traits have memorised them", () => {
  const scorer = scorerAfter(fitTo(times(1500, atRandom(4))), [0, 1]);
  const utilities = everything.slice(2).map((product) => scorer.utility(product));
  assert.ok(Math.max(...utilities) - Math.min(...utilities) < 1.5);
});

Deno.test("repeat buying is learnt from the shop", () => {
  const loyal = fitTo(times(500, (random) => [...atRandom(3)(random)]).map((first) => [...first, first[1]]));
  assert.deepEqual(bestAfter(loyal, [3, 50, 97]).slice(0, 3).sort(), [3, 50, 97]);
  assert.ok(bestAfter(clubFit, [41, 45]).indexOf(45) >= 18);
});

Deno.test("repeat buying across baskets is seen, though no basket holds a product twice", () => {
  const fit = fitTo(times(400, (random, index) => {
    const [usual, first, second] = atRandom(3)(random);
    return [...index % 2 ? [usual, first] : [first, usual], usual, second].map((product, line) => ({
      product,
      basket: 2 * index + (line >> 1),
    }));
  }));
  assert.deepEqual(bestAfter(fit, [3, 50]).slice(0, 2).sort(), [3, 50]);
});

Deno.test("a best seller has high utility but ordinary affinity, and is picked only beside obscure products", () => {
  const sellers = [0, 1, 2, 3, 4, 5];
  const fit = fitTo(
    times(3000, (random) => [random.next() < 0.7 ? random.pick(sellers) : random.below(PRODUCT_COUNT)]),
  );
  const scorer = scorerAfter(fit, []);
  assert.ok(scorer.utility(0) - scorer.utility(60) > 3);
  assert.ok(Math.abs(scorer.affinity(0) - scorer.affinity(60)) < 0.01);
  scorer.attend(Int32Array.of(66));
  assert.deepEqual(pickPurchases(scorer.utility, fit.taste.popularity, [61, 62, 63, 64, 65, 0], 1), [0]);
  scorer.attend(Int32Array.of(66));
  assert.deepEqual(pickPurchases(scorer.utility, fit.taste.popularity, [1, 2, 3, 4, 5, 60], 1), [60]);
});

Deno.test("a fit is the same every time, and after CBOR", () => {
  const histories = times(100, atRandom(4));
  const fit = fitTo(histories);
  assert.deepEqual(fitTo(histories), fit);
  assert.deepEqual(bestAfter(decode(encode(fit)), [5, 6]), bestAfter(fit, [5, 6]));
});

Deno.test("a score depends on the shopper's latest purchases alone, whoever came before", () => {
  const history = fc.array(fc.nat(PRODUCT_COUNT - 1), { maxLength: 2 * HISTORY_LENGTH, size: "max" });
  fc.assert(
    fc.property(history, history, (other, own) => {
      const used = scorerAfter(clubFit, other);
      used.attend(Int32Array.from(own));
      const fresh = scorerAfter(clubFit, own.slice(-HISTORY_LENGTH));
      for (const product of everything) assert.equal(used.utility(product), fresh.utility(product));
    }),
    { seed: 1, numRuns: 50 },
  );
});

Deno.test("any orders give finite scores and lists of distinct other products", () => {
  const histories = fc.array(fc.array(fc.nat(200), { maxLength: 60, size: "max" }), { maxLength: 12 });
  fc.assert(
    fc.property(fc.constantFrom(1, 2, 50), histories, (count, numbers) => {
      const fit = fitTo(numbers.map((history) => history.map((number) => number % count)), count);
      for (let product = 0; product < count; product++) {
        assert.ok(Number.isFinite(scorerAfter(fit, [0]).utility(product)));
        const related = fit.taste.related.slice(product * RELATED_COUNT, (product + 1) * RELATED_COUNT).filter((p) =>
          p !== NONE
        );
        assert.equal(new Set([...related, product]).size, Math.min(count, RELATED_COUNT + 1));
      }
    }),
    { seed: 1, numRuns: 25 },
  );
});
