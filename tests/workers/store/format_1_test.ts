// The folder beside this file is a hybrid run on examples/shop, answered by the test server and stored in format 1.
// Never make it again: it stands for the runs that users have.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { interview, query, report, resume } from "../../../mod.ts";
import { startModelServer } from "../../support/model_server.ts";
import { sandbox } from "../../support/runs.ts";

const ROWS = {
  agents: 20,
  edges: 120,
  products: 48,
  events: 218,
  purchases: 6,
  memories: 53,
  model_calls: 70,
  rounds: 3,
};

function storedRun(box) {
  const folder = box.path();
  cpSync(new URL("format_1", import.meta.url), folder, { recursive: true });
  return folder;
}

Deno.test("a run of format 1 opens whole, and gives a report", async () => {
  using box = sandbox();
  const folder = storedRun(box);
  const counts = Object.keys(ROWS).map((table) => `(SELECT count(*) FROM ${table}) AS ${table}`);
  assert.deepEqual(await query(folder, `SELECT ${counts}`), [ROWS]);
  assert.deepEqual(await query(folder, "SELECT round(sum(revenue), 2) AS paid FROM best_sellers"), [{ paid: 187.7 }]);
  assert.match(Deno.readTextFileSync((await report(folder)).file), /7305f9838ac54ec3/);
});

Deno.test("a run of format 1 can be interviewed, and goes on from its checkpoint", async () => {
  using box = sandbox();
  await using server = await startModelServer({ cheapTokens: true, sentences: 8 });
  const folder = storedRun(box);
  const model = { baseUrl: server.baseUrl };
  const [{ agent }] = await query(folder, "SELECT min(agent_id) AS agent FROM model_calls WHERE round = 2");
  assert.equal((await interview(folder, agent, "What did you do?", { changes: { model } })).mind, "llm");

  const before = await query(folder, "FROM events ORDER BY ALL");
  const answered = server.stats.answers;
  const run = await resume(folder, { changes: { rounds: 3, model }, pool: box.pool });
  assert.deepEqual([run.status, run.resumedFromRound, run.round], ["done", 2, 3]);
  assert.equal(run.model.calls, ROWS.model_calls + server.stats.answers - answered);
  assert.deepEqual(await query(folder, "FROM events WHERE round < 3 ORDER BY ALL"), before);
});
