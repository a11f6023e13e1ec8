import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { loadExperiment } from "../../../analysis/experiment/settings.ts";
import { modelSandbox } from "../../support/model_runs.ts";
import { command, sandbox } from "../../support/runs.ts";

const example = (name) => fileURLToPath(new URL(`../../../examples/experiments/${name}.yaml`, import.meta.url));
const QUICKLY = ["--agents", 100, "--seeds", 2, "--workers", 1, "--no-sensitivity"];

const ARMS = {
  pricing: ["sale price.factor=0.9", "sale price.factor=0.7"],
  recommender: ["popular", "co-purchase", "own"],
  discount_live_stream: ["discount=none, stream=booked", "discount=20%, stream=none", "discount=20%, stream=booked"],
};

for (const [name, arms] of Object.entries(ARMS)) {
  Deno.test(`the ${name} example gives an interval for each arm and metric`, async () => {
    using box = sandbox();
    const { code, stdout, stderr } = await command([
      "experiment",
      example(name),
      ...QUICKLY,
      "--out",
      box.path(),
      "--json",
    ]);
    assert.equal(code, 0, stderr);
    const { effects } = JSON.parse(stdout);
    for (const metric of ["purchases", "revenue", "target_purchases"]) {
      assert.deepEqual(effects.filter((effect) => effect.metric === metric).map(({ arm }) => arm), arms);
    }
    assert.ok(effects.every(({ low, difference, high }) => low <= difference && difference <= high));
    assert.ok(effects.some(({ difference }) => difference !== 0));
  });
}

Deno.test("a grid's cell holds the interventions of all its levels", () => {
  const { interventions } = loadExperiment(example("discount_live_stream")).arms["discount=20%, stream=booked"];
  assert.deepEqual(interventions.map((each) => Object.keys(each).at(-1)), ["price", "campaign"]);
});

Deno.test("a spent budget is exit status 3, and the experiment's folder goes on with a higher one", async () => {
  await using box = await modelSandbox();
  const settings = { base: box.scenario({ agents: 3, rounds: 1 }), seeds: 2, arms: { unchanged: null } };
  const [file, out] = [box.write("experiment.json", JSON.stringify(settings)), box.path()];
  const stopped = await command(["experiment", file, "--budget-tokens", 1, "--out", out]);
  assert.equal(stopped.code, 3, stopped.stderr);
  assert.ok(stopped.stdout.includes(`experiment ${out}`));
  const resumed = await command(["experiment", out, "--budget-tokens", 100_000]);
  assert.equal(resumed.code, 0, resumed.stderr);
  assert.match(resumed.stdout, /Purchases: no change seen/);
});
