import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { EXAMPLE_SHOP, testServer } from "../support/http.ts";
import { startModelServer } from "../support/model_server.ts";

const PLURALS = ["runs", "experiments", "forecasts", "validations", "studies"];

Deno.test("only folders that lmagent made are listed and deleted", async () => {
  await using server = testServer();
  Deno.mkdirSync(server.path("runs", "mine"));
  for (const name of ["manifest", "experiment", "plan", "forecast", "validation", "study_settings"]) {
    Deno.writeTextFileSync(server.path("runs", "mine", `${name}.json`), '{"format": 1, "arms": {}, "study": "a"}');
  }
  for (const plural of PLURALS) {
    assert.deepEqual(await server.get(`/${plural}`), []);
    assert.match(await server.refusal("DELETE", `/${plural}/mine`), /^404 /);
  }
  for (const [kind, plural] of [["run", "runs"], ["experiment", "experiments"], ["study", "studies"]]) {
    const stored = new URL(`../workers/store/format_1_folders/${kind}`, import.meta.url);
    cpSync(stored, server.path("runs", kind), { recursive: true });
    assert.deepEqual((await server.get(`/${plural}`)).map(({ id }) => id), [kind]);
  }
  await server.call("DELETE", "/experiments/experiment");
  Deno.copyFileSync(server.path("runs", "mine", "manifest.json"), server.path("runs", "run", "manifest.json"));
  assert.match(await server.refusal("DELETE", "/runs/run"), /^409 /);
  assert.deepEqual(["mine", "run", "experiment"].map((id) => existsSync(server.path("runs", id))), [true, true, false]);
});

Deno.test("an experiment's estimate counts each arm by its own turns", async () => {
  await using model = await startModelServer({ cheapTokens: true });
  await using server = testServer({ settings: { model: { baseUrl: model.baseUrl } } });
  const base = { agents: 5, rounds: 1, mind: { kind: "llm", images: false } };
  const big = { agents: 100, rounds: 10 };
  const alone = await server.post("/estimates", { ...base, ...big });
  const arms = { big, free: { agents: 1000, mind: "local" } };
  const { runs, tokens, pilot } = await server.post("/experiments/estimates", { seeds: 2, base, arms });
  assert.deepEqual([runs, pilot.agents], [4, alone.pilot.agents]);
  assert.ok(Math.abs(tokens.high / alone.tokens.high - 2 * 1005 / 1000) < 0.001);
});

Deno.test("what chooses its own size stays under the server's limit", async () => {
  await using server = testServer({ maxAgents: 60, settings: EXAMPLE_SHOP });
  const resultOf = async (path, body) =>
    (await server.until(`${path}/${(await server.post(path, body)).id}`, "done")).result;
  assert.equal((await resultOf("/forecasts", { weeks: 1 })).agents, 60);
  const { backtest, society } = await resultOf("/validations", { rounds: 2 });
  assert.deepEqual([backtest.agents, society.agents], [60, 60]);
  const worlds = await resultOf("/studies", { study: "worlds", purchases: 100, seeds: 2, base: { rounds: 2 } });
  assert.equal(worlds.experiments[0].agents, 60);

  // Today's folders are known for lmagent's without the server's record of them.
  for (const plural of ["forecasts", "validations", "studies"]) {
    cpSync((await server.get(`/${plural}`))[0].folder, server.path("runs", plural), { recursive: true });
    assert.equal((await server.get(`/${plural}/${plural}`)).status, "done");
  }
});

Deno.test("the query of a stored run's address does not leave the server", async () => {
  await using server = testServer();
  const { folder } = await server.until(await server.start({ agents: 20, rounds: 1 }), "done");
  cpSync(folder, server.path("runs", "other"), { recursive: true });
  const file = server.path("runs", "other", "scenario.json");
  const scenario = JSON.parse(Deno.readTextFileSync(file));
  scenario.shop.recommender = `${server.url}/rank?for=secret`;
  Deno.writeTextFileSync(file, JSON.stringify(scenario));
  const told = [
    (await server.get("/runs/other/dashboard")).scenario.shop.recommender,
    (await server.get("/runs/other/request")).settings.shop.recommender,
    /"(.*)"/.exec(await server.refusal("POST", "/runs/other/resume", { rounds: 2 }))[1],
  ];
  assert.deepEqual(told, Array(3).fill(`${server.url}/rank`));
});

Deno.test("the page's YAML keeps an id's leading zeros, and a slip in it is told", async () => {
  await using server = testServer();
  assert.deepEqual(await server.post("/yaml", { text: "products: [007, 7]" }), { value: { products: ["007", 7] } });
  assert.match(await server.refusal("POST", "/yaml", { text: "a: [" }), /^400 Cannot read the YAML: .*line 1/);
});

Deno.test("an upload with few lines matched offers corrections, and is read at a lower rate", async () => {
  await using server = testServer();
  const files = {
    products: ["p.csv", "id,title,price\na,Mug,5\nb,Cup,4\n"],
    orders: ["o.csv", "customer_id,product_id\nc1,a\nc2,b\nc3,x\nc4,y\n"],
  };
  const { error, columns } = await server.upload(files);
  assert.match(error, /minMatchRate/);
  assert.ok(columns.length > 0);
  assert.equal((await server.upload(files, { import: '{"minMatchRate": 0.4}' })).import.minMatchRate, 0.4);
});
