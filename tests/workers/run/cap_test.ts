// Each cap is checked against what the test server itself has billed.
import assert from "node:assert/strict";
import { existsSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { interview } from "../../../analysis/interview.ts";
import { validate } from "../../../analysis/validation/validate.ts";
import { experiment } from "../../../analysis/experiment/experiment.ts";
import { study } from "../../../analysis/studies/study.ts";
import { loadScenario } from "../../../world/import/load_scenario.ts";
import { readRun } from "../../../workers/store/run_folder.ts";
import { resume, simulate } from "../../../control/api/simulate.ts";
import { StoredBudget } from "../../../workers/models/stored_budget.ts";
import { resumeRun } from "../../../workers/run/run.ts";
import { spendingOf } from "../../../workers/run/run_spending.ts";
import { modelSandbox } from "../../support/model_runs.ts";
import { failure } from "../../support/model_server.ts";
import { outputOf, sandbox, spawnCommand } from "../../support/runs.ts";

const CAP = 8000;
const CAPPED = { agents: 40, "budget.tokens": CAP };
const quiet = { warn() {} };

function assertHeld({ stats: { tokens, largestCall } }, cap = CAP) {
  assert.ok(tokens > 0 && tokens < cap + largestCall, `${tokens} billed under a cap of ${cap}`);
}

Deno.test("a budget stop gives the figure that was billed", async () => {
  await using box = await modelSandbox({ shuffleMs: 20 });
  const { reason, model, folder } = await box.run(CAPPED, quiet);
  const { tokens, answers } = box.server.stats;
  assertHeld(box.server);
  assert.ok(reason.includes(`(${tokens.toLocaleString("en-US")} used)`), reason);
  assert.deepEqual([model.tokens, spendingOf(folder).tokens, spendingOf(folder).calls], [tokens, tokens, answers]);
});

Deno.test("the cap holds with two calls in three timing out", async () => {
  await using box = await modelSandbox({ lateRate: 2 / 3, lateMs: 200 });
  const warnings = [];
  const run = await box.run({ ...CAPPED, "model.timeoutSeconds": 0.1 }, { warn: (line) => warnings.push(line) });
  await box.server.close();
  assert.match(run.reason, /budget/);
  assertHeld(box.server);
  assert.ok(run.modelByPurpose.lost.calls > 0 && run.model.tokens >= box.server.stats.tokens);
  assert.match(warnings.join(), /count against the budget/);
});

Deno.test("a journal that is cut or deleted does not renew the budget, with or without the tally", async () => {
  await using box = await modelSandbox();
  const { folder } = await box.run(CAPPED, quiet);
  const [journal, { tokens }] = [join(folder, "journal.jsonl"), box.server.stats];
  const losses = [
    () => truncateSync(journal, statSync(journal).size >> 1),
    () => rmSync(journal),
    () => ["journal.jsonl", "spending.json"].forEach((name) => rmSync(join(folder, name))),
  ];
  for (const lose of losses) {
    lose();
    const { reason, model } = await resumeRun(folder, { pool: box.pool, ...quiet });
    assert.match(reason, /budget/);
    assert.deepEqual([box.server.stats.tokens, model.tokens, spendingOf(folder).tokens], [tokens, tokens, tokens]);
  }
  writeFileSync(join(folder, "spending.json"), '{"spent":');
  await assert.rejects(resumeRun(folder, { pool: box.pool }), {
    name: "InputError",
    message: /spending\.json" is damaged/,
  });
});

Deno.test("the cap holds over kills, and the folder never tells of less than was billed", async () => {
  let onRequest = () => {};
  await using box = await modelSandbox({ decide: () => onRequest(), latencyMs: 20 });
  const [out, cap] = [box.path(), 30_000];
  const settings = box.scenario({ ...CAPPED, "budget.tokens": cap, "model.concurrency": 4 });
  const scenario = box.write("scenario.json", JSON.stringify(settings));
  for (const args of [["simulate", scenario, "--out", out], ["resume", out]]) {
    const child = spawnCommand([...args, "--workers", 1]);
    let left = 6;
    onRequest = () => void (--left === 0 && child.kill("SIGKILL"));
    assert.equal((await outputOf(child)).code, 137);
    assert.ok(spendingOf(out).tokens >= box.server.stats.tokens);
  }
  assert.match((await resumeRun(out, { pool: box.pool, ...quiet })).reason, /budget/);
  assertHeld(box.server, cap);
});

Deno.test("a run's spending is known within a round, after an outage, and with its interviews", async () => {
  await using box = await modelSandbox();
  const { stats, options } = box.server;
  const [out, seen] = [box.path(), []];
  assert.equal(spendingOf(out).tokens, 0);
  options.answer = () => {
    seen.push([spendingOf(out).tokens, stats.tokens]);
    return stats.answers >= 10 ? failure(503, "Down") : undefined;
  };
  const model = { concurrency: 1, outageSeconds: 0.01, prices: { input: 1e6, output: 1e6 } };
  assert.match((await box.run({ model, rounds: 1 }, { out })).reason, /keeps failing/);
  for (const [told, billed] of seen) assert.equal(told, billed);
  assert.equal(spendingOf(out).usd, stats.tokens);
  options.answer = undefined;
  const done = await resumeRun(out, { pool: box.pool });
  await Promise.all([0, 1].map((agent) => interview(out, agent, "Why?")));
  const { tokens, usd, interviews } = spendingOf(out);
  assert.deepEqual([tokens, usd, interviews.calls], [stats.tokens, stats.tokens, 2]);
  assert.equal(tokens - interviews.tokens, done.model.tokens);
});

Deno.test("of two validations in one folder, only one pays", async () => {
  await using box = await modelSandbox();
  const scenario = box.scenario({ agents: undefined, "budget.tokens": CAP });
  const options = { out: box.path(), pool: box.pool, customers: 20 };
  const errors = await Promise.all([0, 1].map(() => validate(scenario, options).catch(({ message }) => message)));
  assert.match(errors.sort().join("\n"), /^Another process is writing .*\nThe budget/);
  assertHeld(box.server);
});

Deno.test("another model does not inherit a run's prices", async () => {
  await using box = await modelSandbox();
  const model = { name: "cheap", prices: { input: 1, output: 1, cached: 0.1 } };
  const { folder } = await box.run({ model, budget: { tokens: 2000 } }, quiet);
  const goOn = (changes) => resumeRun(folder, { pool: box.pool, changes, ...quiet });
  await assert.rejects(goOn({ "model.name": "dear", "budget.usd": 5 }), { message: /prices of "dear"/ });
  assert.ok((await goOn({ "model.name": "cheap", "budget.tokens": 4000 })).model.usd > 0);
  assert.equal((await goOn({ "model.name": "dear", "budget.tokens": 6000 })).model.usd, null);
  assert.equal(spendingOf(folder).usd, null);
});

Deno.test("nor does one that a flag or an arm names", async () => {
  await using box = await modelSandbox();
  const prices = { input: 1, output: 1, cached: 0.1 };
  const modelIn = (model, flags) => loadScenario(box.write("c.json", JSON.stringify({ model })), flags).model;
  const dear = { input: 9, output: 9 };
  assert.deepEqual(modelIn({ name: "a", prices }, { "model.name": "b" }), { name: "b" });
  assert.deepEqual(modelIn({ name: "a", prices }, { "model.prices": dear, "model.name": "b" }).prices, dear);
  for (const name of ["b", undefined]) {
    assert.deepEqual(modelIn({ name, prices }, { "model.name": "b" }).prices, prices);
  }

  const base = box.scenario({ agents: 4, "network.k": 2, rounds: 1, model: { prices } });
  const plan = { base, seeds: 2, arms: { large: { "model.name": "large" } } };
  const capped = { ...plan, base: { ...base, budget: { usd: 1 } } };
  await assert.rejects(experiment(capped, { out: box.path() }), /arm "large".*prices of "large"/);
  assert.equal(box.server.stats.requests, 0);
  assert.equal((await experiment(plan, { out: box.path(), workers: 1 })).model.usd, null);
});

Deno.test("prices that are given on resume apply to earlier calls of that model alone", async () => {
  await using box = await modelSandbox();
  const { folder } = await box.run({ "model.name": "cheap", rounds: 1 });
  const usdAs = async (name) => {
    const changes = { model: { name, prices: { input: 1e6, output: 1e6 } } };
    return (await resumeRun(folder, { pool: box.pool, changes })).model.usd;
  };
  assert.deepEqual([await usdAs("dear"), await usdAs("cheap")], [null, box.server.stats.tokens]);
});

Deno.test("a cap in dollars is refused on resume, and not stored, while a cohort has no prices", async () => {
  await using box = await modelSandbox();
  const cohorts = [{ name: "rival", share: 0.5, model: { name: "big" } }];
  const { folder } = await box.run({ rounds: 1, "mind.cohorts": cohorts, "model.prices": { input: 1, output: 1 } });
  await assert.rejects(resumeRun(folder, { pool: box.pool, changes: { rounds: 2, budget: { usd: 1 } } }), /"rival"/);
  const { scenario, manifest } = readRun(folder);
  assert.deepEqual([scenario.budget.usd, manifest.status], [undefined, "done"]);
});

Deno.test("an extra field that the server has come to reject can be dropped on resume", async () => {
  await using box = await modelSandbox();
  const { folder } = await box.run({ rounds: 1, "model.extra": { service_tier: "flex", top_p: 0.5 } });
  box.server.options.answer = (body) => "service_tier" in body ? failure(400, "Unknown argument: service_tier") : {};
  const goOn = (model) => resumeRun(folder, { pool: box.pool, changes: { rounds: 2, model } });
  await assert.rejects(goOn({}), /model\.extra=\{service_tier: null\}/);
  assert.equal((await goOn({ extra: { service_tier: null } })).status, "done");
  assert.equal(box.server.requests.at(-1).body.top_p, 0.5);
});

Deno.test("an experiment or a study that has lost its tally does not get its budget again", async () => {
  const series = [
    (base, options) => experiment({ base, seeds: 6, arms: { plain: { "mind.hints": false } } }, options),
    (base, options) => study({ study: "feedback", base, seeds: 6 }, options),
  ];
  for (const conduct of series) {
    await using box = await modelSandbox();
    const base = box.scenario({ agents: 4, "network.k": 2, rounds: 1, "budget.tokens": 2 * CAP });
    const out = box.path();
    for (const lost of [[], ["budget.json"], ["budget.json", "experiment.json", "study.json"]]) {
      for (const name of lost) rmSync(join(out, name), { force: true });
      assert.equal((await conduct(base, { out, workers: 1, ...quiet })).status, "stopped");
      assertHeld(box.server, 2 * CAP);
    }
  }
});

Deno.test("a run that cannot fit says so before it spends, and under the default cap waits to be told", async () => {
  await using box = await modelSandbox();
  const said = [];
  const options = { pool: box.pool, warn: (line) => said.push([line, box.server.stats.requests]) };
  const hybrid = box.scenario({ "mind.kind": "hybrid", agents: 5000, rounds: 10 });
  const { status, reason, folder } = await simulate(hybrid, { ...options, out: box.path() });
  assert.deepEqual([status, box.server.stats.requests, said], ["stopped", 0, []]);
  assert.match(reason, /3,000 turns .* 3,000,000 tokens or more, and the cap is 2,000,000\. Nothing is spent/);
  await resume(folder, { ...options, changes: { budget: { tokens: 1000 } } });
  assert.match(said.join(), /the cap is 1,000\. It will stop at the cap\.,0$/);
  assert.ok(box.server.stats.answers > 0);
});

Deno.test("a stored budget outlasts its holder, with what was in flight, and takes up the count of format 1", () => {
  using box = sandbox();
  const open = () => StoredBudget.open({ tokens: 1000 }, box.path("."));
  const call = (tokens) => ({ calls: 1, tokens, usd: tokens / 100 });
  const first = open();
  assert.ok(!existsSync(box.path("budget.json")));
  box.write("spending.txt", "100 tokens 1 usd\n100 tokens 1 usd\n");
  open();
  first.reserve(call(500));
  first.settle(call(500), call(300));
  first.reserve(call(500));
  assert.deepEqual([first.spent.tokens, open().spent], [500, { calls: 4, tokens: 1000, usd: 10 }]);
  assert.throws(() => open().reserve(call(1)), { name: "StopError", message: /1,000 used/ });
});
