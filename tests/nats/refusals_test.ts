import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Objm } from "@nats-io/obj";
import { filesUnder, Parcels } from "../../control/nats/parcels.ts";
import { admitJob, jobToSend } from "../../control/nats/portable_job.ts";
import { Server } from "../../control/nats/server.ts";
import { InputError } from "../../world/errors.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { command, sandbox } from "../support/runs.ts";
import { Cluster, Program, until } from "./cluster.ts";
import { assertCleared, discount, isBusy, spread } from "./experiments.ts";

const SMALL = { base: { agents: 50, rounds: 3 }, arms: { cheaper: discount(2) }, seeds: 2, sensitivity: false };
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const inputError = (pattern) => (error) => error instanceof InputError && !assert.match(error.message, pattern);

function jobWith(scenario, run = {}) {
  const runs = [{ arm: "a", name: "0-a", world: "w", scenario: parseScenario({ agents: 5, ...scenario }), ...run }];
  return { id: "seed-1-0-a", seed: 1, runs, questions: { targets: [], metrics: {}, tables: {} }, keep: false };
}

Deno.test("no JetStream, no server and a bad address each get one line", async () => {
  await using cluster = await Cluster.start([]);
  await assert.rejects(spread(cluster, SMALL), inputError(/Cannot use JetStream .* start it with -js/));
  await cluster.server.kill();
  await assert.rejects(spread(cluster, SMALL), inputError(/Cannot connect to the NATS server at nats:\/\/127/));
  const { code, stderr } = await command(["worker", "--nats", cluster.url.replace("//", "//ada:hunter2@")]);
  assert.equal(code, 2);
  assert.match(stderr, /^error: Cannot connect .*\n$/);
  assert.doesNotMatch(stderr, /hunter2/);
  for (const address of ["", cluster.url.replace("nats:", "http:"), "nats://127.0.0.1:1/hunter2@127.0.0.1"]) {
    await assert.rejects(Server.open(address, {}), inputError(/^Cannot read the NATS address: (?!.*hunter2)/));
  }
});

Deno.test("with no worker, or only one of another version, the experiment says so and stops", async () => {
  await using cluster = await Cluster.start();
  const alone = spread(cluster, SMALL, { patienceSeconds: 4 });
  assert.match((await alone).reason, /^No worker is on nats:.* after 4 s: start one/);
  await assertCleared(cluster);

  for (const name of "main.ts mod.ts deno.json deno.lock world memory actors workers analysis control".split(" ")) {
    cpSync(join(ROOT, name), cluster.path(`other/${name}`), { recursive: true });
  }
  Deno.writeTextFileSync(cluster.path("other/actors/turn.ts"), "// changed\n", { append: true });
  const other = cluster.run(["worker", "--nats", cluster.url], {}, [cluster.path("other/main.ts")]);
  await other.printed(/waiting for jobs/);
  const mixed = spread(cluster, SMALL, { patienceSeconds: 3 });
  assert.match((await mixed).reason, /^No worker of this version/);
  assert.match(mixed.said[0], /gets no job: it has version \w+ of lmagent, and this is \w+/);
  assert.doesNotMatch(other.output, /begun/);
});

Deno.test("a job that always fails ends the experiment, and SQL cannot read a worker's files", async () => {
  await using cluster = await Cluster.start();
  await cluster.workers(2);
  Deno.writeTextFileSync(cluster.path("private.csv"), "n\n7\n");
  const metrics = { peek: `SELECT n FROM '${cluster.path("private.csv")}'` };
  const failing = spread(cluster, { ...SMALL, metrics });
  await assert.rejects(
    failing,
    inputError(/^Job seed-.* failed.* on worker .*: In the metric "peek".*(disabled|Permission)/),
  );
  await assertCleared(cluster);
  assert.equal((await spread(cluster, SMALL, { name: "next" })).status, "done");
});

Deno.test("a job that takes down three workers is not given to a fourth", async () => {
  await using cluster = await Cluster.start();
  const long = { ...SMALL, base: { agents: 2000, rounds: 2000 } };
  const workers = await cluster.workers(5);
  const running = spread(cluster, long, { silenceSeconds: 2 });
  for (let kills = 0; kills < 3; kills++) {
    const holds = (worker) => isBusy(worker) && /seed-1-\S+ begun\.\n$/.test(worker.output);
    await until(() => workers.some(holds));
    await workers.splice(workers.findIndex(holds), 1)[0].kill();
  }
  assert.match((await running).reason, /^Job seed-1-0-control failed 3 times, last on worker .*fell silent/);
});

Deno.test("a module is refused before anything is queued", async () => {
  await using cluster = await Cluster.start();
  const own = { "shop.recommender": join(ROOT, "examples/own_recommender.ts") };
  await assert.rejects(spread(cluster, { ...SMALL, arms: { own } }), inputError(/workers run no code/));
  const arms = { other: { "model.baseUrl": "http://127.0.0.1:1/v1" } };
  const twoServers = spread(cluster, { ...SMALL, base: { ...SMALL.base, mind: "llm" }, arms });
  await assert.rejects(twoServers, inputError(/Cannot vary model.baseUrl/));
  assert.equal((await cluster.status("varz")).total_connections, 0);
});

