import assert from "node:assert/strict";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { testForecast } from "../../analysis/validation/backtest/backtest.ts";
import { heldOutWeeks } from "../../analysis/validation/backtest/held_out_weeks.ts";
import { scorePriceCuts } from "../../analysis/validation/backtest/price_cuts.ts";
import { findValidation } from "../../analysis/validation/record.ts";
import { validate } from "../../analysis/validation/validate.ts";
import { forecast } from "../../control/api/forecast.ts";
import { describeValidation } from "../../control/cli/describe_validation.ts";
import { reportHtml } from "../../control/report/report.tsx";
import { dateOf, dayOf } from "../../world/calendar.ts";
import { StopError } from "../../world/errors.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { knownGrocer } from "../support/known_shop.ts";
import { modelSandbox } from "../support/model_runs.ts";
import { sandbox } from "../support/runs.ts";

const grocer = knownGrocer({ weeks: 24, extraUnits: { Pasta: 0.4 } });
const [CUT, END] = [dayOf("2024-05-20"), dayOf("2024-06-17")];
const between = (first, end) => grocer.lines.filter(({ day }) => first <= day && day < end);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const units = (lines) => sum(lines, ({ quantity }) => quantity);
const near = (found, expected) => assert.ok(Math.abs(found - expected) < 1e-6, `${found} is not ${expected}`);

const filesOf = (box, lines = grocer.lines) => ({
  products: box.write("products.csv", grocer.productsCsv()),
  orders: box.write("orders.csv", grocer.ordersCsv(lines)),
  prices: box.write("prices.csv", grocer.pricesCsv()),
});

async function backtestOf(box, scenario) {
  const settings = parseScenario({ agents: 3000, ...scenario });
  return (await testForecast(await loadShop(settings), settings, box.path(), { pool: box.pool })).backtest;
}

/** Every figure that is not of the real side. */
const forecastsOf = ({ methods, weekly, products }) => [
  methods.map(({ totals }) => totals),
  weekly.map(({ forecast }) => forecast),
  Object.fromEntries(products.map(({ product_id, forecast }) => [product_id, forecast])),
];

Deno.test("the backtest leads the scorecard, the record and the report, and sees the price cuts", async () => {
  using box = sandbox();
  const files = filesOf(box);
  Deno.writeTextFileSync(files.products, grocer.productsCsv().replace("Penne", "<img src=x> Penne"));
  const result = await validate({ ...files, agents: 12_000, rounds: 3, weeks: 4 }, { out: box.path(), pool: box.pool });
  const { period, methods: [mind, repeated, faded], priceCuts, coveredPercent } = result.backtest;
  assert.deepEqual(period, { from: "2024-05-20", to: "2024-06-16" });
  assert.ok(mind.unitsWape < Math.min(repeated.unitsWape, faded.unitsWape));
  const [ours, theirs] = priceCuts.kinds.find(({ kind }) => kind === "cutOver30").ratios;
  assert.ok(Math.abs(ours - 1) < 0.2 && theirs < 0.7, `${ours} and ${theirs}`);
  assert.ok(coveredPercent > 80);
  assert.equal(result.society.rounds, 3);
  assert.match(describeValidation(result).split("\n\n")[1], /^Backtest: 2024-05-20 to 2024-06-16/);
  const record = findValidation(await loadShop(files), parseScenario({}));
  assert.ok(record.headline.startsWith(`their forecast of the last 4 weeks is off by ${mind.unitsWape.toFixed(1)}%`));
  assert.ok(!JSON.stringify(record).includes(result.folder));

  const page = async () => parseHTML(await reportHtml(result.folder, () => false)).document;
  const report = await page();
  const dots = (title) => report.querySelectorAll(`[aria-label="${title}"] .wide circle`).length;
  assert.deepEqual(["Units by week", "Products", "Price cuts"].map(dots), [12 + 2 * 4, 32, 3 * priceCuts.kinds.length]);
  assert.equal(report.querySelector("img"), null);

  const { weights, elasticity, daysPerRound, purchaseRate, repeatShare } = result.fit;
  const fit = { weights, elasticity, daysPerRound, purchaseRate, repeatShare, tasteWeight: 1 };
  Deno.writeTextFileSync(
    join(result.folder, "validation.json"),
    JSON.stringify({ ...result, backtest: undefined, fit }),
  );
  const headings = [...(await page()).querySelectorAll("h2")].map(({ textContent }) => textContent);
  assert.ok(
    headings.some((each) => /^Purchase prediction/.test(each)) && !headings.includes("Backtest"),
    String(headings),
  );
});

