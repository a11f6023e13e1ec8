import assert from "node:assert/strict";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { experiment } from "../../analysis/experiment/experiment.ts";
import { query } from "../../control/api/simulate.ts";
import { study } from "../../analysis/studies/study.ts";
import { validate } from "../../analysis/validation/validate.ts";
import { report } from "../../control/report/report.tsx";
import { AWKWARD_PRODUCTS, AWKWARD_TITLES, EXAMPLE_SHOP } from "../support/http.ts";
import { recommenderServer } from "../support/recommender_server.ts";
import { command, sandbox } from "../support/runs.ts";

/** Reads a report, which must hold no script and refer to nothing outside itself. */
function read({ file }) {
  const html = Deno.readTextFileSync(file);
  const { document } = parseHTML(html);
  assert.equal(document.querySelectorAll("script, link, [href], [onerror], [src]:not([src^='data:'])").length, 0);
  assert.doesNotMatch(html, /<script|<img src=x/);
  assert.doesNotMatch(document.body.textContent, /NaN|undefined/);
  return { html, document, card: (name) => document.querySelector(`section[aria-label="${name}"]`) };
}

Deno.test("a run's report holds its charts, pictures, scenario, seed, minds and cost", async () => {
  using local = sandbox();
  const { folder } = await local.run({ agents: 300, rounds: 4, seed: 4711 });
  const { stdout, stderr } = await command(["report", folder, "--json"]);
  assert.deepEqual(JSON.parse(stdout || stderr), { file: join(folder, "report.html") });
  const { card, document } = read(JSON.parse(stdout));
  const [{ title, purchases, units }] = await query(folder, "FROM best_sellers LIMIT 1");
  assert.ok(card("Best sellers").querySelector("li").textContent.includes(title));
  assert.ok(card("Best sellers").querySelector("li").textContent.includes(`${purchases} purchases${units} units`));
  assert.equal(card("Best sellers").querySelectorAll("img").length, 10);
  assert.equal(document.querySelectorAll("figure").length, 6);
  assert.match(card("Scenario").textContent, /Seed4711/);
  assert.match(card("Scenario").textContent, /Period2026-12-28 to 2027-01-24.*multiply by .*invented/);
  assert.match(card("Who decided").textContent, /not a language model.*100\.0%/);
  assert.match(card("Cost").textContent, /No language model was called/);
});

Deno.test("a report gives a recommender's address without its query", async () => {
  using box = sandbox();
  await using server = recommenderServer(({ shoppers }) => shoppers.map(() => []));
  const recommender = `${server.url}?for=SECRET`;
  const { folder } = await box.run({ agents: 50, rounds: 1, shop: { recommender }, interventions: [{ recommender }] });
  const html = Deno.readTextFileSync((await report(folder)).file);
  assert.ok(html.includes(`<dd>${server.url}</dd>`) && !html.includes("SECRET"));
});

Deno.test("in a report users' titles stay text, and their folders are not named", async () => {
  using local = sandbox();
  const { folder } = await local.run({ agents: 100, rounds: 4, products: local.write("shop.csv", AWKWARD_PRODUCTS) });
  const { card, html } = read(await report(folder, { out: local.path("shared.html") }));
  for (const title of AWKWARD_TITLES) assert.ok(card("Best sellers").textContent.includes(title));
  assert.ok(html.includes("shop.csv") && !html.includes(local.path("")));
});

Deno.test("a lone agent that buys nothing has a report too, and a folder of nothing has none", async () => {
  using local = sandbox();
  const { folder } = await local.run({ agents: 1, rounds: 1, shop: { stock: 0 } });
  assert.match(read(await report(folder)).card("Best sellers").textContent, /Nothing has been bought/);
  await assert.rejects(report(local.path("")), { name: "InputError", message: /is not a run/ });
});

Deno.test("an experiment's report lists every effect with its interval", async () => {
  using local = sandbox();
  const [title] = AWKWARD_TITLES;
  const design = {
    title,
    base: { agents: 100, rounds: 3 },
    seeds: 3,
    arms: { [title]: { shop: { recommender: "random" } } },
  };
  const { folder, effects } = await experiment({ ...design, sensitivity: false }, { out: local.path(), workers: 1 });
  const { card, document } = read(await report(folder));
  assert.equal(document.querySelector("h1").textContent, title);
  assert.match(card("Revenue").querySelector("svg").textContent, /<\/script>/);
  assert.equal(card("Every effect").querySelectorAll("tbody tr").length, effects.length);
  assert.match(card("Every effect").querySelector("tbody tr").textContent, /\(.+ to .+\)/);
});

Deno.test("a study's report holds its findings, its tables, its arms and its shop", async () => {
  using local = sandbox();
  const settings = { study: "topology", base: { agents: 50, rounds: 2 }, seeds: 2 };
  const { folder, findings, tables } = await study(settings, { out: local.path(), workers: 1 });
  const { card, document } = read(await report(folder));
  assert.ok(card("Findings").textContent.includes(findings.join("")));
  assert.equal(document.querySelectorAll("tbody tr").length, tables.flatMap(({ rows }) => rows).length);
  assert.match(document.querySelector("header").textContent, /on \d{4}-\d\d-\d\d · Shop: The built-in shop/);
  assert.match(card("Design").textContent, /small worldRewire a tenth.*50 agents, 2 rounds, 2 seeds/);
});

Deno.test("a validation's report sets the mind's score beside the baselines'", async () => {
  using local = sandbox();
  const { folder, prediction } = await validate(EXAMPLE_SHOP, { out: local.path(), workers: 1 });
  const rows = read(await report(folder)).card("Purchase prediction, uniform decoys").querySelectorAll("tbody tr");
  assert.deepEqual(
    [...rows].map((row) => [row.firstChild.textContent, row.lastChild.textContent]),
    prediction.methods.map(({ method, uniform }) => [method, uniform.average.percent.toFixed(1)]),
  );
});
