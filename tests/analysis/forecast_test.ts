import assert from "node:assert/strict";
import { intervalOf } from "../../analysis/forecast/intervals.ts";
import { forecast } from "../../control/api/forecast.ts";
import { query } from "../../control/api/simulate.ts";
import { dateOf, dayOf } from "../../world/calendar.ts";
import { knownGrocer, writeKnownShop } from "../support/known_shop.ts";
import { modelSandbox } from "../support/model_runs.ts";
import { BUILT_IN_PRODUCTS, command, MAIN, sandbox } from "../support/runs.ts";

const shop = knownGrocer();
const [PAST_WEEKS, WEEKS] = [36, 4];
const from = dateOf(dayOf(shop.rules.firstDate) + 7 * PAST_WEEKS);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const sold = (product, week) =>
  shop.lines.filter((line) => line.product === product && shop.weekOf(line) === week).length;

Deno.test("a forecast follows the price plan, within its intervals, and sees no later order", async () => {
  using box = sandbox();
  const play = (lines) =>
    forecast({ ...writeKnownShop(box, shop, lines), from, weeks: WEEKS, agents: 10_000 }, { workers: 1 });
  const { rows } = await play(shop.lines);
  const cells = rows.map((row, at) => {
    const [product, week] = [Math.floor(at / WEEKS), PAST_WEEKS + at % WEEKS];
    const repeated = sum([1, 2, 3, 4].map((ago) => sold(product, PAST_WEEKS - ago))) / 4;
    return { ...row, real: sold(product, week), repeated, isCut: shop.factors[week][product] < 1 };
  });
  for (const part of Map.groupBy(cells, ({ isCut }) => isCut).values()) {
    const ratio = sum(part.map(({ units }) => units)) / sum(part.map(({ real }) => real));
    assert.ok(Math.abs(ratio - 1) < 0.1, `${ratio}`);
  }
  const errorOf = (guess) => sum(cells.map((cell) => Math.abs(cell[guess] - cell.real)));
  assert.ok(errorOf("units") < 0.8 * errorOf("repeated"));
  assert.ok(cells.filter(({ low, real, high }) => low <= real && real <= high).length > 0.85 * cells.length);
  assert.deepEqual((await play(shop.lines.filter((line) => shop.weekOf(line) < PAST_WEEKS))).rows, rows);
});

Deno.test("the command writes the rows, names what runs out, and overwrites no other file", async () => {
  using box = sandbox();
  const { orders, prices } = writeKnownShop(box, shop);
  const stocked = shop.productsCsv().trim().split("\n").map((row, at) => `${row},${["stock", 1][at] ?? 9999}`);
  const products = box.write("stocked.csv", stocked.join("\n"));
  const flags = ["forecast", "--products", products, "--orders", orders, "--prices", prices, "--from", from];
  const { code, stdout, stderr } = await command([...flags, "--agents", 2000, "--out", box.path("f.csv"), "--json"]);
  assert.equal(code, 0, stderr);
  assert.deepEqual(JSON.parse(stdout).shortages.map(({ product_id }) => product_id), ["coffee-1"]);
  assert.equal(Deno.readTextFileSync(box.path("f.csv")).trim().split("\n").length, 1 + 4 * shop.rules.products.length);
  assert.notEqual((await command([...flags, "--out", orders])).code, 0);
  assert.equal(Deno.readTextFileSync(orders), shop.ordersCsv());
});

Deno.test("a shop without dates, or a forecast beyond a year, is refused", async () => {
  await assert.rejects(forecast({ products: BUILT_IN_PRODUCTS }), { name: "InputError", message: /dates/ });
  await assert.rejects(forecast({ weeks: 53 }), { name: "InputError", message: /limit is 52/ });
});

Deno.test("stock is counted in the real shop's units, whatever the society's size", async () => {
  using box = sandbox();
  const interventions = [{ round: 1, stock: { products: ["tea-1"], units: 3 } }];
  const scenario = { ...writeKnownShop(box, shop), weeks: 4, agents: 20_000, shop: { stock: 10 }, interventions };
  const units = Map.groupBy((await forecast(scenario, { workers: 1 })).rows, ({ product_id }) => product_id);
  const totalOf = (id) => Math.round(sum(units.get(id).map(({ units }) => units)));
  assert.deepEqual([totalOf("tea-1"), Math.max(...units.keys().map(totalOf))], [3, 10]);
});

