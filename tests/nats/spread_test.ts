import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { experiment } from "../../analysis/experiment/experiment.ts";
import { filesUnder } from "../../control/nats/parcels.ts";
import { Server } from "../../control/nats/server.ts";
import { query, resume } from "../../control/api/simulate.ts";
import { command, sandbox } from "../support/runs.ts";
import { AS_PLANNED, milderPlan, PLAN_SQL, writeWholesale } from "../support/wholesale_shop.ts";
import { Cluster, until } from "./cluster.ts";
import { assertCleared, assertSame, discount, isBusy, spread } from "./experiments.ts";

const SETTINGS = {
  base: { agents: 400, rounds: 5 },
  arms: { cheaper: discount(3), same: {}, older: { perturb: "swap-age" } },
  seeds: 6,
  sensitivity: false,
  metrics: { buyers: "SELECT count(DISTINCT agent_id) FROM purchases" },
  tables: { best: "SELECT product_id, count(*) AS units FROM purchases GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3" },
};

let reference;
function local() {
  return reference ??= (async () => {
    using box = sandbox();
    const result = await experiment(SETTINGS, { out: box.path() });
    assert.ok(result.effects.some(({ difference }) => difference !== 0));
    const best = readFileSync(join(result.folder, "tables/best.csv"), "utf8");
    return { ...result, best, files: filesUnder(result.folder).sort() };
  })();
}

Deno.test("three workers give exactly the effects and files of a local experiment", async () => {
  await using cluster = await Cluster.start();
  const workers = await cluster.workers(3);
  Deno.writeTextFileSync(cluster.path("test.json"), JSON.stringify(SETTINGS));
  const out = cluster.path("out");
  const run = await command(["experiment", cluster.path("test.json"), "--nats", cluster.url, "--out", out, "--json"]);
  assert.equal(run.code, 0, run.stderr);
  assertSame(JSON.parse(run.stdout), await local());
  assert.equal(readFileSync(join(out, "tables/best.csv"), "utf8"), (await local()).best);
  assert.deepEqual(filesUnder(out).sort(), (await local()).files);
  for (const worker of workers) assert.match(worker.output, /done\./);
  await assertCleared(cluster);

  for (const name of ["1-cheaper", "3-older"]) {
    const kept = join(out, "runs/seed-1", name);
    await resume(kept, { changes: { rounds: 6 }, workers: 1 });
    assert.deepEqual(await query(kept, "SELECT max(round) AS round FROM events"), [{ round: 6 }]);
  }
});

Deno.test("price plans, a first day, weeks and several orders files reach the workers", async () => {
  using box = sandbox();
  const settings = { base: { ...writeWholesale(box), agents: 400 }, ...milderPlan(box) };
  await using cluster = await Cluster.start();
  await cluster.workers(1);
  const result = await spread(cluster, settings);
  assertSame(result, await experiment(settings, { out: box.path() }));
  assert.equal(result.effects.find(({ metric }) => metric === "rice").difference, 1);
  assert.deepEqual(await query(join(result.folder, "runs/seed-1/0-control"), PLAN_SQL), AS_PLANNED);
});

Deno.test("the job of a worker that is killed mid-run is delivered again and counted once", async () => {
  await using cluster = await Cluster.start();
  const [victim] = await cluster.workers(3);
  const running = spread(cluster, SETTINGS, { silenceSeconds: 4 });
  await until(() => isBusy(victim));
  await victim.kill();
  assertSame(await running, await local());
  assert.match(running.said.join("\n"), /Job seed-.* failed on worker .*fell silent/);
  await assertCleared(cluster);
});

Deno.test("a worker that wakes after its job went to another changes nothing", async () => {
  await using cluster = await Cluster.start();
  const [sleeper] = await cluster.workers(2);
  const running = spread(cluster, SETTINGS, { silenceSeconds: 3 });
  await until(() => isBusy(sleeper));
  sleeper.signal("SIGSTOP");
  await until(() => running.said.some((line) => /fell silent/.test(line)));
  sleeper.signal("SIGCONT");
  assertSame(await running, await local());
});

Deno.test("an experiment outlasts a server that is killed and started again", async () => {
  await using cluster = await Cluster.start();
  const workers = await cluster.workers(3);
  const running = spread(cluster, SETTINGS, { silenceSeconds: 4 });
  await until(() => workers.some(({ output }) => /done\./.test(output)) && workers.some(isBusy));
  await cluster.server.kill();
  await until(() => running.said.some((line) => /is gone/.test(line)));
  await cluster.startServer();
  assertSame(await running, await local());
  assert.match(running.said.join("\n"), /is back/);
  await assertCleared(cluster);
});

