import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { VIEWS } from "../../analysis/tables/views.ts";
import { writeJson } from "../../workers/store/files.ts";
import { AWKWARD_PRODUCTS, AWKWARD_TITLES, testServer } from "../support/http.ts";
import { spawnServer } from "../support/http_client.ts";
import { command, sandbox } from "../support/runs.ts";
import { openBrowser } from "./browser.ts";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

Deno.test("a person starts a run, pauses it, cuts a price, asks an agent, queries it and reloads", async () => {
  using local = sandbox();
  await using server = await spawnServer(["--runs", local.path("runs")]);
  await using browser = await openBrowser(server.url);
  const { page, card, link, shoot } = browser;
  const status = (name) => page.locator(`h1 .tag.${name}`).waitFor();

  await page.goto(server.url);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("That is not this server's token.").waitFor();
  await shoot("sign_in");
  await page.goto(server.link);
  await page.getByText("No runs yet").waitFor();
  assert.ok(!page.url().includes(server.token));
  await page.getByLabel("Name").fill("Spring sale");
  await page.getByLabel("Agents", { exact: true }).fill("2000");
  await shoot("start");
  await page.keyboard.press("Enter");

  await page.getByText(/^Round [3-9] of 30$/).waitFor();
  await button(page, "Pause").click();
  await status("paused");
  const run = new URL(page.url()).hash.slice(1);
  const paused = await server.get(run);
  await card("Intervene").getByRole("searchbox").fill("teapot");
  await card("Intervene").getByRole("combobox", { name: "Product or category" }).selectOption({
    label: "Stoneware Teapot, 1 L",
  });
  await card("Intervene").getByLabel("Percent off").fill("50");
  await button(page, "Apply").click();
  await card("Intervene").getByText("factor 0.5").waitFor();
  await shoot("paused");
  await page.reload();
  await card("Intervene").getByText("factor 0.5").waitFor();
  assert.equal((await server.get(run)).round, paused.round);
  await button(page, "Resume").click();
  await page.getByLabel("Pace").selectOption("Full speed");
  await status("done");
  const { folder } = await server.get(run);
  const { rows: [prices] } = await server.post(`${run}/query`, {
    sql: `SELECT max(purchases.price / products.price) AS most FROM purchases JOIN products USING (product_id)
      WHERE title = 'Stoneware Teapot, 1 L' AND round > ${paused.round}`,
  });
  assert.ok(Math.abs(prices.most - 0.5) < 0.01);
  await card("How a product spreads").getByText("Round 30").waitFor();
  await card("Feed").getByText("round 30").first().waitFor();
  await shoot("live");

  const speaker = card("Feed").getByRole("link").first();
  const name = await speaker.textContent();
  await speaker.click();
  await card(name).waitFor();
  await card("What they did, and why").getByText("Round 30").waitFor();
  await button(page, "Ask").click();
  await page.getByText("No language model wrote this").waitFor();
  await shoot("agent");

  await link("Analysis").click();
  await page.getByRole("img", { name: "Category PMI" }).waitFor();
  await shoot("analysis");
  assert.match(await browser.download(button(page, "Download")), /^round,agent_id,product_id/);

  await link("Notebook").click();
  await card("Category PMI").getByRole("img", { name: "pmi by" }).waitFor();
  assert.equal(await card("Category PMI").getByLabel("SQL").inputValue(), VIEWS.pmi);
  const pmi = await browser.download(button(card("Category PMI"), "Download CSV"));
  assert.match(pmi, /^Grocery,Video Games,-?\d/m);
  assert.equal(pmi, (await command(["query", folder, "FROM pmi", "--csv"])).stdout);
  await button(page, "Add a cell").click();
  await card("Untitled").getByText("100 rows").waitFor();
  const ask = async (sql) => {
    await card("Untitled").getByLabel("SQL").fill(sql);
    await page.keyboard.press("Control+Enter");
  };
  await ask("FROM nowhere");
  await card("Untitled").getByRole("alert").waitFor();
  await ask("SELECT count(*) AS total, sum(1) + 1 AS more, 1.25 AS share, [1, 2] AS list FROM agents");
  await card("Untitled").getByRole("row", { name: "2000 2001 1.25 1; 2" }).waitFor();
  await page.getByText("Saved", { exact: true }).waitFor();
  await page.reload();
  await card("Untitled").getByRole("row", { name: "2000 2001 1.25 1; 2" }).waitFor();
  assert.match(await browser.download(button(page, "Export SQL")), /-- Untitled\nSELECT count/);
  await shoot("notebook");

  await link("Runs").click();
  await link("Spring sale").waitFor();
  await shoot("runs");
  assert.deepEqual(browser.faults, []);
});

