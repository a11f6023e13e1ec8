import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../../world/random.ts";
import { replayRun, resumeRun } from "../../../workers/run/run.ts";
import { readRun } from "../../../workers/store/run_folder.ts";
import { column, modelSandbox } from "../../support/model_runs.ts";
import { outputOf, spawnCommand } from "../../support/runs.ts";

const IN_FLIGHT = 8;
/** More than 100 agents, or they would all be on one worker. */
const SOCIETY = { agents: 104, rounds: 2, "model.concurrency": IN_FLIGHT };

/** What a run came to, and what it paid for the answers that it kept. */
function answersOf({ digest, modelByPurpose }) {
  return { digest, ...modelByPurpose, lost: undefined };
}

Deno.test("a fifth of requests failing, answers in any order and another number of workers change nothing", async () => {
  await using box = await modelSandbox();
  const clean = await box.run(SOCIETY);
  Object.assign(box.server.options, { failureRate: 0.2, shuffleMs: 5 });
  const troubled = await box.run({ ...SOCIETY, "model.concurrency": 64 }, { pool: undefined, workers: 2 });
  assert.deepEqual(answersOf(troubled), answersOf(clean));
  assert.deepEqual(new Set(box.server.requests.map(({ status }) => status)), new Set([200, 429, 500, 0]));
  await box.server.close();
  assert.equal((await replayRun(troubled.folder, { pool: box.pool, out: box.path() })).digest, clean.digest);
});

Deno.test("a spent budget and a spent quota stop a run, which resumes on other workers and pays nothing twice", async () => {
  await using box = await modelSandbox();
  const { stats, options } = box.server;
  const clean = await box.run(SOCIETY);
  const [largest] = await column(clean, "SELECT max(input_tokens + output_tokens) FROM model_calls");
  const cap = Math.round(clean.model.tokens / 3);
  const capped = await box.run({ ...SOCIETY, "budget.tokens": cap });
  assert.equal(capped.status, "stopped");
  assert.match(capped.reason, /budget/);
  assert.ok(capped.model.tokens >= cap && capped.model.tokens < cap + IN_FLIGHT * largest);

  options.quota = stats.answers + Math.round(clean.model.calls / 3);
  const dry = await resumeRun(capped.folder, { workers: 2, changes: { budget: { tokens: 1e7 } } });
  assert.match(dry.reason, /quota/);

  options.quota = Infinity;
  const done = await resumeRun(capped.folder, { pool: box.pool });
  assert.deepEqual([done.digest, done.model], [clean.digest, clean.model]);
  assert.equal(stats.answers, 2 * clean.model.calls);
  const rows = "SELECT model_calls::TEXT FROM model_calls";
  assert.deepEqual(await column(done, rows), await column(clean, rows));
});

Deno.test("after Ctrl-C and kill -9, a run ends as an unbroken one and repeats only the calls in flight", async () => {
  let onRequest = () => {};
  await using box = await modelSandbox({ decide: () => onRequest() });
  const { stats } = box.server;
  const clean = await box.run(SOCIETY);
  const [out, random, key] = [box.path(), new Random(7, 0), "sk-made-up-for-this-test"];
  const scenario = box.write("scenario.json", JSON.stringify(box.scenario(SOCIETY)));
  const environment = { OPENAI_API_KEY: key, OPENAI_BASE_URL: box.server.baseUrl };
  const interrupt = (args, signal) => {
    const child = spawnCommand(args, environment);
    let left = Math.round(clean.model.calls * (0.15 + 0.15 * random.next()));
    onRequest = () => void (--left === 0 && child.kill(signal));
    return outputOf(child);
  };

  const stopped = await interrupt(["simulate", scenario, "--out", out, "--workers", 1, "--json"], "SIGINT");
  assert.equal(stopped.code, 3);
  assert.equal(JSON.parse(stopped.stdout).model.calls, stats.answers - clean.model.calls);
  for (const workers of [2, 1]) {
    assert.equal((await interrupt(["resume", out, "--workers", workers], "SIGKILL")).code, 137);
    assert.equal(readRun(out).manifest.status, "stopped");
  }

  const done = await resumeRun(out, { workers: 2 });
  assert.deepEqual(answersOf(done), answersOf(clean));
  assert.ok(done.modelByPurpose.lost.calls <= 2 * IN_FLIGHT);
  assert.ok(done.model.tokens >= stats.tokens - clean.model.tokens);
  assert.ok(stats.answers <= 2 * clean.model.calls + 2 * IN_FLIGHT);
  assert.equal(box.server.requests[clean.model.calls].headers.get("authorization"), `Bearer ${key}`);
  for (const file of readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    assert.ok(!readFileSync(join(file.parentPath, file.name)).includes(key), file.name);
  }
});

Deno.test("one fallback is counted and labelled, and its turn is still taken", async () => {
  let victim;
  await using box = await modelSandbox({
    decide: (prompt, usual) => usual.goal && prompt.startsWith(victim ??= prompt.split("\nReply in")[0]) && "No.",
  });
  const run = await box.run({ rounds: 1 });
  assert.deepEqual([run.status, run.model.fallbacks], ["done", 1]);
  const [agent] = await column(run, "SELECT agent_id FROM model_calls WHERE fallback AND attempts = 3");
  assert.deepEqual(await column(run, "SELECT agent_id FROM events WHERE kind = 'plan' AND mind = 'fallback'"), [agent]);
  assert.deepEqual(await column(run, "SELECT count(*) FROM events WHERE kind = 'plan'"), [run.turns]);
});

Deno.test("a model that never answers validly stops the run, unless the user allows the local mind to stand in", async () => {
  await using box = await modelSandbox({ malformed: "prose" });
  const stopped = await box.run();
  assert.deepEqual([stopped.status, stopped.round], ["stopped", 0]);
  assert.match(stopped.reason, /Too many fallbacks/);
  const allowed = await box.run({ agents: 20, "memory.fast": "off", "model.maxFallbackShare": 1, "model.attempts": 1 });
  assert.equal(allowed.status, "done");
  assert.deepEqual(await column(allowed, "SELECT DISTINCT mind FROM events WHERE kind != 'hear'"), ["fallback"]);
});

Deno.test("a server with no JSON modes, whose model thinks aloud, carries a run", async () => {
  await using box = await modelSandbox({ refuseFormats: ["json_schema", "json_object"], malformed: "think" });
  const { status, model, purchases } = await box.run();
  assert.deepEqual([status, model.fallbacks, purchases > 0], ["done", 0, true]);
});

Deno.test("a model that cannot see is named as the cause", async () => {
  await using box = await modelSandbox({ refusePictures: true });
  await assert.rejects(box.run({ "mind.images": true }), { name: "InputError", message: /mind\.images=false/ });
});
