import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { exportRun, InputError, interview, query, report } from "../../../mod.ts";
import { replayRun, resumeRun } from "../../../workers/run/run.ts";
import { readRun } from "../../../workers/store/run_folder.ts";
import { sandbox, spawnCommand } from "../../support/runs.ts";

const SCENARIO = { agents: 300, rounds: 8, shop: { stock: 4 } };
const refusal = (pattern) => (error) => error instanceof InputError && pattern.test(error.message);

function stopAfter(round) {
  const controller = new AbortController();
  return { signal: controller.signal, beforeRound: (session) => void (session.round === round && controller.abort()) };
}

Deno.test("a stopped run resumes on other workers to the digest of an unbroken one, and replays to it", async () => {
  using box = sandbox();
  const whole = await box.run(SCENARIO);
  const stopped = await box.run(SCENARIO, stopAfter(3));
  assert.deepEqual([stopped.status, stopped.round, stopped.turns], ["stopped", 3, 900]);
  const resumed = await resumeRun(stopped.folder, { workers: 2 });
  assert.deepEqual([resumed.status, resumed.resumedFromRound, resumed.digest], ["done", 3, whole.digest]);
  assert.deepEqual(await query(resumed.folder, "FROM memories"), await query(whole.folder, "FROM memories"));
  assert.equal((await replayRun(resumed.folder, { out: box.path(), pool: box.pool })).digest, whole.digest);
});

Deno.test("a finished run goes on for more rounds, and refuses any other change", async () => {
  using box = sandbox();
  const { folder } = await box.run({ ...SCENARIO, rounds: 2 });
  const resume = (changes) => resumeRun(folder, { changes, pool: box.pool });
  await assert.rejects(resume({ seed: 2 }), refusal(/Cannot change "seed"/));
  await assert.rejects(resume({ rounds: 1 }), refusal(/2 are done already/));
  assert.equal((await resume({ rounds: 8 })).digest, (await box.run(SCENARIO)).digest);
});

Deno.test("a killed run keeps its committed rounds and resumes to the same digest", async () => {
  using box = sandbox();
  const out = box.path();
  const child = spawnCommand(["simulate", "--agents", 200, "--rounds", 10_000, "--out", out]);
  while (!existsSync(join(out, "manifest.json")) || readRun(out).manifest.round < 3) {
    await new Promise((wake) => setTimeout(wake, 5));
  }
  child.kill("SIGKILL");
  await child.output();
  const { status, round, purchases } = readRun(out).manifest;
  assert.equal(status, "stopped");
  assert.deepEqual(await query(out, "SELECT count(*) AS total FROM purchases"), [{ total: purchases }]);
  const resumed = await resumeRun(out, { changes: { rounds: round + 2 }, pool: box.pool });
  assert.equal(resumed.digest, (await box.run({ agents: 200, rounds: round + 2 })).digest);
});

Deno.test("an intervention in a live run is stored, and gives what the same scenario gives", async () => {
  using box = sandbox();
  const cut = { price: { categories: ["Video Games"], factor: 0.5 } };
  const steered = await box.run(SCENARIO, {
    beforeRound(session) {
      if (session.round !== 2) return;
      assert.throws(() => session.intervene({ ...cut, round: 2 }), refusal(/expected 3 to 8/));
      session.intervene(cut);
    },
  });
  assert.equal(steered.digest, (await box.run({ ...SCENARIO, interventions: [{ round: 3, ...cut }] })).digest);
  assert.equal((await replayRun(steered.folder, { out: box.path(), pool: box.pool })).digest, steered.digest);
});

Deno.test("nothing is ever overwritten, and a run that cannot start leaves its folder free", async () => {
  using box = sandbox();
  const out = box.path();
  const interventions = [{ round: 1, withdraw: { products: ["p9999"] } }];
  await assert.rejects(box.run({ ...SCENARIO, interventions }, { out }), refusal(/no product "p9999"/));
  const { digest } = await box.run(SCENARIO, { out });
  await assert.rejects(box.run({ ...SCENARIO, seed: 2 }, { out }), refusal(/exists already/));
  await assert.rejects(replayRun(out, { out, pool: box.pool }), refusal(/exists already/));
  assert.equal(readRun(out).manifest.digest, digest);
});

