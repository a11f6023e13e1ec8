import assert from "node:assert/strict";
import { join } from "node:path";
import { openRun } from "../../analysis/tables/open_run.ts";
import {
  compareConcentration,
  compareCopurchase,
  halves,
  historiesOfRun,
} from "../../analysis/validation/copurchase.ts";
import { hidePurchases } from "../../analysis/validation/hidden_purchases.ts";
import { findValidation, recordValidation } from "../../analysis/validation/record.ts";
import { testPrediction, validate } from "../../analysis/validation/validate.ts";
import { describeValidation } from "../../control/cli/describe_validation.ts";
import { readWorld } from "../../workers/store/run_folder.ts";
import { historyOf } from "../../world/catalogue.ts";
import { StopError } from "../../world/errors.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { inventOrders, writeShop } from "../support/invented_shop.ts";
import { modelSandbox } from "../support/model_runs.ts";
import { sandbox } from "../support/runs.ts";

const lines = await inventOrders(1200);

Deno.test("the scorecard shows a mind that has learnt the shop, and is kept", async () => {
  using box = sandbox();
  const files = await writeShop(box, lines);
  const result = await validate({ ...files, agents: 3000 }, { out: box.path(), pool: box.pool });
  const scores = Object.fromEntries(result.prediction.methods.map((method) => [method.method, method]));
  assert.ok(Math.abs(scores.random.uniform.average.percent - 26.7) < 3);
  assert.ok(scores.popularity.uniform.average.low > scores.popularity.popular.average.high);
  assert.ok(scores["collaborative filtering"].popular.average.low > scores.random.popular.average.high);
  assert.ok(scores["local mind"].popular.average.low > scores.random.popular.average.high + 5);
  assert.ok(result.copurchase.ceiling > 0.5 && Math.abs(result.copurchase.floor) < 0.2);
  const top = result.concentration.shares.find(({ k }) => k === 100);
  assert.ok(Math.abs(top.simulated / top.real - 1) < 0.1);
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(join(result.folder, "validation.json"))), result);
  assert.match(describeValidation(result), /local mind +\d+\.\d ±/);

  const shop = await loadShop(files);
  assert.equal(findValidation(shop, parseScenario({})).spearman, result.copurchase.spearman);
  assert.equal(findValidation({ ...shop, products: shop.products.slice(1) }, parseScenario({})), undefined);
  await assert.rejects(validate({ ...files, seed: 2 }, { out: result.folder }), /exists already/);

  using tables = await openRun(join(result.folder, "run"));
  const bought = await historiesOfRun(tables, shop.products, false);
  const [{ a, b, simulated }] = compareCopurchase(shop.products, bought, bought, bought).pairs;
  const [{ pmi }] = await tables.query("FROM pmi WHERE category_a = $a AND category_b = $b", { a, b });
  assert.ok(Math.abs(pmi - simulated) < 1e-9);
});

Deno.test("a shop whose customers mostly lapse gets a society large enough to score, whatever the weeks", async () => {
  using box = sandbox();
  const [products, orders] = ["products", "orders"]
    .map((name) => join(import.meta.dirname, `../../examples/shop/${name}_export.csv`));
  const { society, copurchase } = await validate({ products, orders, weeks: 1 }, { out: box.path(), pool: box.pool });
  assert.equal(society.rounds, 20);
  assert.ok(society.purchases > 15_000 && copurchase.spearman > 0.6, JSON.stringify([society, copurchase.spearman]));
});

Deno.test("what the held-out half bought reaches neither the fit, the personas nor the recommender", async () => {
  using box = sandbox();
  const heldOut = new Set(halves([...Array(1200).keys()], 1)[1].map((customer) => `c${customer}`));
  const changed = lines.map(([customer, product, day], at) =>
    heldOut.has(customer) ? [customer, lines[(at + 500) % lines.length][1], day] : [customer, product, day]
  );
  const runs = [];
  for (const orders of [lines, changed]) {
    const scenario = { ...await writeShop(box, orders), agents: 300, rounds: 3 };
    const run = join((await validate(scenario, { out: box.path(), pool: box.pool })).folder, "run");
    const { orders: known, demand } = readWorld(run);
    runs.push([known.product, demand, JSON.parse(Deno.readTextFileSync(join(run, "manifest.json"))).digest]);
  }
  assert.deepEqual(runs[0], runs[1]);
});

