import assert from "node:assert/strict";
import { AUDIENCE, ProductRows, SIGNAL, TEXT } from "../../../actors/demand/taste/product_rows.ts";
import { Tally } from "../../../actors/demand/taste/tally.ts";
import { Random } from "../../../world/random.ts";
import { parseScenario } from "../../../world/settings/scenario.ts";
import { prepareWorld } from "../../../workers/prepare/prepare_world.ts";

const { demand: { taste, kinds }, products } = await prepareWorld(parseScenario({}));
const rows = new ProductRows(taste, kinds.kind);

Deno.test("a product's row gives back its vectors, each component to half a percent of the largest", () => {
  const random = new Random(1, 1);
  for (const [vector, table] of [[AUDIENCE, taste.audiences], [SIGNAL, taste.signals], [TEXT, taste.texts]]) {
    for (const product of products.keys()) {
      const exact = table.subarray(product * vector.length, (product + 1) * vector.length);
      const sum = new Float64Array(vector.length);
      rows.addTo(sum, product, vector, 2);
      const slack = 0.005 * Math.max(...exact.map(Math.abs));
      assert.ok(sum.every((twice, axis) => Math.abs(twice / 2 - exact[axis]) <= slack));
      const other = sum.map(() => random.normal());
      const dot = sum.reduce((total, twice, axis) => total + twice / 2 * other[axis], 0);
      assert.ok(Math.abs(rows.dot(product, vector, other) - dot) < 1e-9);
    }
  }
});

Deno.test("a product's row gives back its facts and its companions exactly", () => {
  const tally = new Tally(products.length);
  const width = taste.companions.length / products.length;
  for (const product of products.keys()) {
    assert.deepEqual(
      [rows.era(product), rows.priceLevel(product), rows.brand(product), rows.kind(product)],
      [taste.era[product], taste.priceLevel[product], taste.brand[product], kinds.kind[product]],
    );
    const expected = new Float32Array(products.length);
    for (let slot = product * width; slot < (product + 1) * width; slot++) {
      expected[taste.companions[slot]] = taste.strengths[slot];
    }
    tally.clear();
    rows.addCompanions(tally, product, 1);
    assert.deepEqual(tally.sums, expected);
  }
});
