import assert from "node:assert/strict";
import * as fc from "fast-check";
import { needOf, paceOf, timingOf } from "../../../actors/demand/timing.ts";
import { query } from "../../../control/api/simulate.ts";
import { loadShop } from "../../../world/import/load_shop.ts";
import { inventOrders, writeShop } from "../../support/invented_shop.ts";
import { sandbox } from "../../support/runs.ts";
import { ordersOf } from "../demand/shops.ts";

const lines = await inventOrders(1200);
const near = (actual, wanted, tolerance) =>
  assert.ok(Math.abs(actual / wanted - 1) < tolerance, `${actual} for ${wanted}`);

Deno.test("agents buy as often as the customers did, early and late, heavy buyers too", async () => {
  using box = sandbox();
  const shop = await writeShop(box, lines);
  for (const daysPerRound of [undefined, 2]) {
    const run = await box.run({ ...shop, agents: 2400, rounds: 20, daysPerRound });
    const wanted = lines.length / 1200 / 100 * run.daysPerRound * 2400 * 10;
    for (const { count } of await query(run.folder, "SELECT count(*) AS count FROM purchases GROUP BY round > 10")) {
      near(count, wanted, 0.12);
    }
    const [{ heavy }] = await query(
      run.folder,
      "SELECT avg((len(history) = 20)::INT) AS heavy FROM purchases JOIN agents USING (agent_id)",
    );
    near(heavy, paceOf((await loadShop(shop)).orders, 20) / 20, 0.2);
  }
});

Deno.test("a length of round that cannot be met is refused, with one that can", async () => {
  using box = sandbox();
  const shop = await writeShop(box, lines);
  const error = await box.run({ ...shop, daysPerRound: 30 }).catch((error) => error);
  const limit = Number(/Set daysPerRound to ([\d.]+) or less/.exec(error.message)[1]);
  assert.equal((await box.run({ ...shop, agents: 10, rounds: 1, daysPerRound: limit })).daysPerRound, limit);
  await assert.rejects(box.run({ daysPerRound: 7 }), /needs orders with dates/);
});

Deno.test("however unequal the customers, their needs add up to the shop's rate", async () => {
  const counts = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 400 })), { minLength: 1 });
  const property = fc.property(counts, (counts) => {
    const orders = ordersOf(counts.map((length) => Array.from({ length }, (_, day) => ({ product: 0, day }))));
    const timing = timingOf(orders);
    const total = counts.reduce((sum, count) => sum + needOf(paceOf(orders, count), timing), 0);
    near(total / counts.length, timing.purchaseRate, 1e-6);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

Deno.test("a price factor moves demand by about its power of minus the elasticity", async () => {
  using box = sandbox();
  const products = (await loadShop()).products.filter((_, at) => at % 16 === 0).map(({ id }) => id);
  const sold = async (factor) => {
    const interventions = [{ round: 1, price: { products, factor } }];
    const { folder } = await box.run({ agents: 20_000, rounds: 3, interventions, assumptions: { elasticity: 2 } });
    return (await query(folder, "FROM purchases")).filter(({ product_id }) => products.includes(product_id)).length;
  };
  const usual = await sold(1);
  for (const factor of [0.8, 1.25]) near(Math.log(await sold(factor) / usual) / Math.log(factor), -2, 0.2);
});

Deno.test("by default each kind of social contact sells, and agents buy across categories", async () => {
  using box = sandbox();
  const { folder, purchases } = await box.run({ agents: 4000 });
  const social = await query(folder, "SELECT count(*) AS count FROM purchases WHERE source_id >= 0 GROUP BY channel");
  assert.equal(social.length, 3);
  for (const { count } of social) assert.ok(count > 0.005 * purchases && count < 0.1 * purchases);
  for (const { category_a, category_b, pmi } of await query(folder, "FROM pmi")) {
    assert.ok(category_a === category_b ? pmi > 0.3 : pmi > -1, `${category_a}, ${category_b}: ${pmi}`);
  }
});
