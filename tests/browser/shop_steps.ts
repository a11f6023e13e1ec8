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
    await field("Name").fill("Odd");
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
    await field("Name").fill("Emberlark");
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

  await step("a price question, asked without YAML, has the answer of `experiment`", async () => {
    await link("Experiments").click();
    await field("Percent off").fill("30");
    await pick(page.getByRole("group", { name: "Alternative 1" }), "house", "House Blend Coffee");
    await button("Add an alternative").click();
    const second = page.getByRole("group", { name: "Alternative 2" });
    await field("Action", second).selectOption("Raise the price");
    await field("First day", second).fill("2026-01-07");
    await page.getByText("Precision").click();
    await field("Agents").fill("500");
    await field("Seeds").fill("2");
    await field(/^Weeks/).fill("2");
    await shoot("ask");
    await button("Get the answer").click();
    await status("done");
    await page.getByText("Shop: Emberlark").waitFor();
    const price = (factor, from) => ({
      interventions: [{ from, price: { products: ["house-blend-coffee"], factor } }],
    });
    const design = {
      base: { weeks: 2, agents: 500 },
      seeds: 2,
      arms: { cut: price(0.7), raise: price(1.1, "2026-01-07") },
    };
    const { effects, headlines } = await inTerminal(
      "experiment",
      local.write("price.json", JSON.stringify(design)),
      "--out",
      local.path(),
    );
    const shown =
      Papa.parse((await download(button("effects.csv"))).trim(), { header: true, dynamicTyping: true }).data;
    const figures = (rows) => rows.map(({ metric, difference, low, high }) => [metric, difference, low, high]);
    assert.deepEqual(figures(shown), figures(effects));
    assert.equal(shown[0].arm, "Cut the price of House Blend Coffee by 30%");
    assert.match(headlines[0].lines[0], /profit.*USD/);
    await page.getByText(headlines[0].lines[0]).waitFor();
    await shoot("answer");
  });

  await step("a copy of it fills the form in again", async () => {
    await link("Experiments").click();
    await link("Copy").click();
    await button("Remove House Blend Coffee").nth(1).waitFor();
    assert.deepEqual([await field("Percent off").inputValue(), await field("First day").nth(1).inputValue()], [
      "30",
      "2026-01-07",
    ]);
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
