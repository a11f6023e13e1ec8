import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { query } from "../../control/api/simulate.ts";
import { replayRun } from "../../workers/run/run.ts";
import { testServer } from "../support/http.ts";
import { spawnServer } from "../support/http_client.ts";
import { sandbox } from "../support/runs.ts";

const SMALL = { agents: 200, rounds: 6 };
const SALE = { price: { categories: ["Grocery"], factor: 0.5 } };
const pausedAt = (round) => (state) => state.status === "paused" && state.round === round;

Deno.test("a run that is stepped, stopped and intervened in replays to the same digest", async () => {
  await using server = testServer();
  using local = sandbox();
  const run = await server.start(SMALL, "?paused=true");
  await server.until(run, pausedAt(0));
  await server.post(`${run}/step`);
  await server.until(run, pausedAt(1));
  assert.equal((await server.post(`${run}/interventions`, SALE)).round, 2);
  assert.match(
    await server.refusal("POST", `${run}/interventions`, { withdraw: { products: ["x"] } }),
    /^400 .*no product/,
  );
  await server.post(`${run}/step`);
  await server.until(run, pausedAt(2));
  assert.equal((await server.post(`${run}/stop`)).status, "stopped");
  assert.equal((await server.post(`${run}/interventions`, { withdraw: { products: ["p1"] } })).round, 3);
  assert.equal((await server.until(run, "stopped")).round, 2);
  await server.post(`${run}/interventions`, { round: 4, badge: { all: true } });
  for (const index of [2, 0]) await server.call("DELETE", `${run}/interventions/${index}`);
  assert.match(await server.refusal("DELETE", `${run}/interventions/0`), /^409 .*ended already/);
  await server.post(`${run}/resume`);
  const { digest, folder } = await server.until(run, "done");

  assert.equal((await replayRun(folder, { out: local.path(), pool: local.pool })).digest, digest);
  const interventions = [{ round: 2, until: 2, ...SALE }, { round: 3, withdraw: { products: ["p1"] } }];
  assert.equal((await local.run({ ...SMALL, interventions })).digest, digest);
  assert.notEqual((await local.run(SMALL)).digest, digest);
  assert.match(await server.refusal("POST", `${run}/interventions`, SALE), /^409 /);

  await server.post(`${run}/resume`, { rounds: 7 });
  assert.equal((await server.until(run, "done")).round, 7);
});

Deno.test("any series of controls ends in the run that was asked for", async () => {
  await using server = testServer();
  using local = sandbox();
  const scenario = { agents: 50, rounds: 30 };
  const { digest } = await local.run(scenario);
  const controls = fc.array(fc.tuple(fc.constantFrom("pause", "step", "resume", "stop"), fc.nat(150)), {
    minLength: 6,
    maxLength: 12,
  });
  await fc.assert(
    fc.asyncProperty(controls, async (controls) => {
      const run = await server.start(scenario, "?paceSeconds=0.2");
      for (const [action, waitMs] of controls) {
        await server.post(`${run}/${action}`);
        await new Promise((resolve) => setTimeout(resolve, waitMs));
      }
      await server.post(`${run}/resume`, { paceSeconds: 0 });
      assert.equal((await server.until(run, "done")).digest, digest);
    }),
    { seed: 6, numRuns: 3, endOnFailure: true },
  );
});

Deno.test("runs queue, and a paused run gives its place to one that waits", async () => {
  await using server = testServer({ atOnce: 1 });
  const first = await server.start(SMALL, "?paceSeconds=60");
  const second = await server.start(SMALL);
  await server.until(first, ({ round }) => round === 1);
  assert.equal((await server.get(second)).status, "queued");
  await server.post(`${first}/pause`);
  const { digest } = await server.until(second, "done");
  assert.ok(pausedAt(1)(await server.get(first)));
  await server.post(`${first}/resume`, { paceSeconds: 0 });
  assert.equal((await server.until(first, "done")).digest, digest);
  assert.equal((await server.get("/runs")).length, 2);
});

Deno.test("killing the server loses no committed round, intervention or queued run", async () => {
  using local = sandbox();
  const args = ["--runs", local.path("runs"), "--at-once", 1, "--workers", 1];
  const scenario = { agents: 300, rounds: 60 };
  await using first = await spawnServer(args, { LMAGENT_TOKEN: "given" });
  assert.equal(first.token, "given");
  const run = await first.start(scenario, "?paceSeconds=0.2");
  const queued = await first.start(SMALL);
  await first.until(run, ({ round }) => round >= 2);
  const intervention = await first.post(`${run}/interventions`, SALE);
  const before = await first.until(run, ({ round }) => round > intervention.round);
  await first.end("SIGKILL");

  await using second = await spawnServer(args);
  const after = await second.get(run);
  assert.equal(after.status, "stopped");
  assert.ok(after.round >= before.round);
  assert.equal((await query(after.folder, "FROM purchases")).length, after.purchases);
  await second.until(queued, "done");
  await second.post(`${run}/resume`, { paceSeconds: 0 });
  const uninterrupted = await local.run({ ...scenario, interventions: [intervention] });
  assert.equal((await second.until(run, "done")).digest, uninterrupted.digest);

  const paused = await second.start(SMALL, "?paused=true");
  await second.until(paused, "paused");
  assert.equal((await second.end("SIGTERM")).code, 0);
  await using third = await spawnServer(args);
  assert.equal((await third.get(paused)).status, "paused");
});