Deno.test("the figures are those of `forecast` and of the orders, counted by hand", async () => {
  using box = sandbox();
  const files = filesOf(box);
  const { real, methods: [mind, repeated, faded], coveredPercent } = await backtestOf(box, files);
  const [past, later] = [between(0, CUT), between(CUT, END)];
  const buyers = (lines) => new Set(lines.map(({ customer }) => customer));
  assert.deepEqual([real.orders, real.units, real.buyers, real.newCustomers], [
    new Set(later.map(({ order }) => order)).size,
    units(later),
    buyers(later).size,
    buyers(later).difference(buyers(past)).size,
  ]);
  near(real.revenue, sum(later, ({ quantity, price }) => quantity * price));
  assert.equal(repeated.totals.units, units(between(CUT - 28, CUT)));
  const weight = (day) => 0.5 ** ((CUT - day) / 14);
  const days = Array.from({ length: 140 }, (_, age) => CUT - 1 - age);
  near(faded.totals.lines, 28 * sum(past, ({ day }) => weight(day)) / sum(days, weight));

  const { rows, totals } = await forecast({ ...files, from: dateOf(CUT), agents: 3000 }, { pool: box.pool });
  const sold = ({ product_id, date }) =>
    units(
      between(dayOf(date), dayOf(date) + 7).filter(({ product }) => grocer.rules.products[product].id === product_id),
    );
  assert.equal(mind.totals.revenue, totals.revenue);
  near(mind.unitsWape, 100 * sum(rows, (row) => Math.abs(row.units - sold(row))) / units(later));
  near(coveredPercent, 100 * sum(rows, (row) => row.low <= sold(row) && sold(row) <= row.high) / rows.length);
});

for (const catalogue of ["a products file and a calendar", "the orders alone"]) {
  Deno.test(`with ${catalogue}, orders after the cut change no forecast figure`, async () => {
    using box = sandbox();
    // The last product has no sale before the cut, and no sale at all once the orders are changed.
    const past = between(0, CUT).filter(({ product }) => product < 31);
    const later = between(CUT, END);
    const changed = later.filter((_, at) => at % 3).map((line) => (
      { ...line, customer: line.customer + 7, product: line.product % 20, quantity: 5, price: line.price / 2 }
    ));
    const run = (lines, rating) => {
      const files = filesOf(box, lines);
      const rated = grocer.productsCsv().replace(/\n/g, (_, at) => at % 2 ? `,${rating},90\n` : ",3,90\n");
      Deno.writeTextFileSync(files.products, rated.replace(/,\d,90/, ",rating,reviews"));
      return backtestOf(box, catalogue === "the orders alone" ? { orders: files.orders } : files);
    };
    const [first, second] = [await run([...past, ...later], 5), await run([...changed, ...past], 1)];
    assert.deepEqual(forecastsOf(second), forecastsOf(first));
    assert.notEqual(second.methods[0].unitsWape, first.methods[0].unitsWape);
    near(first.unknownPercent, 100 * units(later.filter(({ product }) => product === 31)) / units(later));
    assert.equal(second.unknownPercent, 0);
    assert.equal(/usual terms/.test(first.pricing), catalogue === "the orders alone");
  });
}

