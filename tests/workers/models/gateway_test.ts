import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { CappedBudget } from "../../../workers/models/budget.ts";
import { failure, MALFORMATIONS, textOf } from "../../support/model_server.ts";
import { askMany, question, setUp } from "./fixture.ts";

const stopped = (message: RegExp) => ({ name: "StopError", message });

async function cleanAnswers(count: number) {
  await using run = await setUp();
  return await askMany(await run.open(), count);
}

Deno.test("the ledger holds what the server billed, by purpose", async () => {
  await using run = await setUp({ cheapTokens: false });
  const gateway = await run.open({ model: { prices: { input: 1, output: 4 } } });
  await askMany(gateway, 5);
  await askMany(gateway, 2, { purpose: "plan" });
  const { calls, tokens, usd, inputTokens, outputTokens } = gateway.totals();
  assert.deepEqual([calls, tokens], [7, run.server.stats.tokens]);
  assert.ok(Math.abs(usd! - (inputTokens + 4 * outputTokens) / 1e6) < 1e-12);
  assert.deepEqual([gateway.ledger().choose.calls, gateway.ledger().plan.calls], [5, 2]);
  assert.match(textOf(run.server.requests[0].body), /\{reason: max 17 words, action: A\|B\|leave, importance: 1-10\}$/);
});

Deno.test("a fifth of requests failing, in any order, changes no answer and no row", async () => {
  await using clean = await setUp();
  await using rough = await setUp({ failureRate: 0.2, shuffleMs: 5 });
  const [expected, actual] = [await clean.open(), await rough.open()];
  assert.deepEqual(await askMany(actual, 300), await askMany(expected, 300));
  assert.deepEqual(actual.takeCalls(), expected.takeCalls());
  const { lost, ...answered } = actual.ledger();
  assert.deepEqual(answered, expected.ledger());
  assert.equal(lost.calls, rough.server.requests.filter(({ status }) => status === 0).length);
  assert.deepEqual(new Set(rough.server.requests.map(({ status }) => status)), new Set([200, 429, 500, 0]));
});

Deno.test("the limiter narrows to a server that takes few calls at once", async () => {
  await using run = await setUp({ capacity: 3, latencyMs: 5 });
  assert.deepEqual(await askMany(await run.open(), 200), await cleanAnswers(200));
  assert.ok(run.server.stats.requests < 1000, `${run.server.stats.requests} requests`);
});

Deno.test("replay gives the same answers, fallbacks and rows with no server, and names a miss", async () => {
  await using run = await setUp({ malformed: "prose", malformedRate: 0.3 });
  const live = await run.open({ model: { maxFallbackShare: 1 } });
  const answers = await askMany(live, 200);
  assert.ok(answers.includes(null));
  const requests = run.server.stats.requests;
  const replay = await run.open({ offline: true, model: { baseUrl: undefined, name: undefined } });
  assert.deepEqual(await askMany(replay, 200), answers);
  assert.deepEqual(replay.takeCalls(), live.takeCalls());
  assert.deepEqual(replay.totals(), live.totals());
  await assert.rejects(replay.ask(question(999)), { name: "InputError", message: /no answer to agent 999/ });
  assert.equal(run.server.stats.requests, requests);
});

Deno.test("a malformed answer is understood, or paid for three times and labelled a fallback", async () => {
  const [expected] = await cleanAnswers(1);
  for (const [index, malformed] of MALFORMATIONS.entries()) {
    await using run = await setUp({ malformed });
    const gateway = await run.open();
    const understood = index < 3;
    assert.deepEqual(await gateway.ask(question(0)), understood ? expected : null, malformed);
    const [{ attempts, fallback }] = gateway.takeCalls();
    assert.deepEqual([attempts, fallback], understood ? [1, false] : [3, true]);
    assert.equal(gateway.totals().tokens, run.server.stats.tokens);
  }
});

Deno.test("a model that chose what was not offered is told so", async () => {
  const answer = (body: unknown) => ({ action: /"action" must be A\|B\|leave/.test(textOf(body)) ? "B" : "Z" });
  await using run = await setUp({ answer });
  assert.equal((await (await run.open()).ask(question(0)))?.action, "B");
});

