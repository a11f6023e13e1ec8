import assert from "node:assert/strict";
import { join } from "node:path";
import { experiment } from "../../analysis/experiment/experiment.ts";
import { query } from "../../control/api/simulate.ts";
import { readWorld } from "../../workers/store/run_folder.ts";
import { dayOf } from "../../world/calendar.ts";
import { testServer } from "../support/http.ts";
import { spawnServer } from "../support/http_client.ts";
import { command, sandbox } from "../support/runs.ts";
import {
  AS_PLANNED,
  milderPlan,
  PLAN_SQL,
  wholesale,
  WHOLESALE_FILES,
  writeWholesale,
} from "../support/wholesale_shop.ts";

const flagsOf = (settings) =>
  Object.entries(settings).flatMap(([name, values]) => [values].flat().flatMap((value) => [`--${name}`, value]));

async function assertAsPlanned(folder) {
  assert.deepEqual(await query(folder, PLAN_SQL), AS_PLANNED);
  const days = readWorld(folder).orders.day.toSorted();
  assert.deepEqual([days[0], days.at(-1)], [dayOf("2024-01-01"), dayOf("2024-03-10")]);
}

const riceEffect = ({ effects }) => effects.find(({ metric }) => metric === "rice").difference;

Deno.test("simulate takes prices, from, weeks and several orders files, as flags or from a file", async () => {
  using box = sandbox();
  const flags = flagsOf({ ...writeWholesale(box), agents: 400 });
  const file = box.write("scenario.json", JSON.stringify({ ...wholesale(), agents: 400 }));
  const simulate = async (...args) => {
    const { stdout, stderr } = await command(["simulate", ...args, "--out", box.path(), "--json"]);
    return JSON.parse(stdout || stderr);
  };
  const run = await simulate(...flags);
  await assertAsPlanned(run.folder);
  assert.deepEqual(run.period, { from: "2024-03-11", to: "2024-03-24" });
  assert.equal((await simulate(file)).digest, run.digest);
  assert.equal((await simulate(file, "--rounds", 1)).rounds, 1);
});

Deno.test("an experiment compares price plans over its weeks, or over the rounds that a flag asks for", async () => {
  using box = sandbox();
  writeWholesale(box);
  const file = box.write("plans.json", JSON.stringify({ base: { ...wholesale(), agents: 400 }, ...milderPlan(box) }));
  const conduct = async (...args) => {
    const { stdout, stderr } = await command(["experiment", file, ...args, "--out", box.path(), "--json"]);
    return JSON.parse(stdout || stderr);
  };
  const result = await conduct();
  assert.equal(riceEffect(result), 1);
  await assertAsPlanned(join(result.folder, "runs/seed-1/0-control"));
  assert.deepEqual([result.rounds, (await conduct("--rounds", 3)).rounds], [2, 3]);
});

Deno.test("where one arm's prices need rounds of a day, its control has them too, over the same dates", async () => {
  using box = sandbox();
  const { products, orders } = writeWholesale(box);
  const prices = box.write("midweek.csv", "product_id,date,price\nrice,2024-03-13,1");
  const base = { products, orders, from: "2024-03-11", agents: 400, rounds: 4 };
  const { folder } = await experiment({ base, arms: { cut: { prices } }, seeds: 2, sensitivity: false }, {
    out: box.path(),
    workers: 1,
  });
  const last = await query(join(folder, "runs/seed-1/0-control"), "SELECT max(date) AS day FROM purchases");
  assert.deepEqual(last, [{ day: "2024-04-07" }]);
});

Deno.test("a request's run or experiment takes prices, from, weeks and several orders files", async () => {
  await using server = testServer({}, WHOLESALE_FILES);
  const base = { ...wholesale(), agents: 400 };
  const run = await server.start(base);
  assert.equal((await server.get(run)).rounds, 2);
  await assertAsPlanned((await server.until(run, "done")).folder);
  const { id } = await server.post("/experiments", {
    base,
    ...milderPlan({ path: (name) => server.path("data", name) }),
  });
  assert.equal(riceEffect((await server.until(`/experiments/${id}`, "done")).result), 1);
});

Deno.test("the operator's first day and plan hold for its own shop alone, and its weeks give way to rounds", async () => {
  using box = sandbox();
  await using server = testServer({ settings: writeWholesale(box) }, WHOLESALE_FILES);
  await assertAsPlanned((await server.until(await server.start({ agents: 400 }), "done")).folder);
  const own = await server.until(
    await server.start({ agents: 50, rounds: 1, products: "products.csv", orders: "spring.csv" }),
    "done",
  );
  assert.deepEqual([own.rounds, own.period.from], [1, "2024-03-25"]);
});

const WARNING = /^In winter\.csv: skipped 1 row .*`inspect` says more\.$/gm;

Deno.test("every command that reads a shop says once, on standard error, what it could not use", async (test) => {
  using box = sandbox();
  const { weeks, ...shop } = writeWholesale(box);
  const small = ["--agents", 100, "--weeks", weeks];
  const cases = box.write("cases.csv", "case_id,customer_id,picks,product_id\n1,c1,1,rice\n1,c1,1,tea\n");
  const plans = box.write("plans.json", JSON.stringify(milderPlan(box)));
  for (
    const args of [
      ["simulate", ...small, "--out", box.path()],
      ["simulate", "--estimate", ...small],
      ["forecast", ...small],
      ["predict", "--cases", cases, "--out", box.path("picks.csv")],
      ["validate", ...small, "--out", box.path()],
      ["experiment", plans, ...small, "--out", box.path()],
      ["study", "topology", "--seeds", 2, ...small, "--out", box.path()],
    ]
  ) {
    await test.step(args.slice(0, args[1] === "--estimate" ? 2 : 1).join(" "), async () => {
      const { code, stdout, stderr } = await command([...args, ...flagsOf(shop), "--workers", 1]);
      assert.equal(code, 0, stderr);
      assert.deepEqual([stderr.match(WARNING)?.length, stdout.match(WARNING)], [1, null], stderr);
    });
  }
  await test.step("serve", async () => {
    await using server = await spawnServer([...flagsOf(shop), "--runs", box.path()]);
    await server.until(await server.start({ agents: 20, rounds: 1 }), "done");
    await server.end("SIGTERM");
    assert.equal((await server.errors).match(WARNING)?.length, 1);
  });
});