Deno.test("a second writer is refused, while a reader is welcome", async () => {
  using box = sandbox();
  const { status } = await box.run(SCENARIO, {
    async beforeRound({ folder, round }) {
      if (round !== 2) return;
      await assert.rejects(resumeRun(folder, { workers: 1 }), refusal(/Another process is writing/));
      assert.equal(readRun(folder).manifest.status, "running");
      assert.deepEqual(await query(folder, "SELECT max(round) AS round FROM events"), [{ round: 2 }]);
    },
  });
  assert.equal(status, "done");
});

Deno.test("a newer or damaged run gets a message that names the cause", async () => {
  using box = sandbox();
  const { folder } = await box.run(SCENARIO, stopAfter(3));
  const cutShort = (bytes) => bytes.subarray(0, bytes.length >> 1);
  const flip = (bytes) => bytes.with(bytes.length >> 1, bytes[bytes.length >> 1] ^ 1);
  const newer = (bytes) =>
    new TextEncoder().encode(new TextDecoder().decode(bytes).replace(/"format": \d+/, '"format": 99'));
  const read = (copy) => query(copy, "SELECT count(DISTINCT events) FROM events");
  const resume = (copy) => resumeRun(copy, { pool: box.pool });
  const events = "events/round-00002-shard-01.parquet";
  for (
    const [file, harm, use, message] of [
      ["manifest.json", newer, read, /format 99.*upgrade/],
      ["manifest.json", cutShort, read, /damaged.*manifest\.json/],
      ["scenario.json", null, resume, /damaged.*scenario\.json.*missing/],
      [events, null, read, /damaged.*round-00002-shard-01.*missing/],
      [events, null, resume, /damaged.*round-00002-shard-01.*missing/],
      [events, cutShort, read, /damaged.*round-00002-shard-01/],
      ["world.cbor", flip, resume, /damaged.*world\.cbor.*checksum/],
      ["checkpoint/round-00003/shard-00.cbor", flip, resume, /damaged.*shard-00\.cbor.*checksum/],
    ]
  ) {
    const copy = box.path();
    cpSync(folder, copy, { recursive: true });
    if (harm) Deno.writeFileSync(join(copy, file), harm(Deno.readFileSync(join(copy, file))));
    else Deno.removeSync(join(copy, file));
    await assert.rejects(use(copy), refusal(message));
  }
});

Deno.test("a bare run plays as a whole one, owns up to what it lacks, and gets that when it is resumed", async () => {
  using box = sandbox();
  const whole = await box.run(SCENARIO);
  const { folder, digest } = await box.run(SCENARIO, { disposable: true, bare: true });
  const agree = async (sql) => assert.deepEqual(await query(folder, sql), await query(whole.folder, sql));
  assert.equal(digest, whole.digest);
  await agree("SELECT agent_id, segment FROM agents");
  const lacking = refusal(/has no personas or edges: `resume` writes them/);
  await assert.rejects(query(folder, "SELECT count(*) FROM edges"), lacking);
  await assert.rejects(exportRun(folder, { personas: box.path("personas.csv") }), lacking);
  await assert.rejects(interview(folder, 1, "Why?"), lacking);
  await assert.rejects(report(folder), lacking);
  await resumeRun(folder, { pool: box.pool });
  for (const table of ["agents", "edges", "memories"]) await agree(`FROM ${table}`);
});

Deno.test("a pool that keeps its last network gives each run its own", async () => {
  using box = sandbox();
  for (
    const change of [{}, { seed: 2 }, { seed: 2, network: { p: 0.5 } }, { seed: 2, network: { p: 0.5 }, agents: 99 }]
  ) {
    const scenario = { ...SCENARIO, rounds: 1, ...change };
    const [shared, alone] = [await box.run(scenario), await box.run(scenario, { pool: undefined, workers: 1 })];
    assert.deepEqual(await query(shared.folder, "FROM edges"), await query(alone.folder, "FROM edges"));
  }
});