Deno.test("a run stopped for fallbacks resumes on a better model, and then replays", async () => {
  await using run = await setUp({ malformed: "prose" });
  let gateway = await run.open();
  assert.deepEqual(await askMany(gateway, 2, { round: 0 }), [null, null]);
  gateway.endRound(0);
  await assert.rejects(askMany(gateway, 100), stopped(/Too many fallbacks.*no complete JSON/));
  await assert.rejects(askMany(await run.open(), 100), stopped(/Too many fallbacks/));
  run.server.options.malformed = undefined;
  for (const offline of [false, true]) {
    gateway = await run.open({ offline });
    assert.deepEqual(await askMany(gateway, 2, { round: 0 }), [null, null]);
    assert.deepEqual(await askMany(gateway, 100), await cleanAnswers(100));
    gateway.endRound(1);
    const { fallbacks, questions, tokens } = gateway.totals();
    assert.deepEqual([fallbacks, questions, tokens], [2, 102, run.server.stats.tokens]);
  }
});

Deno.test("at the end of a round, 5% of fallbacks pass and 6% stop the run", async () => {
  for (const failing of [5, 6]) {
    const answer = (body: unknown) => Number(/shopper (\d+)/.exec(textOf(body))![1]) < failing ? "no" : undefined;
    await using run = await setUp({ answer });
    const gateway = await run.open();
    await askMany(gateway, 100);
    if (failing === 5) gateway.endRound(1);
    else assert.throws(() => gateway.endRound(1), stopped(/6 of 100/));
  }
});

Deno.test("a cap is overshot by one call at most, holds across resumes, and nothing is paid twice", async () => {
  const model = { concurrency: 4, prices: { input: 1000, output: 1000 } };
  for (const budget of [{ tokens: 2000 }, { usd: 2 }]) {
    await using run = await setUp({ shuffleMs: 3 });
    await assert.rejects(askMany(await run.open({ model, budget }), 100), stopped(/budget of .* is spent/));
    const again = await run.open({ model, budget });
    const { tokens, answers } = run.server.stats;
    assert.ok(tokens >= 2000 && tokens < 2000 + run.server.stats.largestCall, `${tokens} tokens`);
    await assert.rejects(askMany(again, 100), stopped(/budget/));
    assert.equal(run.server.stats.answers, answers);
    assert.deepEqual(await askMany(await run.open(), 100), await cleanAnswers(100));
    assert.equal(run.server.stats.answers, 100);
  }
});

Deno.test("a cap holds where the server reports no usage", async () => {
  const answer = (_: unknown, usual: unknown) =>
    Response.json({ choices: [{ message: { content: JSON.stringify(usual) } }] });
  await using run = await setUp({ answer });
  await assert.rejects(askMany(await run.open({ budget: { tokens: 500 } }), 100), stopped(/budget/));
});

Deno.test("a question can name another model, which has its own prices and shares the cap", async () => {
  await using run = await setUp({ models: ["test", "dear", "unpriced"] });
  const prices = (usd: number) => ({ input: usd, output: usd });
  const gateway = await run.open({ model: { prices: prices(1e6), temperature: 0.5 }, budget: { usd: 2000 } });
  const dear = { purpose: "dear", model: { name: "dear", prices: prices(3e6) } };
  await Promise.all([gateway.ask(question(0)), gateway.ask(question(0, dear))]);
  const { choose: usual, dear: other } = gateway.ledger();
  assert.deepEqual([usual.usd, other.usd], [usual.tokens, 3 * other.tokens]);
  assert.deepEqual(run.server.requests.map(({ body }) => `${body.model} ${body.temperature}`).sort(), [
    "dear 0.5",
    "test 0.5",
  ]);
  await assert.rejects(askMany(gateway, 20, dear), stopped(/budget of \$2000/));
  const again = await run.open({ model: { prices: prices(1) }, budget: { usd: 1e9 } });
  const unpriced = again.ask(question(0, { model: { name: "unpriced" } }));
  await assert.rejects(unpriced, { name: "InputError", message: /prices of "unpriced"/ });
});