Deno.test("a model's forecast that was stopped goes on, and pays for no answer twice", async () => {
  await using box = await modelSandbox();
  const scenario = box.write("plan.json", JSON.stringify(box.scenario({ agents: 10, weeks: 1 })));
  const run = (...flags) =>
    new Deno.Command(Deno.execPath(), { args: ["run", "-A", MAIN, "forecast", scenario, ...flags], cwd: box.path("") })
      .output();
  assert.notEqual((await run("--set", "budget.tokens=2000")).code, 0);
  assert.equal((await run()).code, 0);
  const { answers } = box.server.stats;
  assert.deepEqual([(await run()).code, box.server.stats.answers], [0, answers]);
});

Deno.test("a price that has always held is no offer, whatever the list price says", async () => {
  using box = sandbox();
  const steady = knownGrocer({ saleChance: 0, weeks: 12, customers: 300, newcomers: 5 });
  const files = writeKnownShop(box, steady);
  const play = async (changes) =>
    (await forecast({ ...files, ...changes, weeks: 2, agents: 2000 }, { workers: 1 })).rows;
  const listed = (price) =>
    box.write(`listed-${price}.csv`, steady.productsCsv().replace("Coffee,4,", `Coffee,${price},`));
  const usual = await play({});
  for (const price of [2, 9, ""]) assert.deepEqual(await play({ products: listed(price) }), usual);
  const prices = box.write("plan.csv", "product_id,date,price\ncoffee-1,2024-03-25,4");
  assert.deepEqual(await play({ products: listed(9), prices }), await play({ prices }));
});

Deno.test("a steady shop with two weeks of orders keeps its pace, and says what it lacks", async () => {
  using box = sandbox();
  const young = knownGrocer({ saleChance: 0, weeks: 2, lapsing: 0, newcomers: 0, seed: 2 });
  const paceOf = async (changes, firstWeek) => {
    const scenario = { ...writeKnownShop(box, young), agents: 30_000, weeks: firstWeek + 4, ...changes };
    const { rows, notes } = await forecast(scenario, { workers: 1 });
    assert.match(notes.join(), /under eight weeks/);
    const last = rows.filter((_, at) => at % scenario.weeks >= firstWeek);
    return sum(last.map(({ lines }) => lines)) / 4 / (young.lines.length / 2);
  };
  // Without talk, whose effect builds up, only who orders can move the later weeks.
  for (const pace of [await paceOf({}, 0), await paceOf({ social: { enabled: false } }, 48)]) {
    assert.ok(Math.abs(pace - 1) < 0.06, `${pace}`);
  }
});

Deno.test("nobody buys in a stream before joining the shop", async () => {
  using box = sandbox();
  const young = knownGrocer({ saleChance: 0, weeks: 2, lapsing: 0, newcomers: 0 });
  const interventions = [{ campaign: { all: true, reach: 1 } }];
  const { folder } = await box.run({ ...writeKnownShop(box, young), agents: 10_000, weeks: 3, interventions });
  const [{ known, strangers }] = await query(
    folder,
    `SELECT count_if(segment <> 'new')::INT AS known,
       count_if(segment = 'new' AND agent_id NOT IN (SELECT agent_id FROM purchases WHERE channel = 'search'))::INT AS strangers
     FROM events JOIN agents USING (agent_id) WHERE kind = 'watch' AND reason = 'The pitch won me over.'`,
  );
  // The calibration drops a few first orders.
  assert.ok(known > 10 && strangers < known / 10, `${known} ${strangers}`);
});

Deno.test("doubt about a price's effect widens an interval, and leaves a best seller's low end above zero", () => {
  const [[low, high], [wideLow, wideHigh]] = [0, 1].map((logError) => intervalOf(800, 4000, logError));
  assert.ok(100 < wideLow && wideLow < low && high < wideHigh);
});
