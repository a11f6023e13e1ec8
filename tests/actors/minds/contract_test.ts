import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { interview } from "../../../analysis/interview.ts";
import { replayRun, resumeRun } from "../../../workers/run/run.ts";
import { column, modelSandbox } from "../../support/model_runs.ts";

const OWN_MIND = fileURLToPath(new URL("../../../examples/own_mind.ts", import.meta.url));

/** Each mind's settings, and the labels that its events may carry. */
const MINDS = {
  "the local mind": [{ "mind.kind": "local" }, ["local"]],
  "a user's own mind": [{ "mind.kind": "local", "mind.module": OWN_MIND }, ["bargain hunter"]],
  "the llm mind": [{}, ["llm"]],
  "a society of cohorts": [{ "mind.cohorts": [{ name: "crowd", share: 0.5, kind: "local" }] }, ["llm", "local"]],
  "the paper's agent": [{ "memory.fast": "paper", agents: 8 }, ["llm"]],
  "the llm mind with no fast memory or stage one": [
    { "memory.fast": "off", "mind.selfConsistency": false, agents: 8 },
    ["llm"],
  ],
};

for (const [name, [settings, labels]] of Object.entries(MINDS)) {
  Deno.test(`${name} takes every turn, gives its reasons, resumes, replays and can be interviewed`, async () => {
    await using box = await modelSandbox();
    const whole = await box.run({ agents: 30, ...settings, rounds: 6 });
    assert.equal(whole.status, "done");
    assert.ok(whole.purchases > 0 && whole.messages > whole.purchases * 2);
    assert.deepEqual(await column(whole, "SELECT count(*) FROM events WHERE kind = 'plan'"), [whole.turns]);
    assert.deepEqual(await column(whole, "SELECT DISTINCT mind FROM events ORDER BY 1"), labels);
    assert.deepEqual(await column(whole, "SELECT kind FROM events WHERE kind != 'hear' AND reason IS NULL"), []);
    assert.equal(box.server.stats.requests > 0, labels.includes("llm"));

    const half = await box.run({ agents: 30, ...settings, rounds: 3 });
    const resumed = await resumeRun(half.folder, { pool: box.pool, changes: { rounds: 6 } });
    assert.deepEqual([resumed.resumedFromRound, resumed.digest, resumed.model], [3, whole.digest, whole.model]);

    const asked = box.server.stats.requests;
    assert.equal((await replayRun(whole.folder, { pool: box.pool, out: box.path() })).digest, whole.digest);
    assert.equal(box.server.stats.requests, asked);

    assert.ok((await interview(whole.folder, 1, "What did you buy?")).answer);
  });
}