Deno.test("a money cap with no prices is refused", async () => {
  await using run = await setUp();
  await assert.rejects(run.open({ budget: { usd: 5 } }), { name: "InputError", message: /model\.prices/ });
});

Deno.test("gateways share a budget, and a copied journal is not charged to it again", async () => {
  await using first = await setUp();
  await using second = await setUp();
  const sharedBudget = new CappedBudget({ tokens: 3000 });
  await askMany(await first.open({ sharedBudget }), 20);
  copyFileSync(first.path, second.path);
  const gateway = await second.open({ sharedBudget, model: { concurrency: 1 } });
  await assert.rejects(askMany(gateway, 100), stopped(/3,000 tokens/));
  assert.equal(sharedBudget.spent.tokens, first.server.stats.tokens + second.server.stats.tokens);
  assert.equal(gateway.totals().calls, 20 + second.server.stats.answers);
});

Deno.test("a spent quota stops the run without retries, and it resumes", async () => {
  await using run = await setUp({ quota: 10 });
  await assert.rejects(askMany(await run.open({ model: { concurrency: 2 } }), 50), stopped(/quota/));
  assert.ok(run.server.stats.requests <= 13);
  const gateway = await run.open();
  run.server.options.quota = undefined;
  assert.deepEqual(await askMany(gateway, 50), await cleanAnswers(50));
  assert.equal(run.server.stats.answers, 50);
});

Deno.test("stopping lets the calls in flight land in the journal and starts no more", async () => {
  await using run = await setUp({ latencyMs: 10 });
  const gateway = await run.open({ model: { concurrency: 4 } });
  await gateway.ask(question(50));
  run.server.options.answer = () => gateway.stop("Interrupted");
  await assert.rejects(askMany(gateway, 50), stopped(/^Interrupted$/));
  assert.equal((await run.open()).totals().calls, 1 + 4);
  assert.equal(run.server.stats.requests, 1 + 4);
});

Deno.test("an outage stops the run and never becomes a fallback", async () => {
  const model = { outageSeconds: 0.05, timeoutSeconds: 0.2 };
  const outages = [
    [{ answer: () => failure(503, "Down") }, /keeps failing/],
    [{ answer: () => new Response("<html>") }, /keeps failing/],
    [{ answer: () => failure(429, "Slow down", undefined, { "retry-after": "3600" }) }, /60 minutes|keeps failing/],
    [{ latencyMs: 300 }, /no answer in 0.2 s/],
  ] as const;
  for (const [options, message] of outages) {
    await using run = await setUp({ ...options });
    const gateway = await run.open({ model });
    await assert.rejects(askMany(gateway, 3), stopped(message));
    assert.equal(run.written(), "");
  }
});

Deno.test("the same question asked twice at once is paid for once", async () => {
  await using run = await setUp();
  const gateway = await run.open();
  await Promise.all([gateway.ask(question(0)), gateway.ask(question(0)), gateway.ask(question(0, { sequence: 1 }))]);
  assert.equal(run.server.stats.answers, 2);
});

Deno.test("a server that is not running stops the run and is named", async () => {
  await using run = await setUp();
  await run.server.close();
  const gateway = await run.open({ model: { outageSeconds: 0.1 } });
  await assert.rejects(askMany(gateway, 200), stopped(/127\.0\.0\.1.* (cannot be reached|keeps failing)/));
});

Deno.test("a question's own model is asked anew when its effort, temperature or extra fields differ", async () => {
  await using run = await setUp();
  const gateway = await run.open();
  const prices = { input: 1, output: 1 };
  for (
    const own of [{}, { reasoningEffort: "high" as const }, { temperature: 0 }, { extra: { top_p: 1 } }, { prices }]
  ) {
    await gateway.ask(question(0, { model: { name: "big", ...own } }));
  }
  assert.equal(run.server.stats.answers, 4);
});