/** The cluster's streams, once an experiment is well under way. */
async function streamsMidway(cluster, workers) {
  await until(() => workers.some(({ output }) => /done\./.test(output)) && workers.some(isBusy));
  await using server = await Server.open(cluster.url, { environment: {} });
  return await server.manager.streams.list().next();
}

Deno.test("an experiment finishes with the same effects when the node that leads a stream dies", async () => {
  for (const stream of [/^lmagent-/, /^OBJ_/]) {
    await using cluster = await Cluster.ofThree();
    const workers = await cluster.workers(2);
    const running = spread(cluster, SETTINGS, { silenceSeconds: 6 });
    const streams = await streamsMidway(cluster, workers);
    assert.deepEqual(streams.map(({ config }) => config.num_replicas), [3, 3]);
    await cluster.nodes.get(streams.find(({ config }) => stream.test(config.name)).cluster.leader).kill();
    assertSame(await running, await local());
  }
});

Deno.test("a cluster that has lost two nodes of three is reported, and the experiment stops", async () => {
  await using cluster = await Cluster.ofThree();
  const workers = await cluster.workers(1);
  const running = spread(cluster, SETTINGS, { silenceSeconds: 4, patienceSeconds: 3 });
  await streamsMidway(cluster, workers);
  await Promise.all(["node-0", "node-1"].map((name) => cluster.nodes.get(name).kill()));
  const { status, reason } = await running;
  assert.equal(status, "stopped");
  assert.match(reason, /queue of jobs .* has not answered/);
});

Deno.test("an account that demands a size for each stream, and has little room, is enough", async () => {
  using box = sandbox();
  const account = "jetstream: { max_file: 100MB, max_mem: 1MB, max_bytes_required: true }, users: [{ user: ada }]";
  const config = box.write("nats.conf", `accounts: { HOSTED: { ${account} } }\nno_auth_user: ada\n`);
  await using cluster = await Cluster.start(["-js", "-c", config]);
  await cluster.workers(2);
  assertSame(await spread(cluster, SETTINGS), await local());
  await assertCleared(cluster);
});

Deno.test("a server that comes back empty stops the experiment, which then goes on", async () => {
  await using cluster = await Cluster.start();
  const workers = await cluster.workers(2);
  const running = spread(cluster, SETTINGS);
  await until(() => workers.some(({ output }) => /done\./.test(output)));
  await cluster.server.kill();
  await cluster.startServer(["-js"], "another-store");
  const stopped = await running;
  assert.equal(stopped.status, "stopped");
  assert.match(stopped.reason, /has lost the queue/);
  assertSame(await spread(cluster, SETTINGS), await local());
});

Deno.test("going on with an experiment that was killed clears what it left on the server", async () => {
  await using cluster = await Cluster.start();
  const [leaver, ...others] = await cluster.workers(3);
  Deno.writeTextFileSync(cluster.path("test.json"), JSON.stringify(SETTINGS));
  const out = cluster.path("spread");
  const first = cluster.run(["experiment", cluster.path("test.json"), "--nats", cluster.url, "--out", out]);
  await until(() => isBusy(leaver));
  leaver.signal("SIGINT");
  assert.equal(await leaver.ended, 0, leaver.output);
  await until(() => existsSync(join(out, "outcomes")) && others.some(isBusy));
  await first.kill();
  assert.equal((await cluster.status("jsz")).streams, 2);
  assertSame(await spread(cluster, SETTINGS, { patienceSeconds: 20 }), await local());
  await assertCleared(cluster);
});

Deno.test("a study on workers finds what it finds locally", async () => {
  await using cluster = await Cluster.start();
  const [worker] = await cluster.workers(1);
  const findings = async (name, ...flags) => {
    const small = ["--agents", 200, "--rounds", 5, "--seeds", 2, "--no-sensitivity", "--json"];
    const { code, stdout, stderr } = await command([
      "study",
      "topology",
      ...small,
      "--out",
      cluster.path(name),
      ...flags,
    ]);
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout).tables;
  };
  const [here, there] = await Promise.all([findings("here"), findings("there", "--nats", cluster.url)]);
  assert.ok(here.length > 0);
  assert.deepEqual(there, here);
  assert.match(worker.output, /done\./);
});
