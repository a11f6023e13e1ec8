import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { join } from "node:path";
import { predict } from "../../analysis/validation/predict.ts";
import { cacheFolder } from "../../workers/store/cache.ts";
import { inventOrders, writeShop } from "../support/invented_shop.ts";
import { modelSandbox } from "../support/model_runs.ts";
import { command, sandbox } from "../support/runs.ts";

const lines = await inventOrders(1200);
const ids = [...new Set(lines.map(([, product]) => product))];
const HEADER = "case_id,customer_id,picks,product_id";
const rowsOf = (id, customer = `c${id % 3}`) =>
  ids.slice(6 * id, 6 * id + 6).map((product) => `${id},${customer},2,${product}`);
const cases = [0, 1, 2, 3, 4, 5].map((id) => rowsOf(id));

async function picksFor(box, scenario, text) {
  const out = box.path("picks.csv");
  const result = await predict(scenario, { cases: box.write("cases.csv", text), out });
  return { ...result, rows: Deno.readTextFileSync(out).trim().split("\n").slice(1) };
}

for (const kind of ["local", "llm", "hybrid"]) {
  Deno.test(`the ${kind} mind answers a case alone as it does among others`, async () => {
    await using box = await modelSandbox();
    const scenario = box.scenario({ ...await writeShop(box, lines), mind: { kind } });
    const all = await picksFor(box, scenario, [HEADER, ...cases.flat()].join("\n"));
    const alone = await picksFor(box, scenario, [HEADER, ...cases[4]].join("\n"));
    assert.equal(new Set(all.rows).size, 12);
    assert.deepEqual(alone.rows, all.rows.filter((row) => row.startsWith("4,")));
    assert.ok(box.prompts(/\bc[012]\b/).length === 0);
  });
}

Deno.test("a model's answers are kept beside the picks and not in the cache, and none is paid for twice", async () => {
  await using box = await modelSandbox();
  const old = join(cacheFolder(), "predictions");
  Deno.mkdirSync(old, { recursive: true });
  const ask = async () =>
    picksFor(box, box.scenario(await writeShop(box, lines)), [HEADER, ...cases.flat()].join("\n"));
  const [first, second] = [await ask(), await ask()];
  assert.deepEqual(second.rows, first.rows);
  assert.equal(box.server.stats.answers, first.model.calls);
  assert.equal(globSync("picks.csv.journal/*/journal.jsonl", { cwd: box.path("") }).length, 1);
  assert.ok(!existsSync(old));
});

Deno.test("an untidy case file gives the picks of a clean one", async () => {
  using box = sandbox();
  const files = await writeShop(box, lines);
  const clean = await picksFor(box, files, [HEADER, ...cases.flat()].join("\n"));
  const mixed = [0, 1, 2, 3, 4, 5].flatMap((place) => cases.map((rows) => rows[place].replaceAll(",", " ; ")));
  const untidy = ["\ufeffCase ID;Customer ID;Picks;Product ID", ...mixed, "", mixed[0]].join("\r\n");
  assert.deepEqual((await picksFor(box, files, untidy)).rows, clean.rows);
});

Deno.test("cases that cannot be answered are named, and a stranger is counted", async () => {
  using box = sandbox();
  const files = await writeShop(box, lines);
  const answer = (...rows) => picksFor(box, files, [HEADER, ...rows].join("\n"));
  await assert.rejects(answer(...cases[0], "0,c0,2,nothing"), /"nothing".*is not in the shop/);
  await assert.rejects(answer(cases[0][0]), /row 2 needs picks to be a whole number from 1 to 1/);
  await assert.rejects(answer(...cases[0], `0,c1,2,${ids[9]}`), /different customers/);
  await assert.rejects(answer(...rowsOf(0, "stranger")), /none of its customers/);
  assert.equal((await answer(...cases[0], ...rowsOf(1, "stranger"))).unknownCustomers, 1);
  await assert.rejects(predict(files, { cases: box.path("cases.csv"), out: files.orders }), /exists already/);
});

Deno.test("predict and inspect --fit answer in JSON", async () => {
  using box = sandbox();
  const { products, orders } = await writeShop(box, lines);
  const shop = ["--products", products, "--orders", orders, "--json"];
  const path = box.write("cases.csv", [HEADER, ...cases.flat()].join("\n"));
  const predicted = await command(["predict", ...shop, "--cases", path, "--out", box.path("picks.csv")]);
  assert.equal(JSON.parse(predicted.stdout).cases, 6);
  assert.ok(JSON.parse((await command(["inspect", ...shop, "--fit"])).stdout).fit.weights.sameCategory > 0);
});
