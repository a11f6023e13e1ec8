import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { experiment } from "../../analysis/experiment/experiment.ts";
import { filesUnder } from "../../control/nats/parcels.ts";
import { replay } from "../../control/api/simulate.ts";
import { picturesOf, startModelServer } from "../support/model_server.ts";
import { Cluster, until } from "./cluster.ts";
import { assertCleared, assertSame, discount, spread } from "./experiments.ts";

const KEY = "sk-only-the-workers-have-this";
const CONCURRENCY = 2;

const modelServer = (options = {}) => startModelServer({ cheapTokens: true, sentences: 10, ...options });

function settings({ baseUrl }, tokens = 2_000_000) {
  const model = { baseUrl, concurrency: CONCURRENCY };
  const base = { agents: 8, rounds: 3, mind: "llm", model, budget: { tokens } };
  return { base, arms: { cheaper: discount(2) }, seeds: 3, sensitivity: false };
}

Deno.test("workers ask their own model, with pictures, and a lost job pays again only for calls in flight", async () => {
  await using cluster = await Cluster.start();
  await using named = await modelServer();
  await using own = await modelServer({ key: KEY, latencyMs: 5 });
  const here = await experiment(settings(named), { out: cluster.path("here"), environment: {} });
  const paidHere = named.stats.answers;
  const start = () => cluster.workers(1, ["--base-url", own.baseUrl], { OPENAI_API_KEY: KEY });
  const [victim] = await start();
  const running = spread(cluster, settings(named), { silenceSeconds: 4 });
  // Late in the first job, when its second run is under way.
  await until(() => own.stats.answers > 0.25 * paidHere);
  await victim.kill();
  await start();
  const there = await running;
  assertSame(there, here);
  assert.equal(named.stats.answers, paidHere);
  assert.ok(own.stats.answers <= paidHere + CONCURRENCY, `${own.stats.answers} against ${paidHere}`);
  assert.ok(there.model.calls <= paidHere + CONCURRENCY && there.model.tokens >= own.stats.tokens);

  const pictures = ({ requests }) => new Set(requests.flatMap(({ body }) => picturesOf(body)));
  assert.ok(pictures(named).size > 0);
  assert.deepEqual(pictures(own), pictures(named));
  for (const path of filesUnder(there.folder)) assert.ok(!readFileSync(join(there.folder, path)).includes(KEY), path);
  const replayed = await replay(join(there.folder, "runs/seed-1/1-cheaper"), { out: cluster.path("replay") });
  assert.equal(replayed.status, "done");
  await assertCleared(cluster);
});

Deno.test("one budget holds across workers, and no answer is paid for twice on going on, there or here", async () => {
  await using cluster = await Cluster.start();
  await using server = await modelServer({ latencyMs: 5 });
  const whole = await experiment(settings(server), { out: cluster.path("whole"), environment: {} });
  const { answers, tokens } = server.stats;
  Object.assign(server.stats, { answers: 0, tokens: 0 });
  await cluster.workers(3, ["--base-url", server.baseUrl]);
  const here = (cap) => experiment(settings(server, cap), { out: cluster.path("spread"), environment: {} });
  const there = (cap) => spread(cluster, settings(server, cap));

  for (const [share, goOn] of [[0.2, here], [0.5, there], [0.7, there], [0.85, here]]) {
    const cap = Math.round(share * tokens);
    const stopped = await goOn(cap);
    assert.equal(stopped.status, "stopped");
    assert.match(stopped.reason, /budget of .* tokens is spent/);
    assert.equal(stopped.model.tokens, server.stats.tokens);
    assert.ok(stopped.reason.includes(`(${server.stats.tokens.toLocaleString("en-US")} used)`), stopped.reason);
    const over = (server.stats.tokens - cap) / (tokens / answers);
    assert.ok(over >= 0 && over < 3 * CONCURRENCY, `${over} calls over`);
    await assertCleared(cluster);
  }
  assertSame(await there(2 * tokens), whole);
  assert.equal(server.stats.answers, answers);
});

Deno.test("calls that time out on workers count against the one budget", async () => {
  await using cluster = await Cluster.start();
  await using server = await modelServer({ lateRate: 2 / 3, lateMs: 300 });
  await cluster.workers(2, ["--base-url", server.baseUrl]);
  const hasty = settings(server, 8000);
  Object.assign(hasty.base.model, { timeoutSeconds: 0.2 });
  const { reason, model } = await spread(cluster, hasty);
  await server.close();
  assert.match(reason, /budget of 8,000 tokens is spent/);
  assert.ok(server.stats.tokens <= model.tokens, `${server.stats.tokens} billed, ${model.tokens} counted`);
  assert.ok(server.stats.tokens < 8000 + server.stats.largestCall, `${server.stats.tokens} billed`);
});

Deno.test("a worker without the key leaves the jobs to one that has it", async () => {
  await using cluster = await Cluster.start();
  await using server = await modelServer({ key: KEY });
  const start = (key) => cluster.workers(1, [], { OPENAI_BASE_URL: server.baseUrl, OPENAI_API_KEY: key });
  await Promise.all([start(""), start(KEY)]);
  const running = spread(cluster, settings(server));
  assert.equal((await running).status, "done");
  assert.equal(running.said.filter((line) => /failed on worker .* it needs a key/.test(line)).length, 1);
});
