import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { openRun, query } from "../../../mod.ts";
import { modelFolder } from "../../../workers/store/cache.ts";
import { BUILT_IN_PRODUCTS, command, sandbox } from "../../support/runs.ts";

const filesOf = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile()).sort();

Deno.test("the digest and every table are the same on 1, 2 and 5 workers, and differ between seeds", async () => {
  using box = sandbox();
  const scenario = { agents: 1200, rounds: 4, shop: { stock: 3 } };
  const runs = [];
  for (const workers of [1, 2, 5]) runs.push(await box.run(scenario, { pool: undefined, workers }));
  const parts = filesOf(runs[0].folder).filter((name) => name.endsWith(".parquet"));
  for (const { digest, folder } of runs.slice(1)) {
    assert.equal(digest, runs[0].digest);
    assert.deepEqual(filesOf(folder), filesOf(runs[0].folder));
    for (const part of parts) {
      assert.deepEqual(Deno.readFileSync(join(folder, part)), Deno.readFileSync(join(runs[0].folder, part)));
    }
  }
  assert.notEqual((await box.run({ ...scenario, seed: 2 })).digest, runs[0].digest);
});

Deno.test("the digest is the same with a cold and a warm cache", async () => {
  using box = sandbox();
  const warm = await box.run({ agents: 200, rounds: 3 });
  const models = modelFolder();
  const { stdout } = await command(["simulate", "--agents", 200, "--rounds", 3, "--out", box.path(), "--json"], {
    LMAGENT_CACHE: box.path("cache"),
    LMAGENT_MODELS: models,
  });
  assert.equal(JSON.parse(stdout).digest, warm.digest);
});

Deno.test("a run has every kind of event, every turn, and purchases that trace back to what was heard", async () => {
  using box = sandbox();
  const run = await box.run({ agents: 4000, rounds: 10, shop: { stock: 40 }, assumptions: { friends: 2, streams: 3 } });
  using tables = await openRun(run.folder);
  const kinds = await tables.query("SELECT kind, count(*) AS total FROM events GROUP BY 1");
  const expected =
    "browse chat comment hear leave pass plan post purchase reflect reply review search skip sold_out stream view watch";
  assert.equal(kinds.map(({ kind }) => kind).sort().join(" "), expected);
  const total = (name) => kinds.find(({ kind }) => kind === name).total;
  assert.deepEqual([total("plan"), total("purchase"), total("reply")], [run.turns, run.purchases, total("chat")]);
  const channels = await tables.query(
    "SELECT channel, count(source_id) = count(*) AS sourced FROM purchases GROUP BY 1 ORDER BY 1",
  );
  assert.deepEqual(channels.map(Object.values), [["chat", true], ["post", true], ["recommender", false], [
    "search",
    false,
  ], ["stream", true]]);
  const unheard = await tables.query(`FROM purchases p WHERE source_id IS NOT NULL AND NOT EXISTS (FROM events e
    WHERE e.kind = 'hear' AND e.round <= p.round AND (e.agent_id, e.product_id, e.peer_id, e.channel) = (p.agent_id, p.product_id, p.source_id, p.channel))`);
  assert.deepEqual(unheard, []);
  const strangers = await tables.query(`FROM events e WHERE e.kind = 'hear' AND NOT EXISTS (FROM edges
    WHERE least(source, target) = least(agent_id, peer_id) AND greatest(source, target) = greatest(agent_id, peer_id))`);
  assert.deepEqual(strangers, []);
});

Deno.test("money and stock balance after every round", async () => {
  using box = sandbox(2);
  const interventions = [{ round: 3, price: { categories: ["Video Games"], factor: 0.77 } }];
  const run = await box.run({ agents: 1500, rounds: 8, shop: { stock: 5 }, population: { budget: 40 }, interventions });
  using tables = await openRun(run.folder);
  const books = await tables.query(`SELECT round, round(100 * revenue) AS revenue,
      (SELECT round(100 * coalesce(sum(amount), 0)) FROM purchases p WHERE p.round = r.round) AS paid,
      round(100 * (sum(income - revenue) OVER (ORDER BY round) - wallets)) AS leaked FROM rounds r`);
  assert.equal(books.length, 9);
  for (const { revenue, paid, leaked } of books) assert.deepEqual([revenue, Math.abs(leaked)], [paid, 0]);
  assert.deepEqual(await tables.query("SELECT max(units) AS most FROM best_sellers"), [{ most: 5 }]);
  const refusedInStock = "FROM events JOIN best_sellers USING (product_id) WHERE kind = 'sold_out' AND units < 5";
  assert.deepEqual(await tables.query(refusedInStock), []);
  const overspent = `FROM (SELECT agent_id, sum(amount) AS spent FROM purchases GROUP BY 1) JOIN agents USING (agent_id)
    WHERE spent > budget * 1.7 + 0.1`;
  assert.deepEqual(await tables.query(overspent), []);
});

Deno.test("scarce stock goes by lot, not to the lowest ids", async () => {
  using box = sandbox();
  const { folder } = await box.run({ agents: 6000, rounds: 1, shop: { stock: 1 } });
  const [{ winner, loser }] = await query(
    folder,
    "SELECT avg(agent_id) FILTER (kind = 'purchase') AS winner, avg(agent_id) FILTER (kind = 'sold_out') AS loser FROM events",
  );
  assert.ok(Math.abs(winner - loser) < 500, `${winner} against ${loser}`);
});

Deno.test("no agent's memory outgrows its caps in 500 rounds", async () => {
  using box = sandbox();
  const { folder } = await box.run({ agents: 30, rounds: 500, memory: { longTerm: 12 } });
  const most = await query(
    folder,
    "SELECT term, max(n) AS n FROM (SELECT term, count(*) AS n FROM memories GROUP BY term, agent_id) GROUP BY 1 ORDER BY 1",
  );
  assert.deepEqual(most, [{ term: "long", n: 12 }, { term: "short", n: 10 }]);
  assert.ok(statSync(join(folder, "checkpoint/round-00500/shard-00.cbor")).size < 30 * 600);
});

Deno.test("without social contact no purchase has a social cause, and friends buy less alike", async () => {
  using box = sandbox();
  const measure = async (enabled) => {
    // A friend's word is made strong, since at its usual size it takes far more agents to tell from luck.
    const society = { products: BUILT_IN_PRODUCTS, agents: 4000, rounds: 15, assumptions: { friends: 5 } };
    const { folder } = await box.run({ ...society, social: { enabled } });
    return (await query(
      folder,
      `SELECT (SELECT count(*) FROM purchases WHERE source_id IS NOT NULL OR channel IN ('chat', 'post', 'stream')) AS social,
      (SELECT count(*) FILTER (a.product_id = b.product_id) / count(*) FROM edges
        JOIN purchases a ON a.agent_id = source JOIN purchases b ON b.agent_id = target WHERE kind = 'friend') AS alike`,
    ))[0];
  };
  const [on, off] = [await measure(true), await measure(false)];
  assert.equal(off.social, 0);
  assert.ok(on.social > 0 && on.alike > 1.1 * off.alike, JSON.stringify({ on, off }));
});

Deno.test("a society of one agent and a shop of one product run", async () => {
  using box = sandbox();
  const products = box.write("one.csv", "product_id,title\n007,Garden hose\n");
  const { folder, status } = await box.run({ products, agents: 1, rounds: 30 });
  assert.equal(status, "done");
  assert.deepEqual(await query(folder, "SELECT product_id, price FROM products"), [{ product_id: "007", price: null }]);
});