Deno.test("the mind that predicts knows every purchase but the hidden ones", async () => {
  using box = sandbox();
  const shop = await loadShop(await writeShop(box, lines));
  const { cases } = hidePurchases(shop, 2000, 1);
  const { world } = await testPrediction(shop, parseScenario({}), 2000, box.path(), {});
  assert.equal(world.demand.taste.sales.reduce((a, b) => a + b), world.orders.product.length);
  for (const { customer, bought, options, setting } of cases) {
    const [all, known] = [shop, world].map(({ orders }) => historyOf(orders, customer));
    assert.deepEqual(known, all.subarray(0, known.length));
    assert.ok(known.length > 0);
    assert.deepEqual(options.filter((option) => all.includes(option, known.length)).sort(), bought.toSorted());
    assert.equal(`${bought.length}@${new Set(options).size}`, setting);
  }
});

Deno.test("too little data gets a message, not a score", async () => {
  using box = sandbox();
  const files = await writeShop(box, lines.slice(0, 60));
  const result = await validate(files, { out: box.path(), pool: box.pool });
  assert.match(result.prediction.message, /needs 40 customers/);
  assert.ok(
    result.backtest.message && result.copurchase.message && result.concentration.message && result.society === null,
  );
  assert.equal(findValidation(await loadShop(files), parseScenario({})), undefined);
  await assert.rejects(validate({ products: files.products }, { out: box.path() }), /without past orders/);
});

Deno.test("a validation that its budget stopped goes on, and pays for no answer twice", async () => {
  await using box = await modelSandbox();
  const scenario = box.scenario({ ...await writeShop(box, lines), agents: 4, rounds: 1, model: { concurrency: 4 } });
  const options = { out: box.path(), pool: box.pool, customers: 20 };
  await assert.rejects(validate({ ...scenario, budget: { tokens: 5000 } }, options), StopError);
  assert.ok(box.server.stats.tokens < 10_000);
  const { model, prediction, society } = await validate(scenario, options);
  assert.equal(model.calls, box.server.stats.answers);
  assert.deepEqual(prediction.methods.slice(0, 2).map(({ method }) => method), [
    "llm mind",
    "the model, products alone",
  ]);
  assert.equal(society.agents, 4);
  await validate(scenario, options);
  assert.equal(model.calls, box.server.stats.answers);
});

Deno.test("top-k shares are compared at equal numbers of purchases", () => {
  const evenly = (buyers) => Array.from({ length: buyers }, (_, buyer) => [buyer % 1000]);
  const { purchases, shares } = compareConcentration(Array(1000), evenly(20_000), evenly(200));
  assert.equal(purchases, 200);
  assert.equal(shares.at(-1).real, 0.5);
  assert.ok(shares.at(-1).simulated >= 0.5);
});

const ownMind = (methods) =>
  `import { LocalMind } from "lmagent";
  export default (context) => new (class extends LocalMind { ${methods} })(context);`;

Deno.test("a user's mind without pick has its society scored, and an edited one is never scored from before", async () => {
  using box = sandbox();
  const module = box.write("mind.ts", ownMind("pick = undefined;"));
  const files = await writeShop(box, lines);
  const scenario = { ...files, agents: 500, rounds: 4, mind: { module } };
  const result = await validate(scenario, { out: box.path(), pool: box.pool });
  assert.match(result.prediction.message, /needs pick\(/);
  assert.ok(result.concentration.shares.length > 0);
  assert.match(describeValidation(result), /^The custom mind/);
  const shop = await loadShop(files);
  recordValidation(shop, parseScenario(scenario), { ...result, copurchase: { spearman: 0.5 } });
  assert.ok(findValidation(shop, parseScenario(scenario)));

  box.write("mind.ts", ownMind("name = 'edited';"));
  assert.equal(findValidation(shop, parseScenario(scenario)), undefined);
  await assert.rejects(validate(scenario, { out: result.folder }), /exists already/);
});

Deno.test("a user's picks are scored, and are refused where they are not of the products given", async () => {
  using box = sandbox();
  const shop = await loadShop(await writeShop(box, lines));
  const score = (name, picks) => {
    const module = box.write(name, ownMind(`pick(agent, products, count) { return ${picks}; }`));
    return testPrediction(shop, parseScenario({ mind: { module } }), 20, box.path(), {});
  };
  const [own, random] = (await score("first.ts", "{ products: products.slice(0, count) }")).prediction.methods;
  assert.deepEqual([own.method, own.uniform], ["custom mind", random.uniform]);
  await assert.rejects(score("bare.ts", "products.slice(0, count)"), /must return \{ products \}/);
  await assert.rejects(score("all.ts", "{ products }"), /must return \{ products \}/);
});
