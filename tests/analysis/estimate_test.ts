import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { estimate } from "../../control/api/estimate.ts";
import { modelSandbox } from "../support/model_runs.ts";
import { command } from "../support/runs.ts";

const campaign = { categories: ["Grocery"], streamers: 2, reach: 1 };
const SCENARIOS = {
  "a longer run": { agents: 30, rounds: 10 },
  "a larger society with no social contact": { agents: 120, rounds: 2, "social.enabled": false },
  "a hybrid society": { agents: 600, rounds: 3, "mind.kind": "hybrid" },
  "a campaign that the pilot does not play": { agents: 30, rounds: 4, interventions: [{ round: 2, campaign }] },
};

for (const [name, settings] of Object.entries(SCENARIOS)) {
  Deno.test(`the estimate holds the tokens and cost of ${name}`, async () => {
    await using box = await modelSandbox({ record: false });
    const priced = { ...settings, "model.prices": { input: 1, output: 4 } };
    const { tokens, usd, calls, pilot, fits } = await estimate(box.scenario(priced), { pool: box.pool });
    assert.deepEqual([pilot.tokens, fits], [box.server.stats.tokens, "yes"]);
    const { model } = await box.run(priced);
    for (const [{ low, high }, real] of [[tokens, model.tokens], [usd, model.usd], [calls, model.calls]]) {
      assert.ok(low <= real && real <= high && high <= 2 * low, `${real} in ${low} to ${high}`);
    }
  });
}

Deno.test("the estimate holds a cohort that comes last in the personas file, and a small dear one", async () => {
  // With few agents in a cohort, chance would otherwise decide what it uses.
  await using box = await modelSandbox({ record: false, decide: (_, usual) => usual.goal && { goal: "post" } });
  const personas = box.write("personas.csv", "cohort\n" + "crowd\n".repeat(40) + "smart\n".repeat(10));
  const dear = { name: "dear", share: 0.03, model: { name: "dear", prices: { input: 1000, output: 1000 } } };
  const late = { personas, agents: 50, "mind.cohorts": [{ name: "crowd", kind: "local" }, { name: "smart" }] };
  for (const settings of [late, { agents: 150, rounds: 2, "mind.cohorts": [dear] }]) {
    const priced = { ...settings, "model.prices": { input: 1, output: 4 } };
    const foreseen = await estimate(box.scenario(priced), { pool: box.pool });
    const { model } = await box.run(priced);
    for (const unit of ["tokens", "usd", "calls"]) {
      const { low, high } = foreseen[unit];
      assert.ok(low <= model[unit] && model[unit] <= high, `${model[unit]} ${unit} in ${low} to ${high}`);
    }
  }
  const said = [];
  await box.run({ ...late, "budget.tokens": 1 }, { warn: (line) => said.push(line) });
  assert.match(said[0], /has 30 turns to play/);
});

Deno.test("a pilot is held to the cap, and a faulty intervention costs nothing", async () => {
  await using box = await modelSandbox();
  const interventions = [{ round: 9, withdraw: { products: ["nothing"] } }];
  await assert.rejects(estimate(box.scenario({ rounds: 9, interventions })), { name: "InputError" });
  assert.equal(box.server.stats.requests, 0);
  const capped = box.scenario({ "budget.tokens": 2000, "model.concurrency": 1 });
  await assert.rejects(estimate(capped), { name: "StopError", message: /pilot stopped.*budget of 2,000/ });
  assert.ok(box.server.stats.tokens < 3000);
});

Deno.test("the paper's scenario is estimated from a small pilot, and does not fit the default cap", async () => {
  await using box = await modelSandbox({ record: false });
  const paper = fileURLToPath(new URL("../../examples/paper.yaml", import.meta.url));
  const { code, stdout } = await command(["simulate", paper, "--base-url", box.server.baseUrl, "--estimate"]);
  assert.equal(code, 0);
  assert.match(stdout, /^10,000 agents[^]*pilot of 20 agents[^]*will stop.*--budget-tokens \d{9}\n$/);
});

Deno.test("the local mind's estimate is of time alone", async () => {
  await using box = await modelSandbox();
  const { tokens, seconds, fits } = await estimate(box.scenario({ "mind.kind": "local", agents: 500, rounds: 50 }));
  assert.deepEqual([tokens, fits, box.server.stats.requests], [{ low: 0, high: 0 }, "yes", 0]);
  assert.ok(0 < seconds.low && seconds.low < seconds.high);
});
