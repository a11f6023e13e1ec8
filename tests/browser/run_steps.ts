import assert from "node:assert/strict";
import { AWKWARD_PRODUCTS, AWKWARD_TITLES } from "../support/http.ts";

const TEAPOT = "Stoneware Teapot, 1 L";

export async function runSteps(
  { page, card, link, button, field, tile, open, path, status, pick, shoot, download, server, step },
) {
  let run;

  await step("a mistyped category is told in the form, which keeps what was typed", async () => {
    await open("/runs");
    await field("Shop").selectOption("The built-in shop");
    await field("Name").fill("Spring sale");
    await field(/^Agents$/).fill("2000");
    await page.getByText("More settings").click();
    await field("More settings").fill("interventions: [{ withdraw: { categories: [Grocry] } }]");
    await button("Start run").click();
    await page.getByRole("alert").getByText('the nearest is "Grocery"').waitFor();
    assert.deepEqual(await server.get("/runs"), []);
    await field("More settings").fill("network.k: 2.5");
    await button("Start run").click();
    await page.getByRole("alert").getByText("expected a whole number").waitFor();
    await shoot("start");
    await field("More settings").fill("");
    await button("Start run").dblclick();
    await page.getByRole("heading", { name: "Spring sale" }).waitFor();
    run = path();
    assert.equal((await server.get("/runs")).length, 1);
  });

  await step("a buyer of a run that plays has its purchases, memories and interviews", async () => {
    await server.call("PATCH", run, { paceSeconds: 60 });
    await server.until(run, ({ round }) => round >= 1);
    const { rows: [buyer] } = await server.post(`${run}/query`, {
      sql: "FROM purchases JOIN products USING (product_id) WHERE quantity = 1 ORDER BY round DESC, agent_id LIMIT 1",
    });
    await open(`${run}/agents/${buyer.agent_id}`);
    await card("Memories").getByText(buyer.title).first().waitFor();
    await card("What they did, and why").getByText(`${buyer.title} for ${buyer.amount.toFixed(2)}`).first().waitFor();
    await button("Ask").click();
    assert.ok((await page.locator(".answer").textContent()).includes(buyer.title));
    await shoot("agent");
    await link("Live").click();
    await page.goBack();
    await page.getByText("No language model wrote this").waitFor();
    assert.equal((await server.get(run)).status, "running");
  });

  await step("a double click on Pause pauses", async () => {
    await link("Live").click();
    await button("Pause").click();
    await button("Resume").waitFor();
    // The second click of a slow double click.
    await button("Resume").dispatchEvent("click", { detail: 2 });
    await status("paused");
    await field("Pace").selectOption("Full speed");
    assert.equal((await server.until(run, ({ paceSeconds }) => paceSeconds === 0)).status, "paused");
  });

  await step("Enter in a search applies nothing, and a double click applies once", async () => {
    const form = card("Intervene");
    await pick(form, "teapot", TEAPOT);
    await field("Percent off").fill("30");
    await form.getByRole("searchbox").fill("groc");
    await page.keyboard.press("Enter");
    await button("Grocery category", form).waitFor();
    assert.equal((await server.get(run)).interventions, 0);
    await shoot("paused");
    await page.keyboard.press("Escape");
    await button("Apply").dblclick({ delay: 150 });
    await form.getByText(`Cut the price of ${TEAPOT} by 30%`).waitFor();
    assert.equal((await server.get(run)).interventions, 1);
  });

  await step("an intervention can be removed before it begins, and ended after", async () => {
    const form = card("Intervene");
    await field("Action").selectOption("Take off sale");
    await pick(form, "groc", "Grocery category");
    await button("Apply").click();
    await button("Remove", form.getByRole("listitem").filter({ hasText: "Withdraw Grocery" })).click();
    await form.getByText("Withdraw Grocery").waitFor({ state: "detached" });
    const { round } = await server.get(run);
    await button("Step").click();
    await server.until(run, (state) => state.status === "paused" && state.round > round);
    await button("End").click();
    await form.getByText(/by 30%, from \S+ to \S+/).waitFor();
    const { scenario } = await server.get(`${run}/dashboard`);
    assert.deepEqual(scenario.interventions.map(({ round, until }) => [round, until]), [[round + 1, round + 1]]);
  });

  await step('"done" never stands above unfinished totals, and a failed request is made again', async () => {
    let isAway = true;
    await page.route("**/dashboard", (route) => isAway ? route.abort() : route.continue());
    await button("Resume").click();
    await status("done");
    await page.getByText("Adding up the last rounds").waitFor();
    assert.equal(await tile("Purchases").count(), 0);
    isAway = false;
    assert.equal(await tile("Purchases").textContent(), (await server.get(run)).purchases.toLocaleString("en-US"));
    await page.unrouteAll({ behavior: "wait" });
    await card("Feed").getByText("round 30").first().waitFor();
    await shoot("live");
    await link("Analysis").click();
    await page.getByRole("img", { name: "Category PMI" }).waitFor();
    await shoot("analysis");
    assert.match(await download(button("Download")), /^round,agent_id,product_id/);
  });

  await step("a title of HTML stays text in every view", async () => {
    const [html] = AWKWARD_TITLES;
    const shop = await server.upload({ products: ["products.csv", AWKWARD_PRODUCTS] }, { name: html });
    const awkward = await server.start(
      { agents: 100, rounds: 4 },
      `?${new URLSearchParams({ name: html, shop: shop.id })}`,
    );
    await server.until(awkward, "done");
    const staysText = async (scope, text = html) => {
      await scope.getByText(text).first().waitFor({ state: "attached" });
      assert.equal(await page.locator("body script, img[src=x]").count(), 0);
      assert.notEqual(await page.title(), "run");
    };
    await link("Shops").click();
    await staysText(card("All shops"));
    await link("Runs").click();
    await staysText(card("All runs"));
    await link(html).click();
    await staysText(card("Best sellers"));
    await link("Analysis").click();
    await staysText(card("Bought together"), "<img src=x");
    const { rows: [{ agent_id }] } = await server.post(`${awkward}/query`, {
      sql: "FROM purchases WHERE product_id LIKE 'p0%'",
    });
    await open(`${awkward}/agents/${agent_id}`);
    await staysText(card("What they did, and why"));
    await link("Notebook").click();
    await button("table", card("Best sellers")).click();
    await staysText(card("Best sellers").getByRole("table"));
    assert.match(await download(button("Download CSV", card("Best sellers"))), /^"'=1\+2 Kettle"/m);
  });

  await step("runs are renamed, searched, sorted, copied and deleted, and a long name hides nothing", async () => {
    const list = card("All runs");
    const entry = (text) => list.getByRole("listitem").filter({ hasText: text });
    const long = "A".repeat(200);
    await link("Runs").click();
    page.once("dialog", (dialog) => dialog.accept(long));
    await button("Rename", entry("Spring sale")).click();
    assert.match(await entry(long).textContent(), /done.*Cut the price of Stoneware.*The built-in shop.*no model cost/);
    assert.ok(await list.evaluate((card) => card.scrollWidth <= card.clientWidth));
    await shoot("runs");
    await field("Order").selectOption("Oldest first");
    assert.ok((await list.getByRole("listitem").first().textContent()).startsWith(long));
    await field("Search runs").fill("teapot");
    assert.equal(await list.getByRole("listitem").count(), 1);
    await link("Copy").click();
    await page.waitForFunction(() => document.querySelector("[name=agents]")?.value === "2000");
    assert.match(await field("More settings").inputValue(), /factor: 0.7/);
    page.once("dialog", (dialog) => dialog.accept());
    await button("Delete", entry(long)).click();
    await entry(long).waitFor({ state: "detached" });
    assert.match(await server.refusal("GET", run), /^404 /);
  });
}
