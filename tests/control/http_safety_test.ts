import assert from "node:assert/strict";
import Papa from "papaparse";
import { toCsv } from "../../analysis/tables/csv.ts";
import { openRun } from "../../analysis/tables/open_run.ts";
import { csvPieces } from "../../analysis/tables/table_csv.ts";
import { serve } from "../../control/http/serve.ts";
import { AWKWARD_PRODUCTS, AWKWARD_TITLES, testServer } from "../support/http.ts";
import { startModelServer } from "../support/model_server.ts";
import { sandbox } from "../support/runs.ts";

const TINY = { agents: 20, rounds: 2 };

Deno.test("without the token, or from another site, no route reads or changes anything", async () => {
  await using server = testServer();
  assert.match(server.url, /^http:\/\/127\.0\.0\.1:/);
  const run = await server.start(TINY, "?paused=true");
  const before = await server.until(run, "paused");
  const { paths } = await server.get("/openapi.json");
  assert.ok(paths["/api/runs"].post.requestBody.content["application/json"].schema.properties.network);
  const routes = Object.entries({ ...paths, "/api/openapi.json": { get: {} } }).flatMap(([path, methods]) =>
    Object.keys(methods).map((
      method,
    ) => [method.toUpperCase(), path.slice(4).replace("{id}", before.id).replace(/\{\w+\}/, "0")])
  );
  assert.ok(routes.length > 20);
  const otherPort = `http://127.0.0.1:${Number(new URL(server.url).port) - 1}`;
  for (const [method, path] of routes) {
    const refusal = (headers) => server.refusal(method, path, method === "GET" ? undefined : {}, headers);
    for (const Authorization of ["", "Bearer ", "Bearer wrong"]) {
      assert.match(await refusal({ Authorization }), /^401 /);
    }
    for (const Origin of ["https://other.example", "null", otherPort]) assert.match(await refusal({ Origin }), /^403 /);
  }
  assert.deepEqual(await server.get("/runs"), [{ ...before, changes: [] }]);
  assert.deepEqual(await server.get("/experiments"), []);
});