Deno.test("each customer is set against its own agents, and no customer's id is kept", async () => {
  using box = sandbox();
  const households = ["Coffee", "Filters", "Tea", "Pasta", "Sauce", "Soap"].map((category) => ({ [category]: 1 }));
  const loyal = knownGrocer({ weeks: 16, customers: 300, newcomers: 5, households, complements: [] });
  // Latest first, so that customers have other numbers once the last weeks are cut off.
  const orders = box.write("loyal.csv", loyal.ordersCsv(loyal.lines.toReversed()));
  const backtest = await backtestOf(box, { products: filesOf(box).products, orders, agents: 12_000 });
  const [mind, again, best] = backtest.nextOrders.methods.map(({ precision }) => precision);
  assert.ok(Math.min(mind.low, again.low) > 2 * best.high, JSON.stringify(backtest.nextOrders));
  assert.doesNotMatch(JSON.stringify(backtest), /"c\d+"/);
});

Deno.test("a product-week is named by its own cut, or else by its rivals'", () => {
  const priced = [["A", 70], ["A", 100], ["B", 85], ["B", 97], ["B", 95], ["C", null]];
  const shop = {
    products: priced.map(([category]) => ({ category, priceCents: 100 })),
    prices: {
      product: [0, 1, 2, 3, 4],
      day: Array(5).fill(0),
      priceCents: priced.map(([, cents]) => cents),
      featured: Array(5).fill(0),
    },
  };
  const cells = priced.map((_, product) => (
    { product, week: 0, real: { units: 100 }, forecasts: [{ units: 100 * product }] }
  ));
  const { kinds } = scorePriceCuts(shop, { first: 0, end: 7 }, cells, [10, 10, 10, 10, 30, 10]);
  assert.deepEqual(kinds.map(({ kind, ratios }) => [kind, ...ratios]), [
    ["cutOver30", 0],
    ["cut15To30", 2],
    ["cut5To15", 4],
    ["fullPrice", 3],
    ["rivalsOnSale", 1],
  ]);
});

Deno.test("the weeks held out are the last before `from`, and fewer where the orders are short", () => {
  const heldOut = (days, scenario = {}) => heldOutWeeks({ day: [0, days - 1] }, parseScenario(scenario));
  assert.deepEqual(heldOut(100), { first: 72, end: 100 });
  assert.deepEqual(heldOut(45), { first: 31, end: 45 });
  assert.deepEqual(heldOut(100, { from: dateOf(102), weeks: 1 }), { first: 95, end: 102 });
  assert.deepEqual(heldOut(100, { from: dateOf(200), weeks: 1 }), { first: 93, end: 100 });
  assert.match(heldOut(20).message, /needs 3 weeks of orders, and the shop has 2/);
  assert.match(heldOut(100, { weeks: 8 }).message, /needs 16 weeks/);
  assert.match(heldOut(NaN).message, /needs orders with dates/);
});

Deno.test("too few lines after the cut get a message", async () => {
  using box = sandbox();
  const files = filesOf(box, [...between(0, CUT), ...grocer.lines.slice(-3)]);
  assert.match((await backtestOf(box, files)).message, /needs 50 order lines.* and 3\.$/);
});

Deno.test("a paid backtest needs --agents, shares the one budget, and pays for no answer twice", async () => {
  await using box = await modelSandbox();
  const scenario = box.scenario({ ...filesOf(box), agents: 4, rounds: 1, model: { concurrency: 1 } });
  assert.match((await backtestOf(box, { ...scenario, agents: undefined })).message, /--agents/);
  assert.equal(box.server.stats.answers, 0);

  const options = { pool: box.pool, customers: 20 };
  const whole = await validate(scenario, { ...options, out: box.path() });
  const { model } = JSON.parse(Deno.readTextFileSync(join(whole.folder, "backtest", "manifest.json")));
  const [out, tokens] = [box.path(), Math.round(whole.model.tokens - model.tokens / 2)];
  const stopped = await validate({ ...scenario, budget: { tokens } }, { ...options, out }).catch((error) => error);
  assert.ok(stopped instanceof StopError && /forecast stopped/.test(stopped.message), stopped.message);
  for (let again = 0; again < 2; again++) {
    const result = await validate(scenario, { ...options, out });
    assert.deepEqual(result.backtest, whole.backtest);
    assert.equal(box.server.stats.answers, 2 * result.model.calls);
  }
  assert.equal(whole.backtest.methods[0].method, "llm mind");
});