Deno.test("a worker refuses modules and paths in a job, and drops the model address that it names", () => {
  const module = join(ROOT, "examples/own_mind.ts");
  for (const scenario of [{ mind: { module } }, { interventions: [{ round: 1, recommender: module }] }]) {
    assert.throws(() => admitJob(jobWith(scenario), undefined), inputError(/workers run no code/));
  }
  for (const run of [{ name: "../up" }, { world: "../up" }]) {
    assert.throws(() => admitJob(jobWith({}, run), undefined), inputError(/Invalid job/));
  }
  const random = join(ROOT, "analysis/studies/random_mind.ts");
  const sent = jobToSend(jobWith({ mind: { module: random } }));
  sent.runs[0].scenario.model.baseUrl = "http://127.0.0.1:1/v1";
  const { mind, model } = admitJob(sent, undefined).runs[0].scenario;
  assert.deepEqual([mind.module, model.baseUrl], [random, undefined]);
});

Deno.test("files travel whole, and never out of their folder", async () => {
  await using cluster = await Cluster.start();
  await using server = await Server.open(cluster.url, { environment: {} });
  await new Objm(server.jetstream).create("test");
  const parcels = await Parcels.open(server, "test", server.closed);
  const large = new Uint8Array(17_000_000).map((_, index) => index % 251);
  Deno.writeFileSync(cluster.path("large"), large);
  Deno.linkSync(cluster.path("large"), cluster.path("twin"));
  await parcels.putFiles("good", new Map([["a/large", cluster.path("large")], ["b/twin", cluster.path("twin")]]));
  assert.ok((await cluster.status("jsz")).bytes < 18_000_000);
  await parcels.takeFiles("good", cluster.path("into"));
  for (const path of ["a/large", "b/twin"]) assert.ok(readFileSync(cluster.path(`into/${path}`)).equals(large));
  Deno.writeTextFileSync(cluster.path("small"), "text");
  await parcels.putFiles("bad", new Map([["../outside", cluster.path("small")]]));
  await assert.rejects(parcels.takeFiles("bad", cluster.path("into")), inputError(/inside the job's folder/));
  assert.ok(!existsSync(cluster.path("outside")));
});

Deno.test("a password and TLS pass through, and the password reaches no file or log", async () => {
  using box = sandbox();
  const openssl = async (line) => {
    const program = new Program(
      "openssl",
      line.split(" ").map((word) => word.replace(/^@(.*)/, (_, name) => box.path(name))),
    );
    assert.equal(await program.ended, 0, program.output);
  };
  const make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  await openssl(`${make} -subj /CN=authority -keyout @ca.key -out @ca.pem`);
  await openssl(
    `${make} -subj /CN=both -CA @ca.pem -CAkey @ca.key -keyout @key.pem -out @cert.pem ` +
      "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
  );
  const [ca, cert, key] = ["ca.pem", "cert.pem", "key.pem"].map((name) => box.path(name));
  const password = "p@ss/hunter2";
  const tls = ["--tlsverify", "--tlscacert", ca, "--tlscert", cert, "--tlskey", key];
  await using cluster = await Cluster.start(["-js", "--user", "ada", "--pass", password, ...tls]);
  const certificates = { NATS_CA: ca, NATS_CERT: cert, NATS_KEY: key };
  const open = (environment) => Server.open(cluster.url, { environment });
  await assert.rejects(open({}), inputError(/NATS_CA/));
  await assert.rejects(
    open({ ...certificates, NATS_USER: "ada", NATS_PASSWORD: "wrong" }),
    inputError(/NATS_PASSWORD/),
  );

  const [worker] = await cluster.workers(1, [], { ...certificates, NATS_USER: "ada", NATS_PASSWORD: password });
  const url = cluster.url.replace("//", `//ada:${encodeURIComponent(password)}@`);
  const file = box.write("test.json", JSON.stringify(SMALL));
  const run = await command(["experiment", file, "--nats", url, "--out", box.path("out")], certificates);
  assert.equal(run.code, 0, run.stderr);
  const saved = filesUnder(box.path("out")).map((path) => readFileSync(box.path(`out/${path}`), "latin1"));
  for (const text of [run.stdout, run.stderr, worker.output, ...saved]) assert.ok(!text.includes("hunter2"));
});

Deno.test("without --nats, an experiment loads no NATS library", async () => {
  using box = sandbox();
  const settings = JSON.parse(readFileSync(join(ROOT, "deno.json"), "utf8"));
  const trap = box.write("trap.ts", 'throw new Error("NATS was loaded");');
  const imports = Object.entries(settings.imports).map(([name, to]) => [name, name.startsWith("@nats-io") ? trap : to]);
  const config = box.write("deno.json", JSON.stringify({ ...settings, imports: Object.fromEntries(imports) }));
  cpSync(join(ROOT, "deno.lock"), box.path("deno.lock"));
  const file = box.write("test.json", JSON.stringify(SMALL));
  const args = ["run", "-A", "--config", config, join(ROOT, "main.ts"), "experiment", file, "--out", box.path("out")];
  const program = new Program(Deno.execPath(), args);
  assert.equal(await program.ended, 0, program.output);
});