Deno.test("a person runs an experiment and sees its intervals", async () => {
  await using server = testServer();
  await using browser = await openBrowser(server.url);
  const { page, link, shoot } = browser;
  await page.goto(server.link);
  await link("Experiments").click();
  const editor = page.getByLabel("The experiment, as YAML");
  const example = await editor.inputValue();
  await editor.fill(example.replace("seeds", "sedes"));
  await button(page, "Start experiment").click();
  await page.getByText('did you mean "seeds"').waitFor();
  await shoot("experiments");
  await editor.fill(
    example.replace("2000, rounds: 10", "300, rounds: 4").replace("seeds: 10", "seeds: 3\nsensitivity: false"),
  );
  await button(page, "Start experiment").click();
  await page.getByRole("img", { name: "Effects on revenue" }).waitFor();
  await shoot("experiment");
  assert.match(await browser.download(button(page, "Report")), /Effects on revenue/);
  assert.deepEqual(browser.faults, []);
});

Deno.test("a title of HTML stays text in every view and in the report", async () => {
  await using server = testServer({}, { "products.csv": AWKWARD_PRODUCTS });
  const [html] = AWKWARD_TITLES;
  const run = await server.start(
    { agents: 100, rounds: 4, products: "products.csv" },
    `?name=${encodeURIComponent(html)}`,
  );
  await server.until(run, "done");
  await using browser = await openBrowser(server.url);
  const { page, card, link } = browser;
  const staysText = async (scope, text = html) => {
    await scope.getByText(text).first().waitFor({ state: "attached" });
    assert.equal(await page.locator("body script, img[src=x]").count(), 0);
    assert.notEqual(await page.title(), "run");
  };
  await page.goto(server.link);
  await staysText(card("All runs"));
  await link(html).click();
  await staysText(card("Best sellers"));
  await button(page, "Replay").waitFor();
  await browser.shoot("awkward");
  await link("Analysis").click();
  await staysText(card("Bought together"), "<img src=x");
  const { rows: [{ agent_id }] } = await server.post(`${run}/query`, {
    sql: "FROM purchases WHERE product_id LIKE 'p0%'",
  });
  await page.goto(`${server.url}/#${run}/agents/${agent_id}`);
  await staysText(card("What they did, and why"));
  await link("Notebook").click();
  await button(card("Best sellers"), "table").click();
  await staysText(card("Best sellers"));
  assert.match(await browser.download(button(card("Best sellers"), "Download CSV")), /^"'=1\+2 Kettle"/m);

  Deno.writeTextFileSync(server.path("report.html"), await browser.download(button(page, "Report")));
  const report = pathToFileURL(server.path("report.html")).href;
  await page.goto(report);
  await staysText(card("Best sellers"));
  await staysText(card("Bought together"), "<img src=x");
  assert.deepEqual(browser.faults, [report]);
});

Deno.test("the notebook says when a run is too large for the browser, and what to use instead", async () => {
  await using server = testServer();
  const run = await server.start({ agents: 20, rounds: 1 });
  const manifest = `${(await server.until(run, "done")).folder}/manifest.json`;
  writeJson(manifest, { ...JSON.parse(Deno.readTextFileSync(manifest)), events: 50_000_000 });
  await using browser = await openBrowser(server.url);
  await browser.page.goto(server.link);
  await browser.page.goto(`${server.url}/#${run}/notebook`);
  await browser.page.getByText(/too large for the browser.*query/).waitFor();
  assert.equal(await browser.page.getByText("DuckDB in your browser").count(), 0);
  await browser.shoot("too_large");
  assert.deepEqual(browser.faults, []);
});