Deno.test("progress streams until the run ends, and a run that cannot start says why", async () => {
  await using server = testServer();
  const run = await server.start(SMALL, "?paceSeconds=0.05");
  const stream = await (await server.send("GET", `${run}/events`)).text();
  const states = stream.trim().split("\n\n").map((event) => JSON.parse(event.slice("data:".length)));
  assert.deepEqual([...new Set(states.map(({ round }) => round))], [0, 1, 2, 3, 4, 5, 6]);
  assert.equal(states.at(-1).status, "done");

  const broken = await server.start({ ...SMALL, interventions: [{ round: 1, withdraw: { products: ["nothing"] } }] });
  assert.match((await server.until(broken, "failed")).reason, /no product "nothing"/);
  assert.match(await server.refusal("POST", "/runs", { agent: 5 }), /^400 .*did you mean "agents"/);
});

Deno.test("viewing a run that the command line made changes nothing in its folder", async () => {
  await using server = testServer();
  using local = sandbox();
  const { folder, purchases } = await local.run(SMALL, { out: server.path("runs", "mine") });
  const listing = () =>
    readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, name)).mtimeMs]);
  const before = listing();

  const dashboard = await server.get("/runs/mine/dashboard");
  assert.equal(dashboard.byRound.reduce((sum, round) => sum + round.purchases, 0), purchases);
  assert.match(dashboard.pictures[dashboard.bestSellers[0].product_id], /^data:image\/webp/);
  const [buyer] = await query(
    folder,
    "SELECT agent_id, product_id, title FROM purchases JOIN products USING (product_id) ORDER BY round DESC, 1",
  );
  const { events, memories } = await server.get(`/runs/mine/agents/${buyer.agent_id}`);
  assert.ok(events.some(({ kind, title, reason }) => kind === "purchase" && title === buyer.title && reason));
  assert.ok(memories.some(({ text }) => text.includes(buyer.title)));
  const { answer } = await server.post(`/runs/mine/agents/${buyer.agent_id}/interview`, {
    question: "What did you buy?",
  });
  assert.ok(answer.includes(buyer.title));
  const { bought } = await server.get(`/runs/mine/spread?product=${buyer.product_id}`);
  assert.ok(bought.some(({ agent_id }) => agent_id === buyer.agent_id));
  const csv = await (await server.send("GET", "/runs/mine/tables/purchases")).text();
  assert.equal(csv.trim().split("\n").length, purchases + 1);
  await Deno.writeFile(
    local.path("p.parquet"),
    await (await server.send("GET", "/runs/mine/tables/purchases?format=parquet")).bytes(),
  );
  assert.equal((await query(folder, `FROM '${local.path("p.parquet")}'`)).length, purchases);
  for (const part of ["report", "database"]) {
    assert.ok((await (await server.send("GET", `/runs/mine/${part}`)).bytes()).length > 10_000);
  }
  await (await server.send("PUT", "/runs/mine/notebook", { cells: [] })).text();
  assert.deepEqual(await server.get("/runs/mine/notebook"), { cells: [] });
  assert.deepEqual(listing(), before);
});

Deno.test("an experiment runs, and its result has an interval for each effect", async () => {
  await using server = testServer();
  const arms = { sale: { interventions: [{ round: 2, ...SALE }] }, unchanged: {} };
  const { id } = await server.post("/experiments", {
    base: { agents: 200, rounds: 3 },
    seeds: 3,
    arms,
    tables: { top: "SELECT title FROM best_sellers LIMIT 1" },
    sensitivity: false,
  });
  const { result } = await server.until(`/experiments/${id}`, "done");
  const effectOf = (name) => result.effects.find(({ arm, metric }) => arm === name && metric === "target_purchases");
  assert.ok(effectOf("sale").low < effectOf("sale").high);
  assert.equal(effectOf("unchanged").difference, 0);
  assert.deepEqual((await server.get("/experiments")).map(({ status }) => status), ["done"]);
  assert.match(
    await (await server.send("GET", `/experiments/${id}/tables/top`)).text(),
    /^arm,seed,.*title\ncontrol,1,/,
  );
  assert.match(await server.refusal("GET", `/experiments/${id}/tables/..%2Fby_seed`), /^404 /);
  assert.deepEqual(await server.get("/runs"), []);
});
