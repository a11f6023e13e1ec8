import assert from "node:assert/strict";
import Papa from "papaparse";
import { EXAMPLE_SHOP } from "../support/http.ts";
import { command } from "../support/runs.ts";

const { products, orders } = EXAMPLE_SHOP;
const whole = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 0 });

/** A merchant's way from two files to a price answer, with each figure beside the command line's. */
export async function shopSteps(
  { page, card, link, button, field, tile, open, path, status, pick, shoot, download, server, local, step },
) {
  async function inTerminal(...args) {
    const { stdout, stderr } = await command([...args, "--products", products, "--orders", orders, "--json"]);
    return JSON.parse(stdout || stderr);
  }

  await step("a file that cannot be read leaves the form as it is, and a column can be chosen", async () => {
    await open("/shops");
    await field(/^Name$/).fill("Odd");
    const odd = local.write("odd.csv", "a,b,c\nann,mug,2\nbob,mug,1\nbob,cup,4\n");
    await field(/^Orders/).setInputFiles(odd);
    await button("Read the files").click();
    assert.doesNotMatch(await page.getByRole("alert").textContent(), /\.server/);
    assert.equal((await server.get("/shops")).length, 1);
    await field("Who bought").selectOption("a");
    await field("The id, SKU or title of what was bought").selectOption("b");
    await shoot("shop_unread");
    await button("Read the files").click();
    await page.getByRole("heading", { name: "Odd", exact: true }).waitFor();
    assert.equal(await tile("Units").textContent(), "3");
    await page.getByText("Columns, dates and numbers").click();
    await field("The units bought").selectOption("c");
    await button("Read again").click();
    await tile("Units").getByText("7").waitFor();
    await link("Shops").click();
    page.once("dialog", (dialog) => dialog.accept());
    await button("Delete").click();
    await link("Odd").waitFor({ state: "detached" });
  });

  await step("a shop's exports are read as `inspect` reads them", async () => {
    await field(/^Name$/).fill("Emberlark");
    await field(/^Products/).setInputFiles(products);
    await field(/^Orders/).setInputFiles(orders);
    await shoot("shops");
    await button("Read the files").click();
    const read = await inTerminal("inspect");
    assert.equal(
      await tile("Revenue").textContent(),
      `${read.revenue.toLocaleString("en-US", { minimumFractionDigits: 2 })} USD`,
    );
    assert.equal(await tile("Orders").textContent(), whole(read.orders));
    await shoot("shop");
  });

  await step("its backtest is that of `validate`", async () => {
    await button("Run the backtest").click();
    await status("done");
    const { backtest, prediction } = await inTerminal("validate", "--out", local.path());
    const { result } = await server.get(path());
    assert.deepEqual([result.backtest, result.prediction], [backtest, prediction]);
    const words = await card("How far to trust it").textContent();
    assert.ok(words.includes(`the forecast was ${whole(backtest.methods[0].totals.revenue)} USD`), words);
    assert.match(await download(button("Download CSV", card("Backtest"))), /^,real,/);
    await shoot("validation");
  });

  const figures = (rows) => rows.map(({ metric, difference, low, high }) => [metric, difference, low, high]);
  async function hasAnswerOf(...flags) {
    await button("Get the answer").click();
    await status("done");
    await page.getByText("Shop: Emberlark").waitFor();
    const small = ["--agents", 500, "--seeds", 2, "--weeks", 2, "--out", local.path()];
    const { effects, headlines } = await inTerminal("price", "--product", "house-blend-coffee", ...small, ...flags);
    const shown =
      Papa.parse((await download(button("effects.csv"))).trim(), { header: true, dynamicTyping: true }).data;
    assert.deepEqual(figures(shown), figures(effects));
    assert.match(headlines[0].lines[0], /USD.*profit|profit.*USD/);
    await page.getByText(headlines[0].lines[0]).waitFor();
  }
  const alternative = (number) => page.getByRole("group", { name: `Alternative ${number}` });

  await step("a price question, asked without YAML, has the answer of `price`", async () => {
    await link("Ask a question").click();
    await field("Percent off").fill("30");
    await pick(alternative(1), "house", "House Blend Coffee");
    await button("Add an alternative").click();
    await field("Action", alternative(2)).selectOption("Raise the price");
    await page.getByText("Precision").click();
    await field("Agents").fill("500");
    await field("Seeds").fill("2");
    await field(/^Weeks$/).fill("2");
    await shoot("ask");
    await hasAnswerOf("--change=-30%", "--change=+10%");
    await page.getByRole("heading", { name: /^Cut the price of House Blend Coffee by 30%, from 2025-12-31 to/ })
      .waitFor();
    await shoot("answer");
  });

  await step("a copy fills the form in again, and the best price is that of `price`", async () => {
    await link("Experiments").click();
    await link("Copy").click();
    await button("Remove this alternative", alternative(2)).click();
    assert.equal(await field("Percent off").inputValue(), "30");
    await field("Action").selectOption("Find the best price");
    await hasAnswerOf();
    await page.getByRole("img", { name: "The change in profit against the price" }).waitFor();
    await shoot("best_price");
  });

  await step("an offer for a segment from a date is compared with the launch of a new product", async () => {
    await link("Experiments").click();
    await link("Copy").first().click();
    await button("Remove House Blend Coffee").waitFor();
    await field("Action").selectOption("Offer a discount");
    await field(/^For/).selectOption("lapsed");
    await field("First day").fill("2026-01-07");
    await alternative(1).getByRole("searchbox").click();
    await button("The whole shop").click();
    await button("Add an alternative").click();
    await field("Action", alternative(2)).selectOption("Launch a new product");
    await field("Title").fill("Winter Blend Coffee");
    await field("Cost of a unit").fill("4");
    await pick(alternative(2), "coffee", "Coffee category");
    await shoot("ask_offer");
    await button("Get the answer").click();
    await status("done");
    await card("The answer").getByText("Take 10% off everything for lapsed customers, from 2026-01-07 to 2026-01-13")
      .waitFor();
    const { result } = await server.get(path());
    const launched = result.effects.find(({ arm, metric }) =>
      /^Launch Winter/.test(arm) && metric === "target_purchases"
    );
    assert.ok(launched.control === 0 && launched.difference > 0);
  });

  await step("its forecast is that of `forecast`", async () => {
    await link("Forecasts").click();
    await button("Forecast").click();
    await status("done");
    const { totals, rows } = await inTerminal("forecast");
    assert.equal(await tile("Revenue").textContent(), `${whole(totals.revenue)} USD`);
    const shown =
      Papa.parse((await download(button("forecast.csv"))).trim(), { header: true, dynamicTyping: true }).data;
    assert.deepEqual(shown.map(({ title: _, ...row }) => row), rows);
    await shoot("forecast");
  });
}