Deno.test("a request cannot name a model, a module or an outside file, nor pass a limit", async () => {
  await using server = testServer({ maxAgents: 50_000, settings: { budget: { tokens: 1000 } } });
  const outside = server.path("outside.csv");
  Deno.writeTextFileSync(outside, "id,title\n1,Secret\n");
  Deno.writeTextFileSync(server.path("data", "inside.csv"), "customer_id,product_id\nc1,1\n");
  Deno.symlinkSync(outside, server.path("data", "link.csv"));
  Deno.writeTextFileSync(server.path("data", "own.ts"), "export default () => {};");
  const refused = [
    [{ model: { baseUrl: server.url } }, /model\.baseUrl/],
    [{ "model.baseUrl": server.url }, /model\.baseUrl/],
    [{ model: { prices: { input: 0, output: 0 } } }, /model\.prices/],
    [{ mind: { kind: "llm", cohorts: [{ name: "dear", share: 1, model: { name: "dearest" } }] } }, /own model/],
    [{ mind: "llm" }, /needs a model/],
    [{ mind: { module: "own.ts" } }, /module/],
    [{ shop: { recommender: "own.ts" } }, /module/],
    [{ interventions: [{ round: 1, recommender: "./own.ts" }] }, /module/],
    [{ products: outside }, /no file/],
    [{ orders: "../outside.csv" }, /no file/],
    [{ orders: ["inside.csv", outside] }, /no file ".*outside/],
    [{ orders: ["inside.csv", "link.csv"] }, /no file "link/],
    [{ prices: outside }, /no file/],
    [{ prices: "../outside.csv" }, /no file/],
    [{ prices: "link.csv" }, /no file/],
    [{ personas: "link.csv" }, /no file/],
    [{ network: { file: outside } }, /no file/],
    [{ budget: { tokens: 1001 } }, /raise budget/],
    [{ agents: 50_001 }, /limit is 50,000/],
    [{ agents: 50_000, rounds: 10_000 }, /turns/],
    [{ agents: 50_000, weeks: 520 }, /turns/],
    [{ agents: 50_000, weeks: 10, daysPerRound: 0.01 }, /turns/],
  ];
  for (const [settings, why] of refused) {
    const requests = [
      ["/runs", settings],
      ["/estimates", settings],
      ["/validations", settings],
      ["/forecasts", settings],
      ["/studies", { study: "bias", base: settings }],
      ["/experiments", { base: settings, arms: { same: {} } }],
      ["/experiments", { arms: { own: settings } }],
      ["/experiments", { grid: { axis: { level: settings } } }],
    ];
    for (const [path, body] of requests) {
      const refusal = await server.refusal("POST", path, body);
      assert.match(refusal, /^403 /);
      assert.match(refusal, why);
    }
  }
  assert.match(await server.refusal("POST", "/runs", { products: "x".repeat(1_000_000) }), /^413 /);
  assert.match(await server.refusal("POST", "/runs", []), /^400 /);
  assert.deepEqual([await server.get("/runs"), await server.get("/experiments")], [[], []]);

  const run = await server.start(TINY, "?paused=true");
  const { folder } = await server.until(run, "paused");
  assert.match(await server.refusal("POST", `${run}/interventions`, { recommender: "own.ts" }), /^403 /);
  for (const sql of [`FROM '${outside}'`, `COPY (SELECT 1) TO '${folder}/events/x.csv'`, "SELECT 1; SELECT 2"]) {
    assert.match(await server.refusal("POST", `${run}/query`, { sql }), /^400 /);
  }
  using local = sandbox();
  await local.run(TINY, { out: server.path("elsewhere") });
  assert.match(await server.refusal("GET", "/runs/..%2Felsewhere"), /^404 /);
});

Deno.test("all runs, experiments and interviews draw on the operator's one budget", async () => {
  await using model = await startModelServer({ cheapTokens: true });
  const settings = { model: { baseUrl: model.baseUrl, concurrency: 1 }, budget: { tokens: 3000 } };
  await using server = testServer({ settings });
  const scenario = { ...TINY, mind: { kind: "llm", images: false } };
  const first = await server.start(scenario);
  assert.match((await server.until(first, "stopped")).reason, /budget/);
  const { answers, tokens } = model.stats;
  assert.equal((await server.get("/settings")).spent.tokens, tokens);

  assert.match((await server.until(await server.start({ ...scenario, seed: 2 }), "stopped")).reason, /budget/);
  const { id } = await server.post("/experiments", { base: scenario, seeds: 2, arms: { same: {} } });
  assert.match((await server.until(`/experiments/${id}`, "stopped")).reason, /budget/);
  assert.match(await server.refusal("POST", `${first}/agents/0/interview`, { question: "Why?" }), /^409 .*budget/);
  assert.match(await server.refusal("POST", "/estimates", scenario), /^409 .*budget/);
  assert.match(await server.refusal("POST", `${first}/resume`, { budget: { tokens: 3001 } }), /^403 .*raise budget/);
  assert.match(await server.refusal("POST", `${first}/resume`, { budget: { usd: 1 } }), /^400 .*prices/);
  assert.match(await server.refusal("POST", "/experiments/estimates", { arms: { own: scenario } }), /^409 .*budget/);
  assert.match(await server.refusal("POST", "/studies", { study: "bias", base: scenario }), /^403 .*local mind/);
  assert.match(await server.refusal("POST", "/studies", { study: "believability", judge: "dear" }), /^403 .*judge/);
  assert.match(await server.refusal("POST", "/experiments?paid=false", { arms: { own: scenario } }), /^402 /);
  assert.equal(model.stats.answers, answers);
});

Deno.test("a picture outside the operator's folders reaches neither the page nor the model", async () => {
  await using model = await startModelServer({ cheapTokens: true });
  const files = {
    "paths.csv": "id,title,image\n1,Red mug,../outside.png\n2,Blue mug,inside.png\n",
    "urls.csv": `id,title,image\n1,Red mug,${model.baseUrl}/mug.png\n2,Blue mug,\n`,
  };
  await using server = testServer({ settings: { model: { baseUrl: model.baseUrl } } }, files);
  const picture = new URL("../../world/import/built_in/pictures/fluent_teapot.png", import.meta.url);
  for (const copy of ["outside.png", "data/inside.png"]) Deno.copyFileSync(picture, server.path(copy));
  for (const products of Object.keys(files)) {
    const run = await server.start({ ...TINY, products, mind: "llm" });
    assert.match((await server.until(run, "failed")).reason, /picture of product "1"/);
  }
  assert.equal(model.stats.requests, 0);
  const run = await server.start({ agents: 200, rounds: 3, products: "paths.csv" });
  await server.until(run, "done");
  const { pictures, bestSellers } = await server.get(`${run}/dashboard`);
  assert.deepEqual([bestSellers.length, Object.keys(pictures)], [2, ["2"]]);
});

Deno.test("a server does not start on a shop that is not there", () => {
  using box = sandbox();
  for (const file of ["products", "prices"]) {
    const options = { port: 0, runs: box.path(), settings: { [file]: box.path("none.csv") } };
    assert.throws(() => serve(options), { name: "InputError", message: /none\.csv": there is no such file/ });
  }
});

Deno.test("titles of HTML, SQL or a formula stay text in queries and in exported CSV", async () => {
  await using server = testServer({}, { "products.csv": AWKWARD_PRODUCTS });
  const run = await server.start({ agents: 100, rounds: 3, products: "products.csv", "shop.impressions": true });
  await server.until(run, "done");
  const { rows } = await server.post(`${run}/query`, { sql: "SELECT product_id, title FROM products ORDER BY 1" });
  assert.deepEqual(rows.map(({ title }) => title), AWKWARD_TITLES);
  for (const { product_id: product, title } of rows) {
    const { products } = await server.get(`${run}/products?${new URLSearchParams({ search: title })}`);
    assert.deepEqual(products.map((found) => found.title), [title]);
    assert.equal((await server.get(`${run}/spread?${new URLSearchParams({ product })}`)).product.title, title);
  }
  const { data } = Papa.parse((await (await server.send("GET", `${run}/tables/products`)).text()).trim(), {
    header: true,
  });
  assert.deepEqual(data.map(({ title }) => title), AWKWARD_TITLES.with(2, `'${AWKWARD_TITLES[2]}`));

  // In pieces of one round, every table has the cells that `query --csv` gives.
  const { folder, tables: names } = await server.get(run);
  using tables = await openRun(folder);
  const cellsOf = (csv) => Papa.parse(csv.trim(), { delimiter: "," }).data;
  for (const name of names) {
    let csv = "";
    for (const write of await csvPieces(tables, name, 1)) {
      await write(server.path("piece"));
      csv += Deno.readTextFileSync(server.path("piece"));
    }
    const { columns, rows } = await tables.table(`FROM ${name}`);
    assert.deepEqual(cellsOf(csv).sort(), cellsOf(toCsv(columns, rows)).sort(), name);
  }
});
