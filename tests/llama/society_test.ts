import assert from "node:assert/strict";
import { query } from "../../control/api/simulate.ts";
import { sandbox } from "../support/runs.ts";
import { startLlamaServer } from "./llama_server.ts";

function scenarioFor({ baseUrl }, settings) {
  return { model: { baseUrl, concurrency: 4, timeoutSeconds: 900, outageSeconds: 900 }, ...settings };
}

Deno.test("20 agents complete 3 rounds on a real model, with under 5% fallbacks", async () => {
  await using llama = await startLlamaServer("text");
  using box = sandbox();
  const run = await box.run(scenarioFor(llama, { agents: 20, rounds: 3, mind: { kind: "llm", images: false } }));
  const kinds = await query(run.folder, "SELECT kind, count(*) AS events FROM events GROUP BY ALL ORDER BY ALL");
  console.log(run.model, run.seconds, kinds);
  assert.equal(run.status, "done");
  assert.ok(run.model.fallbacks < 0.05 * run.model.questions);
});

Deno.test("a shopper watches a stream through a real vision model, which is sent the picture", async () => {
  await using llama = await startLlamaServer("vision");
  using box = sandbox();
  const run = await box.run(scenarioFor(llama, {
    agents: 2,
    rounds: 1,
    mind: { kind: "llm" },
    shop: { pageSize: 1, maxSteps: 1 },
    interventions: [{ round: 1, campaign: { products: ["p1"], streamers: [0], reach: 1 } }],
  }));
  console.log(run.model, run.seconds);
  assert.deepEqual([run.status, run.model.fallbacks, run.model.missingPictures], ["done", 0, 0]);
  assert.ok(run.modelByPurpose.stream.pictures > 0 && run.modelByPurpose.watch.pictures > 0);
});
