import assert from "node:assert/strict";
import { copyFileSync, cpSync, existsSync, linkSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { TABLE_NAMES } from "../../../analysis/tables/export_tables.ts";
import { exportRun, InputError, interview, openRun, query, replay, report, resume } from "../../../mod.ts";
import { openAgent } from "../../../workers/run/open_agent.ts";
import { unpack } from "../../../workers/store/files.ts";
import { checkpointPath } from "../../../workers/store/layout.ts";
import { readRun } from "../../../workers/store/run_folder.ts";
import { parseScenario } from "../../../world/settings/scenario.ts";
import { testServer } from "../../support/http.ts";
import { sandbox } from "../../support/runs.ts";
import { contentsOf, copyOf, editJson, readJson } from "./format_1_folders.ts";

const PURCHASES = 124;
const OLD_TABLES = ["agents", "edges", "products", "events", "purchases", "memories", "model_calls", "rounds"];

const saved = (folder, round, shard?) => unpack(Deno.readFileSync(checkpointPath(folder, round, shard)));
const goOn = (box, folder, rounds = 6) => resume(folder, { changes: { rounds }, pool: box.pool });

/** The stored run as a kill in round 5 would have left it, with its last checkpoint at round 2 or with none. */
function killedRun(box, checkpointRound) {
  const folder = copyOf("run", box.path());
  rmSync(join(folder, "checkpoint"), { recursive: true });
  if (checkpointRound) copyOf("earlier_checkpoint", join(folder, "checkpoint"));
  editJson(join(folder, "manifest.json"), { status: "running", checkpointRound });
  copyFileSync(...["4", "5"].map((round) => join(folder, `purchases/round-0000${round}-shard-00.parquet`)));
  return folder;
}

async function assertBooksBalance(folder) {
  const [books] = await query(
    folder,
    `SELECT (SELECT round(sum(amount), 2) FROM purchases) AS paid, round(sum(revenue), 2) AS revenue,
      round(sum(income) - arg_max(wallets, round), 2) AS spent FROM rounds`,
  );
  assert.deepEqual([books.revenue, books.spent], [books.paid, books.paid]);
}

Deno.test("reading a run of format 1 shows order lines, and changes no file", async () => {
  using box = sandbox();
  const folder = copyOf("run", box.path());
  const before = contentsOf(folder);
  assert.deepEqual(
    await query(
      folder,
      `SELECT count(DISTINCT order_id) AS orders, sum(quantity) AS units, count(date) AS dated,
        count(*) FILTER (amount = price) AS priced FROM purchases`,
    ),
    [{ orders: PURCHASES, units: PURCHASES, dated: 0, priced: PURCHASES }],
  );
  using tables = await openRun(folder, { sandboxed: true });
  for (const name of TABLE_NAMES.filter((name) => !/model_calls|impressions|positions|recommendations/.test(name))) {
    assert.ok((await tables.query(`FROM ${name}`)).length > 0, name);
  }
  const [{ agent_id, name }] = await tables.query("FROM purchases JOIN agents USING (agent_id) ORDER BY order_id");
  const asked = await interview(folder, agent_id, "What did you buy?");
  assert.deepEqual([asked.name, asked.round], [name, 4]);
  assert.match(asked.answer, /In round \d I bought/);
  await report(folder, { out: box.path("report.html") });
  assert.equal((await exportRun(folder, { personas: box.path("personas.csv") })).agents, 110);
  await assert.rejects(replay(folder, { out: box.path("copy") }), /began in format 1/);
  await assert.rejects(goOn(box, folder, 3), /4 are done already/);
  assert.deepEqual([contentsOf(folder), existsSync(box.path("copy"))], [before, false]);
});

// A table that gains a column must say in workers/run/format_1 what old rows hold there.
Deno.test("the tables of format 1 have the columns of a new run, before an upgrade and in each part after it", async () => {
  using box = sandbox();
  const folder = copyOf("run", box.path());
  const { products, orders } = readRun(folder).scenario;
  const fresh = (await box.run({ products, orders, agents: 10, rounds: 1 })).folder;
  for (const table of OLD_TABLES) {
    assert.deepEqual(await query(folder, `DESCRIBE ${table}`), await query(fresh, `DESCRIBE ${table}`), table);
  }
  await goOn(box, folder);
  for (const table of OLD_TABLES) {
    const columns = (run) =>
      query(run, `SELECT DISTINCT * EXCLUDE (file_name) FROM parquet_schema('${join(run, table)}/*') ORDER BY ALL`);
    assert.deepEqual(await columns(folder), await columns(fresh), table);
  }
});

Deno.test("an upgrade keeps each agent, and the shop's counts", async () => {
  using box = sandbox();
  const [old, folder] = [copyOf("run", box.path()), copyOf("run", box.path())];
  await goOn(box, folder, 4);
  for (const shard of [0, 1]) assert.deepEqual(saved(folder, 4, shard).memories, saved(old, 4, shard).memories);
  const [was, is] = [old, folder].map((run) => saved(run, 4));
  assert.deepEqual(is.tally, was.tally);
  for (const key of ["revenueCents", "sold", "starTotal", "reviewCount", "latestReviews", "reviews", "lastBought"]) {
    assert.deepEqual(is.shop[key], was.shop[key], key);
  }
  assert.deepEqual([...is.shop.unitsBefore.get(3)], [...was.shop.soldBefore.get(3)]);

  assert.deepEqual(await query(folder, "FROM agents"), await query(old, "FROM agents"));
  const run = readRun(folder);
  for (const row of await query(old, "SELECT * EXCLUDE (cohort, segment) FROM agents")) {
    const { persona, state, stage: { world } } = await openAgent(run, row.agent_id);
    const history = Array.from(persona.history, (product) => world.products[product].id);
    const { agent_id: id, superstar: _, ...stored } = row;
    const now = { ...persona, budget: persona.budgetCents / 100, history };
    for (const key of Object.keys(stored)) assert.deepEqual(now[key], stored[key], `${key} of ${id}`);
    assert.equal(state.walletCents, saved(old, 4, Math.floor(id / 55)).states.walletCents[id % 55]);
  }
});

Deno.test("a run of format 1 goes on under the new model, says so, and leaves linked files alone", async () => {
  using box = sandbox();
  const [sibling, folder] = [copyOf("run", box.path()), box.path()];
  const before = contentsOf(sibling);
  for (const name of Object.keys(before)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    linkSync(join(sibling, name), join(folder, name));
  }
  const { status, purchases, newModelFromRound, notes, period } = await goOn(box, folder);
  assert.deepEqual([status, newModelFromRound, period.from], ["done", 5, "2025-12-31"]);
  assert.ok(purchases > PURCHASES);
  assert.match(notes[0], /format 1.*from round 5/);
  assert.deepEqual(contentsOf(sibling), before);
  for (const table of ["purchases", "events", "rounds"]) {
    const sql = `FROM ${table} WHERE round <= 4 ORDER BY ALL`;
    assert.deepEqual(await query(folder, sql), await query(sibling, sql));
  }
  const later = "SELECT min(order_id) AS first, count(*) - count(date) AS undated FROM purchases WHERE round > 4";
  assert.deepEqual(await query(folder, later), [{ first: PURCHASES + 1, undated: 0 }]);
  const limited = `SELECT sum(quantity) FROM purchases JOIN products USING (product_id)
    WHERE category = 'Coffee' AND round >= 3 GROUP BY product_id HAVING sum(quantity) > 2`;
  assert.deepEqual(await query(folder, limited), []);
  await assertBooksBalance(folder);

  const { manifest, scenario } = readRun(folder);
  const defaults = parseScenario({}).assumptions;
  assert.deepEqual([manifest.format, scenario.daysPerRound], [2, 30.5]);
  assert.deepEqual(scenario.assumptions, { ...defaults, friends: 2 * defaults.friends });
  await assert.rejects(replay(folder, { out: box.path() }), /began in format 1/);
  assert.deepEqual((await goOn(box, folder, 7)).notes, notes);
});

for (const checkpointRound of [2, 0]) {
  Deno.test(`a run that was killed after its checkpoint of round ${checkpointRound} keeps every round`, async () => {
    using box = sandbox();
    const [whole, folder] = [copyOf("run", box.path()), killedRun(box, checkpointRound)];
    assert.equal((await interview(folder, 3, "Who are you?")).round, checkpointRound);
    const memories = checkpointRound && saved(folder, checkpointRound, 1).memories;
    const { digest, notes } = await goOn(box, folder, 4);
    assert.equal(digest, readRun(whole).manifest.digest);
    assert.match(notes[1], new RegExp(`no checkpoint after round ${checkpointRound}`));
    for (const shard of [0, 1]) assert.deepEqual(saved(folder, 4, shard).states, saved(whole, 4, shard).states);
    if (memories) assert.deepEqual(saved(folder, 4, 1).memories, memories);
    assert.deepEqual(readdirSync(join(folder, "purchases")).sort(), readdirSync(join(whole, "purchases")).sort());
    assert.equal((await goOn(box, folder)).round, 6);
    await assertBooksBalance(folder);
  });
}

Deno.test("an upgrade that was cut short at any step reads as before, and ends the same", async () => {
  using box = sandbox();
  const [old, upgraded] = [copyOf("run", box.path()), copyOf("run", box.path())];
  await goOn(box, upgraded, 4);
  const lines = await query(old, "FROM purchases ORDER BY order_id");
  const steps = [
    "scenario.format-1.json",
    "purchases/round-00001-shard-01.parquet",
    "purchases",
    "world.cbor",
    "checkpoint",
    "scenario.json",
  ];
  const { digest } = await goOn(box, old);
  for (let done = 1; done <= steps.length; done++) {
    const folder = copyOf("run", box.path());
    for (const name of steps.slice(0, done)) cpSync(join(upgraded, name), join(folder, name), { recursive: true });
    assert.deepEqual(await query(folder, "FROM purchases ORDER BY order_id"), lines);
    assert.equal((await interview(folder, 3, "Who are you?")).round, 4);
    assert.equal((await goOn(box, folder)).digest, digest, steps[done - 1]);
    assert.deepEqual(readJson(folder, "scenario.json"), readJson(old, "scenario.json"));
  }
});

Deno.test("a run whose purchases do not add up is refused, and left as it was", async () => {
  using box = sandbox();
  const folder = copyOf("run", box.path());
  copyFileSync(...["0", "4"].map((round) => join(folder, `purchases/round-0000${round}-shard-00.parquet`)));
  const before = contentsOf(folder);
  await assert.rejects(goOn(box, folder), (error) => error instanceof InputError && /add up/.test(error.message));
  assert.deepEqual(contentsOf(folder), before);
});

Deno.test("a round of over a year still opens, and is shortened to go on", async () => {
  using box = sandbox();
  const folder = copyOf("run", box.path());
  editJson(join(folder, "scenario.json"), { daysPerRound: 520 });
  assert.equal(readRun(folder).scenario.daysPerRound, 520);
  assert.match((await goOn(box, folder, 5)).notes.join(), /a round is 366 days long/);
});

Deno.test("the server shows a run of format 1, and gives its tables to the notebook", async () => {
  using box = sandbox();
  const runs = dirname(copyOf("run", box.path("runs/old")));
  await using server = testServer({ runs });
  assert.equal((await server.get("/runs/old")).purchases, PURCHASES);
  const response = await server.send("GET", "/runs/old/database");
  Deno.writeFileSync(box.path("run.duckdb"), await response.bytes());
  const sql = `ATTACH '${box.path("run.duckdb")}' AS copy; SELECT sum(quantity) AS units FROM copy.purchases`;
  assert.deepEqual(await query(join(runs, "old"), sql), [{ units: PURCHASES }]);
});
