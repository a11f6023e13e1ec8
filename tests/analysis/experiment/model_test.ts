import assert from "node:assert/strict";
import { join } from "node:path";
import { experiment } from "../../../analysis/experiment/experiment.ts";
import { replayRun } from "../../../workers/run/run.ts";
import { column, modelSandbox } from "../../support/model_runs.ts";

const MUGS = ["Amber", "Blue", "Coral", "Denim", "Ebony", "Fawn", "Green", "Hazel", "Ivory"];

function mugShop(box) {
  const lines = MUGS.map((colour) => `${colour},${colour} mug,10`);
  return box.write("products.csv", ["product_id,title,price", ...lines].join("\n"));
}

/** Everybody shops, and looks at a product of the page. */
const decide = (_prompt, usual) => "goal" in usual ? { goal: "shop" } : "query" in usual ? { action: "A" } : {};

Deno.test("a language model is shown each kind of intervention", async () => {
  await using box = await modelSandbox({ decide });
  const own = box.write("own.ts", "export default () => () => [8, 7, 6, 5, 4, 3];");
  const products = ["Coral"];
  const base = box.scenario({ products: mugShop(box), agents: 6, rounds: 1, "network.k": 2, "shop.maxSteps": 1 });
  const pagesWith = (pattern) =>
    box.prompts(/The shop shows:/).filter((prompt) => pattern.test(prompt.split("The shop shows:")[1])).length;
  const seen = async (interventions, more) => {
    box.server.requests.length = 0;
    await box.run({ ...base, ...more, interventions: interventions.map((each) => ({ round: 1, ...each })) });
    return box.prompts().join("\n");
  };
  const marks = [
    /\$7\.00 \(30% off\)/,
    /Handle fell off/,
    /Best mug ever/,
    /Viewers get 25% off/,
    /\$7\.50 \(25% off\)/,
  ];
  const plain = await seen([]);
  assert.ok(
    marks.every((mark) => !mark.test(plain)) && pagesWith(/Coral/) > 0 && pagesWith(/Coral/) < pagesWith(/mug/),
  );

  assert.match(await seen([{ price: { products, factor: 0.7 } }]), marks[0]);
  assert.match(await seen([{ reviews: { products: MUGS, rating: 1, text: "Handle fell off" } }]), marks[1]);
  const word = { wordOfMouth: { products, opinion: "good", share: 1, text: "Best mug ever" } };
  assert.match(await seen([word], { rounds: 2 }), marks[2]);
  const live = await seen([{ campaign: { products, reach: 1, discount: 0.25 } }]);
  assert.ok(marks[3].test(live) && marks[4].test(live));
  for (
    const absent of [{ withdraw: { products } }, { stock: { products, units: 0 } }, { round: 2, launch: { products } }]
  ) {
    await seen([absent]);
    assert.ok(pagesWith(/Coral/) === 0 && pagesWith(/mug/) >= 6);
  }
  await seen([{ round: 2, launch: { products } }], { rounds: 2 });
  assert.ok(pagesWith(/Coral/) > 0);
  await seen([{ promote: { products, share: 1 } }]);
  assert.equal(pagesWith(/Coral/), 6);
  await seen([{ recommender: own }]);
  assert.deepEqual([pagesWith(/Ivory/), pagesWith(/Amber|Blue|Coral/)], [6, 0]);
});

function saleOf(box, settings) {
  const sale = (round, factor) => ({ round, price: { products: MUGS, factor } });
  return {
    base: box.scenario({ products: mugShop(box), agents: 6, rounds: 4, ...settings }),
    seeds: 2,
    arms: {
      unchanged: {},
      sale: { interventions: [sale(3, 0.5)] },
      deeper: { interventions: [sale(3, 0.5), sale(4, 0.5)] },
      early: { interventions: [sale(1, 0.9)] },
    },
  };
}

Deno.test("rounds that arms share are paid for once, and each kept run replays", async () => {
  await using box = await modelSandbox({ decide });
  const result = await experiment(saleOf(box), { out: box.path(), workers: 1 });
  const { answers, tokens } = box.server.stats;
  assert.deepEqual(result.model, { calls: answers, tokens, usd: null });
  const firstOwnRound = { control: 1, unchanged: 5, sale: 3, deeper: 4, early: 1 };
  let [used, unshared] = [0, 0];
  for (const { arm, run, digest } of result.bySeed) {
    const folder = join(result.folder, run);
    const rounds = await column({ folder }, "SELECT round FROM model_calls");
    used += rounds.length;
    unshared += rounds.filter((round) => round >= firstOwnRound[arm]).length;
    assert.equal((await replayRun(folder, { out: box.path(), pool: box.pool })).digest, digest);
  }
  // Fewer still than the unshared rounds hold, since a question that both arms ask is asked once.
  assert.ok(answers < unshared && unshared < 0.6 * used, `${answers}, ${unshared}, ${used}`);
  assert.deepEqual(result.sensitivity, []);
});

Deno.test("one budget stops all runs together, and going on pays for nothing twice", async () => {
  await using box = await modelSandbox({ decide });
  const whole = await experiment(saleOf(box), { out: box.path(), workers: 1 });
  const out = box.path();
  for (const share of [0.2, 0.4, 0.7]) {
    const cap = Math.round(share * whole.model.tokens);
    const stopped = await experiment(saleOf(box, { "budget.tokens": cap, "model.concurrency": 1 }), {
      out,
      workers: 1,
    });
    assert.match(stopped.reason, /budget/);
    assert.ok(stopped.model.tokens >= cap && stopped.model.tokens < cap + 1000);
  }
  await assert.rejects(experiment(saleOf(box, { "model.temperature": 0 }), { out, workers: 1 }), /other settings/);
  const resumed = await experiment(saleOf(box), { out, workers: 1 });
  assert.deepEqual([resumed.status, resumed.effects, resumed.model], ["done", whole.effects, whole.model]);
  assert.equal(box.server.stats.answers, 2 * whole.model.calls);
});

Deno.test("a slip in a metric is found before a model is paid", async () => {
  await using box = await modelSandbox();
  const faulty = { ...saleOf(box), metrics: { m: "SELECT count(*) FROM purchase" } };
  await assert.rejects(experiment(faulty, { out: box.path(), workers: 1 }), /metric "m"/);
  assert.equal(box.server.stats.requests, 0);
});
