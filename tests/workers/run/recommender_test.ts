import assert from "node:assert/strict";
import { existsSync, renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { experiment } from "../../../analysis/experiment/experiment.ts";
import { query } from "../../../control/api/simulate.ts";
import { Policy } from "../../../control/http/policy.ts";
import { filesUnder } from "../../../control/nats/parcels.ts";
import { replayRun, resumeRun } from "../../../workers/run/run.ts";
import { recommenderServer } from "../../support/recommender_server.ts";
import { BUILT_IN_PRODUCTS, command, sandbox } from "../../support/runs.ts";

const SMALL = { agents: 400, rounds: 4 };
const slateOf = ({ agent_id }) => Array.from({ length: 30 }, (_, at) => `p${1 + (agent_id + at) % 200}`);
const usual = ({ shoppers }) => shoppers.map(slateOf);

Deno.test("impressions change nothing, and agree with the events and the purchases", async () => {
  using box = sandbox();
  const [plain, { folder, digest }] = [await box.run(SMALL), await box.run({ ...SMALL, shop: { impressions: true } })];
  assert.equal(digest, plain.digest);
  const [own] = await query(
    folder,
    `SELECT count(*) FILTER (position = 1) AS pages, count(*) FILTER (viewed) AS views,
       count(DISTINCT (round, agent_id, page, position)) = count(*) AS unique FROM impressions`,
  );
  const [{ pages, views }] = await query(folder, "FROM funnel");
  assert.deepEqual([own.pages, own.views, own.unique], [pages, views, true]);
  const unmatched = `SELECT round, agent_id, product_id FROM purchases WHERE channel != 'stream'
    EXCEPT ALL SELECT round, agent_id, product_id FROM impressions WHERE bought`;
  assert.deepEqual(await query(folder, unmatched), []);
  assert.deepEqual(
    await query(folder, "FROM impressions ANTI JOIN purchases USING (round, agent_id, product_id) WHERE bought"),
    [],
  );
  await assert.rejects(query(plain.folder, "FROM positions"), /shop\.impressions: true/);
});

Deno.test("on random pages the first place is opened more than the sixth, and bought as often once opened", async () => {
  using box = sandbox();
  const shop = { impressions: true, recommender: "random" };
  const { folder } = await box.run({
    products: BUILT_IN_PRODUCTS,
    agents: 8000,
    rounds: 10,
    shop,
    "social.enabled": false,
  });
  const [first, , , , , sixth] = await query(folder, "FROM positions WHERE channel = 'recommender'");
  assert.ok(first.click_rate > 1.5 * sixth.click_rate);
  assert.ok(Math.abs(first.click_conversion - sixth.click_conversion) < 3 * Math.sqrt(0.3 / sixth.clicks));
});

Deno.test("a recommender at a URL is fed each impression once, and is not needed to replay", async () => {
  using box = sandbox(2);
  const fed = [];
  let run;
  {
    await using server = recommenderServer((
      request,
    ) => (fed.push(...request.feedback), usual(request).map((slate) => slate.slice(0, 8))));
    run = await box.run({ ...SMALL, shop: { recommender: server.url } });
  }
  assert.deepEqual(fed, await query(run.folder, "FROM impressions WHERE round < 4"));
  const shown = await query(run.folder, "FROM impressions WHERE channel = 'recommender' AND page = 1");
  assert.ok(shown.length > 100 && shown.every((row) => slateOf(row)[row.position - 1] === row.product_id));
  assert.equal((await replayRun(run.folder, { out: box.path(), workers: 1 })).digest, run.digest);
});

Deno.test("each of two servers is fed all that it has not been sent, whatever the ids and however many rows", async () => {
  using box = sandbox();
  const ids = Array.from({ length: 60 }, (_, at) => `${["007", 'a"b', "c\\d", "é日本", "it's"][at % 5]}${at}`);
  const products = box.write(
    "products.json",
    JSON.stringify(ids.map((id) => ({ product_id: id, title: `Tea ${id}` }))),
  );
  const [first, second] = [[], []];
  const feeding = (requests) =>
    recommenderServer((request) => (requests.push(request), request.shoppers.map(() => ids.slice(0, 24))));
  await using own = feeding(first);
  await using other = feeding(second);
  const { folder } = await box.run({
    ...{ products, agents: 2000, rounds: 4, shop: { recommender: own.url, pageSize: 12 } },
    interventions: [{ round: 3, until: 3, recommender: other.url }],
  });
  for (const [requests, last] of [[first, 4], [second, 3]]) {
    const rows = await query(folder, `FROM impressions WHERE round < ${last}`);
    assert.deepEqual(requests.flatMap(({ feedback }) => feedback), rows);
  }
  assert.ok(second.length > 1 && second.slice(0, -1).every(({ shoppers }) => shoppers.length === 0));
});

Deno.test("a renamed run is new to the server, and so is sent all of its feedback again", async () => {
  using box = sandbox();
  const fed = new Map();
  await using server = recommenderServer((request) => {
    fed.getOrInsert(request.run, []).push(...request.feedback);
    return usual(request);
  });
  const { folder } = await box.run({ ...SMALL, rounds: 3, shop: { recommender: server.url } });
  renameSync(folder, box.path("renamed"));
  await resumeRun(box.path("renamed"), { pool: box.pool, changes: { rounds: 5 } });
  assert.deepEqual([...fed.values()].at(-1), await query(box.path("renamed"), "FROM impressions WHERE round < 5"));
});

Deno.test("a key in a URL is refused before anything is stored, and is not quoted", async () => {
  using box = sandbox();
  const out = box.path();
  for (const rest of ["?key=HUSH", "?a=1&access_token=HUSH", `?k=${"HUSH".repeat(6)}`]) {
    const recommender = `http://127.0.0.1:1/${rest}`;
    const isRefusal = ({ message }) => /LMAGENT_RECOMMENDER_KEYS/.test(message) && !message.includes("HUSH");
    await assert.rejects(box.run({ ...SMALL, shop: { recommender } }, { out }), isRefusal);
    await assert.rejects(experiment({ arms: { own: { interventions: [{ recommender }] } } }, { out }), isRefusal);
  }
  assert.ok(!existsSync(out));
});

Deno.test("a key from the environment goes to its own server alone, and into no file", async () => {
  using box = sandbox();
  const given = [new Set(), new Set()];
  const noting = (keys) =>
    recommenderServer((request, headers) => (keys.add(headers.get("authorization")), usual(request)));
  await using own = noting(given[0]);
  await using other = noting(given[1]);
  const interventions = [{ round: 2, recommender: other.url }];
  const scenario = { agents: 50, rounds: 2, shop: { recommender: `${own.url}?model=b` }, interventions };
  const out = box.path();
  const { code, stderr } = await command(
    ["simulate", box.write("scenario.json", JSON.stringify(scenario)), "--out", out],
    { LMAGENT_RECOMMENDER_KEYS: `http://127.0.0.1:1=unused ${own.url}=HUSH==` },
  );
  assert.equal(code, 0, stderr);
  assert.deepEqual(given, [new Set(["Bearer HUSH=="]), new Set([null])]);
  assert.ok(filesUnder(out).every((file) => !Deno.readTextFileSync(`${out}/${file}`).includes("HUSH")));
});

Deno.test("a slow, dead or wrong recommender stops the run, which resumes to the same result", async () => {
  using box = sandbox();
  const faults = [
    [() => sleep(1500).then(() => []), /gave no answer in 1 s/],
    [() => new Response("oops", { status: 500 }), /status 500/],
    [() => new Response("<html>"), /answered "<html>": expected/],
    [() => [["p1"]], /answered 1 slates for \d+ shoppers/],
    [({ shoppers }) => shoppers.map(() => ["nothing"]), /named "nothing", which is no product's id/],
  ];
  let answer = usual;
  let [whole, stopped, port] = [];
  {
    await using server = recommenderServer((request) => request.round === 3 ? answer(request) : usual(request));
    const scenario = { ...SMALL, shop: { recommender: server.url, recommenderTimeoutSeconds: 1 } };
    [whole, port] = [await box.run(scenario), server.port];
    for (const [fault, reason] of faults) {
      answer = fault;
      stopped = await (stopped ? resumeRun(stopped.folder, { pool: box.pool }) : box.run(scenario));
      assert.deepEqual([stopped.status, stopped.round], ["stopped", 2]);
      assert.match(stopped.reason, reason);
    }
  }
  assert.match((await resumeRun(stopped.folder, { pool: box.pool })).reason, /cannot be reached/);
  await using _again = recommenderServer(usual, port);
  assert.equal((await resumeRun(stopped.folder, { pool: box.pool })).digest, whole.digest);
});

Deno.test("an async module gives what its plain twin does, and one that throws gets a line", async () => {
  using box = sandbox();
  const runWith = (name, code) =>
    box.run({ ...SMALL, shop: { recommender: box.write(`${name}.ts`, `export default ${code}`) } });
  const list = "Array.from({ length: 30 }, (_, at) => (id + at) % 200)";
  const { digest } = await runWith("plain", `() => ({ id }) => ${list}`);
  assert.equal((await runWith("async", `async () => async ({ id }) => ${list}`)).digest, digest);
  assert.equal(
    (await runWith("endless", "() => async function* ({ id }) { while (true) yield id++ % 200 }")).digest,
    digest,
  );
  const hanging = box.write("hanging.ts", "export default () => async () => await new Promise(() => {})");
  const { reason } = await box.run({ ...SMALL, shop: { recommender: hanging, recommenderTimeoutSeconds: 0.2 } });
  assert.match(reason, /gave no answer in 0.2 s/);
  const throwing = [
    "() => { null.a }",
    "() => () => null.a",
    "() => async () => null.a",
    "() => function* () { null.a }",
  ];
  for (const [at, code] of throwing.entries()) {
    await assert.rejects(runWith(`bad${at}`, code), {
      name: "InputError",
      message: /failed: Cannot read .* at file:.*bad\d\.ts:1/,
    });
  }
});

Deno.test("what fills a short list up is drawn place by place, and is not credited to the recommender", async () => {
  using box = sandbox();
  const recommender = box.write("short.ts", "export default () => () => [0, 1, 2]");
  const { folder } = await box.run({ ...SMALL, shop: { recommender, impressions: true } });
  assert.equal((await query(folder, "FROM recommendations"))[0].coverage, 3 / 240);
  const [{ spread }] = await query(
    folder,
    `SELECT avg(n) AS spread FROM (SELECT count(DISTINCT category) AS n FROM impressions JOIN products USING (product_id)
     WHERE channel = 'filler' GROUP BY round, agent_id, page)`,
  );
  assert.ok(spread > 2.3, String(spread));
});

Deno.test("over HTTP only the operator may name an address", () => {
  using box = sandbox();
  const [own, other] = ["http://127.0.0.1:1/own", "http://127.0.0.1:1/other"];
  const policy = new Policy({ settings: { shop: { recommender: own } } }, box.path(""));
  assert.equal(policy.admit({}, {}).shop.recommender, own);
  for (const request of [{ "shop.recommender": other }, { interventions: [{ recommender: other }] }]) {
    assert.throws(() => policy.admit(request, {}), /cannot name a recommender's address/);
  }
});

Deno.test("without a recommender shoppers buy less and return less, unless satisfaction is assumed away", async () => {
  using box = sandbox();
  const conduct = async (satisfaction) => {
    const { effects } = await experiment({
      base: { products: BUILT_IN_PRODUCTS, agents: 2000, "shop.impressions": true, assumptions: { satisfaction } },
      arms: { none: { "shop.recommender": "none" } },
      metrics: { visits: "SELECT visits FROM funnel", coverage: "SELECT 7" },
      seeds: 2,
      sensitivity: false,
    }, { out: box.path(), workers: 1 });
    return Object.fromEntries(effects.map((effect) => [effect.metric, effect]));
  };
  const [usual, unmoved] = [await conduct(0.1), await conduct(0)];
  assert.ok(usual.purchases.lift.percent < -2 && usual.purchases.lift.percent > -25);
  assert.ok(usual.visits.difference < 0 && usual.return_visits.difference < 0);
  assert.ok(Math.abs(unmoved.visits.difference) < -usual.visits.difference / 4);
  assert.equal(usual.coverage.control, 7);
});
