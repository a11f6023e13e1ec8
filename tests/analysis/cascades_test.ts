import assert from "node:assert/strict";
import { openRun } from "../../analysis/tables/open_run.ts";
import { sandbox } from "../support/runs.ts";

Deno.test("the cascade views agree with following each first hearing back by hand", async () => {
  using box = sandbox();
  const campaign = { products: ["p1", "p2"], reach: 0.05 };
  const run = await box.run({ agents: 500, rounds: 15, interventions: [{ round: 2, until: 2, campaign }] });
  using tables = await openRun(run.folder);
  const events = await tables.query(
    "FROM events WHERE kind IN ('hear', 'chat', 'post') AND product_id IS NOT NULL ORDER BY round, kind = 'hear', step",
  );
  const knows = new Set();
  const news = new Map();
  for (const inRound of Map.groupBy(events, ({ round }) => round).values()) {
    for (const { kind, channel, agent_id, peer_id, product_id } of inRound) {
      if (kind !== "hear" || channel === "stream") knows.add(`${kind === "hear" ? peer_id : agent_id} ${product_id}`);
    }
    for (const { round, agent_id, peer_id, product_id } of inRound.filter(({ kind }) => kind === "hear")) {
      const key = `${agent_id} ${product_id}`;
      if (knows.has(key)) continue;
      knows.add(key);
      const teller = news.get(`${peer_id} ${product_id}`);
      news.set(key, {
        round,
        source_id: peer_id,
        origin_id: teller?.origin_id ?? peer_id,
        depth: (teller?.depth ?? 0) + 1,
      });
    }
  }
  const rows = await tables.query(
    "SELECT agent_id || ' ' || product_id AS key, round, source_id, origin_id, depth FROM first_heard",
  );
  assert.deepEqual(new Map(rows.map(({ key, ...row }) => [key, row])), news);

  const deepest = Math.max(...rows.map(({ depth }) => depth));
  assert.ok(deepest >= 3);
  assert.deepEqual(await tables.query("SELECT sum(size) AS size, max(depth) AS depth FROM cascades"), [{
    size: news.size,
    depth: deepest,
  }]);
  const reached = rows.filter(({ key }) => key.endsWith(" p1")).length;
  assert.deepEqual(
    await tables.query("SELECT reached, share FROM reach WHERE product_id = 'p1' ORDER BY round DESC LIMIT 1"),
    [{ reached, share: reached / 500 }],
  );
});
