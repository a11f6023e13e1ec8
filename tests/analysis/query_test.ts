import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { toCsv } from "../../analysis/tables/csv.ts";
import { VIEWS } from "../../analysis/tables/views.ts";
import { InputError, openRun } from "../../mod.ts";
import { sandbox } from "../support/runs.ts";

/** Buyer 1 has a1 (twice), a2 and b1; buyer 2 has a1, c1 and a product with no category; buyer 3 has only b1. */
async function viewOfSmallCase(name) {
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run(`
    CREATE TABLE products AS FROM (VALUES ('a1', 'A'), ('a2', 'A'), ('b1', 'B'), ('c1', 'C'), ('x', NULL), ('y', 'C')) t(product_id, category);
    CREATE TABLE purchases AS FROM (VALUES (1, 'a1'), (1, 'a1'), (1, 'a2'), (1, 'b1'), (2, 'a1'), (2, 'c1'), (2, 'x'), (3, 'b1')) t(agent_id, product_id)`);
  return (await connection.runAndReadAll(VIEWS[name])).getRowObjectsJS();
}

Deno.test("pmi equals a small case worked out by hand", async () => {
  // Buyer 1's six ordered pairs weigh 1/2 each: AA = AB = BA = 1. Buyer 2's two weigh 1 each: AC = CA = 1.
  // So each of those cells is 1/5, and P(A) = 3/5, P(B) = P(C) = 1/5.
  const [same, other] = [Math.log(5 / 9), Math.log(5 / 3)];
  const expected = { AA: same, AB: other, AC: other, BA: other, BB: null, BC: null, CA: other, CB: null, CC: null };
  const rows = await viewOfSmallCase("pmi");
  assert.deepEqual(
    rows.map(({ category_a, category_b, pmi }) => [category_a + category_b, pmi?.toFixed(10)]),
    Object.entries(expected).map(([cell, pmi]) => [cell, pmi?.toFixed(10)]),
  );
});

Deno.test("concentration is the share of the k best sellers", async () => {
  const rows = await viewOfSmallCase("concentration");
  assert.deepEqual(rows.map(({ k, share }) => [k, share * 8]), [[1, 3], [2, 5], [3, 6], [4, 7], [5, 8], [6, 8]]);
});

Deno.test("a run opens in a folder whose name has quotes, brackets and an equals sign", async () => {
  using box = sandbox();
  const run = await box.run({ agents: 50, rounds: 2 }, { out: box.path("it's [a]*/round=7") });
  using tables = await openRun(run.folder);
  assert.deepEqual(await tables.query("SELECT count(*) AS n, max(round) AS round FROM events"), [{
    n: run.events,
    round: 2,
  }]);
  assert.ok((await tables.query("SHOW TABLES")).some(({ name }) => name === "concentration"));
  await assert.rejects(
    tables.query("FROM purchase"),
    (error) => error instanceof InputError && /^[^\n]*purchases[^\n]*$/.test(error.message),
  );
});

Deno.test("sandboxed SQL reads the run's tables, and can neither write nor read another file", async () => {
  using box = sandbox();
  const { folder, purchases } = await box.run({ agents: 50, rounds: 2 });
  using tables = await openRun(folder, { sandboxed: true });
  assert.deepEqual(await tables.query("SELECT purchases FROM funnel"), [{ purchases }]);
  const copy = `${folder}/events/copy.csv`;
  for (
    const sql of [
      `FROM read_text('${box.write("secret.txt", "s")}')`,
      `COPY events TO '${copy}'`,
      `SELECT 1; COPY events TO '${copy}'`,
    ]
  ) {
    await assert.rejects(tables.query(sql), InputError);
  }
  assert.ok(!existsSync(copy));
});

Deno.test("in CSV a formula stays text and a negative number stays a number", () => {
  assert.equal(toCsv(["a", "b", "c"], [{ a: "=1+1\nx", b: -2, c: null }]), `a,b,c\n"'=1+1\nx",-2,\n`);
});
