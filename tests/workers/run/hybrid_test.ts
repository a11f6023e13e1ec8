import assert from "node:assert/strict";
import { answerBy, TASTES } from "../../../bench/support/hidden_tastes.ts";
import { describeRun } from "../../../control/cli/describe_run.ts";
import { simulate } from "../../../control/api/simulate.ts";
import { branchRun, inheritJournal } from "../../../workers/run/branch.ts";
import { replayRun, resumeRun } from "../../../workers/run/run.ts";
import { column, modelSandbox } from "../../support/model_runs.ts";

const HYBRID = { agents: 400, rounds: 3, "mind.kind": "hybrid", "mind.panel": { size: 20, firstRound: 60 } };
const thrifty = () => modelSandbox({ answer: answerBy(TASTES.thrifty) });

Deno.test("the model drives the panel alone, and the crowd follows the fit from round 1", async () => {
  await using box = await thrifty();
  const run = await box.run(HYBRID);
  const planners = (mind) =>
    column(run, `SELECT count(*) FROM events WHERE kind = 'plan' AND mind = '${mind}' GROUP BY round ORDER BY round`);
  assert.deepEqual(await planners("llm"), [60, 20, 20]);
  assert.deepEqual(await planners("fitted"), [340, 380, 380]);
  assert.deepEqual(await column(run, "SELECT count(DISTINCT agent_id) FROM model_calls WHERE round > 1"), [20]);
  const superstarsAsked = `SELECT count(DISTINCT agent_id) FROM model_calls
    WHERE round = 3 AND agent_id IN (SELECT target FROM edges WHERE kind = 'fan')`;
  assert.deepEqual(await column(run, superstarsAsked), [2]);
});

Deno.test("a crowd that has been taught too little is the local mind, and says so", async () => {
  await using box = await thrifty();
  const run = await box.run({ ...HYBRID, rounds: 2, "mind.panel": { size: 2, firstRound: 2 } });
  assert.deepEqual(await column(run, "SELECT DISTINCT mind FROM events WHERE kind = 'plan' ORDER BY 1"), [
    "llm",
    "local",
  ]);
  assert.deepEqual(run.hybrid.predictions, []);
});

Deno.test("the crowd takes on the model's hidden tastes, without a herd, and the run reports the fit", async () => {
  await using box = await thrifty();
  const settings = { agents: 1500, rounds: 3, "mind.kind": "hybrid", "mind.panel": { size: 100, firstRound: 300 } };
  const run = await simulate(box.scenario(settings), { pool: box.pool, out: box.path() });
  const local = await box.run({ ...settings, "mind.kind": "local" });
  const measure = async (from, mind, what) =>
    (await column(from, `SELECT ${what} FROM purchases WHERE mind = '${mind}'`))[0];
  const [taught, learnt, untaught] = await Promise.all(
    [[run, "llm"], [run, "fitted"], [local, "local"]].map(([from, mind]) => measure(from, mind, "avg(price)::DOUBLE")),
  );
  assert.ok(Math.abs(learnt - taught) < Math.abs(untaught - taught) / 3, `${[taught, learnt, untaught]}`);
  const variety = "count(DISTINCT product_id)";
  assert.ok(await measure(run, "fitted", variety) > await measure(run, "llm", variety));

  const browse = run.hybrid.predictions.find(({ question }) => question === "browse");
  assert.ok(browse.answers > 50 && browse.fitted.brier < 0.8 * browse.local.brier, JSON.stringify(browse));
  assert.match(describeRun(run), /fitted +\d[^]*Unseen answers of the panel \(100 agents, 300 in round 1\)[^]*browse/);
});

Deno.test("the crowd passes on the panel's words, which are not embedded again", async () => {
  await using box = await thrifty();
  // Few hear the panel and then speak of the same product, so a smaller society may have no such case.
  const run = await box.run({ ...HYBRID, agents: 1000, rounds: 5, "mind.panel": { size: 60, firstRound: 150 } });
  const retold = `SELECT count(*) FROM events
    WHERE mind = 'fitted' AND kind IN ('chat', 'post') AND text = 'A word about a product.'`;
  assert.ok((await column(run, retold))[0] > 0);
});

Deno.test("answers that stay invalid teach nothing", async () => {
  await using box = await modelSandbox({ malformed: "prose" });
  const run = await box.run({ ...HYBRID, rounds: 1, model: { attempts: 1, maxFallbackShare: 1 } });
  assert.equal(run.hybrid.answers, 0);
  assert.deepEqual(await column(run, "SELECT DISTINCT mind FROM events WHERE kind = 'plan' ORDER BY 1"), [
    "fallback",
    "local",
  ]);
});

Deno.test("a hybrid run is the same on other workers, resumed, branched and replayed", async () => {
  await using box = await thrifty();
  const branch = box.path();
  const beforeRound = (session) => session.round === 2 ? branchRun(session, session.scenario, branch) : undefined;
  const whole = await box.run(HYBRID, { beforeRound });
  const assertSame = ({ status, digest, hybrid }) =>
    assert.deepEqual([status, digest, hybrid], ["done", whole.digest, whole.hybrid]);

  box.server.options.shuffleMs = 3;
  const short = await box.run({ ...HYBRID, rounds: 1 }, { pool: undefined, workers: 2 });
  const budget = { tokens: Math.round(0.9 * whole.model.tokens) };
  const capped = await resumeRun(short.folder, { workers: 2, changes: { rounds: 3, budget } });
  assert.deepEqual([capped.status, capped.resumedFromRound], ["stopped", 1]);
  const resumed = await resumeRun(short.folder, { pool: box.pool, changes: { budget: { tokens: 1e7 } } });
  assertSame(resumed);
  assert.equal(box.server.stats.answers, 2 * whole.model.calls);

  await box.server.close();
  inheritJournal(whole.folder, branch);
  assertSame(await resumeRun(branch, { pool: box.pool }));
  assertSame(await replayRun(resumed.folder, { pool: box.pool, out: box.path() }));
});

Deno.test("agents who buy twice in a round teach the same lessons, whoever is answered in between", async () => {
  const decide = (prompt) => ({
    ...prompt.includes("what will you do?") && { goal: "shop" },
    ...prompt.includes("give a letter to buy") || prompt.includes("Give a letter") ? { action: "A" } : {},
    ...prompt.includes("Buy it,") && { action: "buy" },
  });
  await using box = await modelSandbox({ decide });
  const campaign = { products: ["p1", "p2", "p3"], reach: 1, discount: 0.8 };
  const settings = { ...HYBRID, rounds: 2, "mind.panel": { size: 12 }, interventions: [{ round: 1, campaign }] };
  const inTurn = await box.run({ ...settings, "model.concurrency": 1 });
  const twice = `SELECT agent_id FROM events WHERE kind = 'purchase' AND mind = 'llm'
    GROUP BY agent_id, round HAVING count(*) > 1`;
  assert.ok((await column(inTurn, twice)).length > 10);
  box.server.options.shuffleMs = 20;
  const shuffled = await box.run(settings, { pool: undefined, workers: 2 });
  assert.deepEqual([shuffled.digest, shuffled.hybrid], [inTurn.digest, inTurn.hybrid]);
});
