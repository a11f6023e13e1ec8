import assert from "node:assert/strict";
import { VIEWS } from "../../analysis/tables/views.ts";
import { writeJson } from "../../workers/store/files.ts";
import { command } from "../support/runs.ts";

const VALUES = `SELECT (SELECT list(n ORDER BY n) FROM (SELECT sum(purchases) n FROM rounds GROUP BY round)) AS sums,
  {'a': -1.25, 'b': [sum(1)], 'c': NULL} AS struct, [1.5, -2.25, NULL] AS decimals, 1e-9 AS tiny,
  [INTERVAL 14 MONTH, INTERVAL 3 DAY - INTERVAL 5 MINUTE] AS intervals, MAP {'k': 0.5} AS map, [1, 2]::INT[2] AS pair,
  DATE '2024-02-29' AS day, TIMESTAMP '2024-02-29 12:00:00' AS moment, 12345678901234567890123::HUGEINT AS huge FROM agents`;

export async function notebookSteps(
  { page, card, button, field, open, newTab, shoot, download, server, kill, restart, step },
) {
  const run = await server.start({ agents: 300, rounds: 12 });
  const { folder } = await server.until(run, "done");
  const cell = card("Untitled");
  const ask = async (sql) => {
    await field("SQL", cell).fill(sql);
    await button("Run", cell).click();
  };
  const savedSql = async () => (await server.get(`${run}/notebook`)).cells.map(({ sql }) => sql);

  await step("a notebook's values are those of `query`", async () => {
    await open(`${run}/notebook`);
    await card("Category PMI").getByRole("img", { name: "pmi by" }).waitFor();
    assert.equal(await field("SQL", card("Category PMI")).inputValue(), VIEWS.pmi);
    const inTerminal = async (sql) => (await command(["query", folder, sql, "--csv"])).stdout;
    assert.equal(await download(button("Download CSV", card("Category PMI"))), await inTerminal("FROM pmi"));
    await button("Add a cell").click();
    await cell.getByText("100 rows").waitFor();
    await ask(VALUES);
    await cell.getByRole("cell", { name: "1e-9" }).waitFor();
    assert.equal(await download(button("Download CSV", cell)), await inTerminal(VALUES));
    await ask("SELEC 1");
    assert.match(await cell.getByRole("alert").textContent(), /^Parser Error: syntax error/);
  });

  await step("charts keep numbers in order, and an edit marks the old result", async () => {
    await ask("SELECT round, round AS again, purchases FROM rounds ORDER BY hash(round)");
    await button("line", cell).click();
    const path = await cell.locator('svg.wide [aria-label="line"] path').first().getAttribute("d");
    const across = [...path.matchAll(/[ML]([\d.]+)/g)].map(([, x]) => Number(x));
    assert.deepEqual(across, across.toSorted((a, b) => a - b));
    await button("heat map", cell).click();
    const labels = (await cell.locator('svg.wide [aria-label="x-axis tick label"] text').allTextContents()).map(Number);
    assert.deepEqual(labels, labels.toSorted((a, b) => a - b));
    await field("SQL", cell).fill("SELECT 1");
    await cell.getByText("of the SQL before your edit").waitFor();
    await shoot("notebook");
    await button("table", cell).click();
  });

  await step("Cancel stops a join, and the next cell runs", async () => {
    await ask("SELECT count(*) FROM events a, events b, events c WHERE a.step + b.step + c.step = -1");
    await button("Cancel", cell).click();
    await cell.getByText(/^Cancelled/).waitFor();
    await ask("SELECT count(*) AS total FROM agents");
    await cell.getByRole("cell", { name: "300" }).waitFor();
    await page.getByText("Saved", { exact: true }).waitFor();
    assert.match(await download(button("Export SQL")), /-- Untitled\nSELECT count/);
  });

  await step("edits in two tabs are both kept", async () => {
    const other = await newTab();
    await other.open(`${run}/notebook`);
    await other.field("SQL", other.card("Concentration")).fill("SELECT 'there'");
    await other.page.getByText("Saved", { exact: true }).waitFor();
    await other.page.close();
    await field("SQL", cell).fill("SELECT 'here'");
    await page.getByText("also edited elsewhere").waitFor();
    await page.getByText("Saved", { exact: true }).waitFor();
    assert.deepEqual((await savedSql()).slice(2), ["SELECT 'there'", "SELECT 'here'"]);
  });

  await step("edits made while the server is away outlast the tab", async () => {
    await kill();
    await field("SQL", cell).fill("SELECT 'meanwhile'");
    await page.getByText("Not saved yet").waitFor();
    await page.goto("about:blank");
    await restart();
    await open(`${run}/notebook`);
    await page.getByText("Saved", { exact: true }).waitFor();
    assert.deepEqual((await savedSql()).slice(2), ["SELECT 'there'", "SELECT 'meanwhile'"]);
  });

  await step("the notebook says when a run is too large for the browser, and what to use instead", async () => {
    const manifest = `${folder}/manifest.json`;
    writeJson(manifest, { ...JSON.parse(Deno.readTextFileSync(manifest)), events: 50_000_000 });
    await page.reload();
    await page.getByText(/too large for the browser.*query/).waitFor();
    assert.equal(await page.getByText("DuckDB in your browser").count(), 0);
  });
}
