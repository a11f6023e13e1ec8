import assert from "node:assert/strict";
import { storyOf } from "../../../analysis/tables/agent_story.ts";
import { openRun, query } from "../../../mod.ts";
import { replayRun, resumeRun } from "../../../workers/run/run.ts";
import { column, modelSandbox } from "../../support/model_runs.ts";
import { sandbox } from "../../support/runs.ts";
import { writeWholesale } from "../../support/wholesale_shop.ts";

/** In every round, revenue is what the lines cost, and no cent is in neither a wallet nor the till. */
async function assertBalanced({ folder, round: rounds }) {
  const books = await query(
    folder,
    `SELECT round(100 * revenue) AS revenue,
      (SELECT round(100 * coalesce(sum(amount), 0)) FROM purchases p WHERE p.round = r.round) AS paid,
      round(100 * (sum(income - revenue) OVER (ORDER BY round) - wallets)) AS leaked FROM rounds r`,
  );
  assert.equal(books.length, rounds + 1);
  for (const { revenue, paid, leaked } of books) assert.deepEqual([revenue, Math.abs(leaked)], [paid, 0]);
  assert.deepEqual(
    await query(folder, "FROM purchases WHERE quantity < 1 OR abs(amount - price * quantity) > 0.001"),
    [],
  );
}

Deno.test("the books balance with quantities, where wallets and stock run out", async () => {
  using box = sandbox(2);
  const scarce = { shop: { stock: 301 }, population: { budget: 25, refill: 0.2 } };
  const run = await box.run({ ...writeWholesale(box), ...scarce, agents: 1000, weeks: 6 });
  await assertBalanced(run);
  assert.ok((await column(run, "SELECT avg(quantity) FROM purchases"))[0] > 2);
  assert.deepEqual(await column(run, "SELECT max(units) FROM best_sellers"), [301]);
  const refused = "SELECT DISTINCT units FROM events JOIN best_sellers USING (product_id) WHERE kind = 'sold_out'";
  assert.deepEqual(await column(run, refused), [301]);
  const overspent = `FROM (SELECT agent_id, sum(sum(amount)) OVER (PARTITION BY agent_id ORDER BY round) AS spent, round
    FROM purchases GROUP BY agent_id, round) JOIN agents USING (agent_id) WHERE spent > budget * (0.8 + 0.2 * round) + 0.1`;
  assert.deepEqual(await query(run.folder, overspent), []);
});

Deno.test("the line that takes the last units is filled in part, and pays for that part", async () => {
  using box = sandbox();
  const module = box.write(
    "fives.ts",
    `import { LocalMind } from "${import.meta.resolve("../../../mod.ts")}";
    export default (context) => Object.assign(new LocalMind(context), {
      consider: () => ({ mind: "fives", reason: "I take five.", buy: true, quantity: 5 }),
    });`,
  );
  const plenty = { agents: 600, weeks: 1, social: { enabled: false }, population: { budget: 100_000 } };
  const run = await box.run({ ...writeWholesale(box), ...plenty, mind: { module }, shop: { stock: 13 } });
  const filled = await column(run, "SELECT list(quantity ORDER BY quantity) FROM purchases GROUP BY product_id");
  assert.deepEqual(filled, Array(8).fill([3, 5, 5]));
  await assertBalanced(run);
});

for (const daysPerRound of [7, 1, 2.5]) {
  Deno.test(`an order has one agent and one date, within its round of ${daysPerRound} days`, async () => {
    using box = sandbox(2);
    const interventions = [{ round: 1, campaign: { products: ["tea", "oil"], reach: 1, discount: 0.5 } }];
    const run = await box.run({ ...writeWholesale(box), agents: 1500, daysPerRound, interventions });
    assert.equal(run.round, Math.ceil(14 / daysPerRound));
    using tables = await openRun(run.folder);
    const [orders] = await tables.query(`SELECT max(agents) AS agents, max(dates) AS dates, max(rounds) AS rounds,
        max(lines - products) AS repeats, max(lines) > 2 AS several, max(order_id) = count(*) AS gapless
      FROM (SELECT order_id, count(DISTINCT agent_id) AS agents, count(DISTINCT date) AS dates, count(*) AS lines,
        count(DISTINCT round) AS rounds, count(DISTINCT product_id) AS products FROM purchases GROUP BY 1)`);
    assert.deepEqual(orders, { agents: 1, dates: 1, rounds: 1, repeats: 0, several: true, gapless: true });
    const days = await tables.query("SELECT DISTINCT round, date - DATE '2024-03-11' AS day FROM purchases");
    assert.ok(new Set(days.map(({ day }) => day)).size >= 14);
    for (const { round, day } of days) {
      assert.ok(day !== null && day + 1 > (round - 1) * daysPerRound && day < round * daysPerRound, `${round}: ${day}`);
    }
  });
}

Deno.test("under a price plan the digest is the same on 1, 2 and 5 workers, resumed and replayed", async () => {
  using box = sandbox();
  const shop = { ...writeWholesale(box), prices: box.path("midweek_plan.csv"), shop: { stock: 900 } };
  const scenario = { ...shop, agents: 1200, weeks: 2 };
  const whole = await box.run(scenario);
  assert.deepEqual([whole.daysPerRound, whole.round], [1, 14]);
  const cut = "SELECT min(date)::TEXT FROM purchases WHERE product_id = 'rice' AND price = 2 AND channel <> 'stream'";
  assert.deepEqual(await column(whole, cut), ["2024-03-14"]);
  assert.ok((await column(whole, "SELECT count(*) FROM events WHERE kind = 'sold_out'"))[0] > 0);
  for (const workers of [2, 5]) {
    assert.equal((await box.run(scenario, { pool: undefined, workers })).digest, whole.digest);
  }
  // Before the cut, and while customers are stocking up.
  for (const round of [2, 5]) {
    const stop = new AbortController();
    const beforeRound = (session) => void (session.round === round && stop.abort());
    const { folder } = await box.run(scenario, { signal: stop.signal, beforeRound });
    const resumed = await resumeRun(folder, { workers: 2 });
    assert.deepEqual([resumed.resumedFromRound, resumed.digest], [round, whole.digest]);
  }
  const short = await box.run({ ...scenario, weeks: 1 });
  assert.equal((await resumeRun(short.folder, { pool: box.pool, changes: { rounds: 14 } })).digest, whole.digest);
  assert.equal((await replayRun(whole.folder, { pool: box.pool, out: box.path() })).digest, whole.digest);
});

Deno.test("an agent's story gives each purchase its own quantity and amount", async () => {
  using box = sandbox();
  const run = await box.run({ ...writeWholesale(box), agents: 300 });
  const [agent] = await column(run, "SELECT agent_id FROM purchases GROUP BY 1, round, product_id HAVING count(*) > 1");
  using tables = await openRun(run.folder);
  const { events } = await storyOf(tables, agent);
  const told = events.filter(({ quantity }) => quantity !== null).map(({ kind, round, title, quantity, amount }) =>
    [kind, round, title, quantity, amount].join()
  );
  const lines = await tables.query(`SELECT 'purchase', round, title, quantity, amount
    FROM purchases JOIN products USING (product_id) WHERE agent_id = ${agent}`);
  assert.deepEqual(told.sort(), lines.map((line) => Object.values(line).join()).sort());
});

/** A model that shops, looks at the first product left on a page, and takes three. `goesOn` is asked after each. */
function buyerOfThrees(goesOn) {
  return modelSandbox({
    decide(prompt, usual) {
      if (usual.goal) return { goal: "shop" };
      if (usual.A) return Object.fromEntries(Object.keys(usual).map((letter) => [letter, "no"]));
      if (prompt.includes("The shop shows")) return { action: /^([A-Z])\. "/m.exec(prompt)[1] };
      if (prompt.includes("buy it and check out")) return { action: goesOn(prompt) ? "more" : "buy", quantity: 3 };
    },
  });
}

const RICH = { weeks: 2, "social.enabled": false, "population.budget": 100_000 };
const ordersOf = (mind) =>
  `(SELECT count(*) AS lines, avg(quantity) AS units FROM purchases WHERE mind = '${mind}' GROUP BY order_id)`;

Deno.test("the model fills one order for as long as it asks for more, with the quantities that it names", async () => {
  let goesOn = true;
  await using box = await buyerOfThrees(() => goesOn);
  const scenario = { ...writeWholesale(box), ...RICH, "shop.maxSteps": 4 };
  for (const lines of [4, 1]) {
    const run = await box.run(scenario);
    const orders = await query(
      run.folder,
      `SELECT lines, units, count(*) AS orders FROM ${ordersOf("llm")} GROUP BY ALL`,
    );
    assert.deepEqual(orders, [{ lines, units: 3, orders: run.turns }]);
    await assertBalanced(run);
    goesOn = false;
  }
});

Deno.test("a hybrid crowd shops on if its panel does, and takes several of a product", async () => {
  let goesOn = true;
  await using box = await buyerOfThrees(() => goesOn);
  const hybrid = { agents: 400, "mind.kind": "hybrid", "mind.panel": { size: 30, firstRound: 80 } };
  const crowd = async () => {
    const run = await box.run({ ...writeWholesale(box), ...RICH, ...hybrid });
    await assertBalanced(run);
    const sql = `SELECT count(*) AS orders, avg(lines) AS lines, avg(units) AS units FROM ${ordersOf("fitted")}`;
    return (await query(run.folder, sql))[0];
  };
  const long = await crowd();
  goesOn = false;
  const short = await crowd();
  const seen = JSON.stringify({ long, short });
  assert.ok(long.orders > 300 && short.orders > 300, seen);
  assert.ok(long.lines > 3 && short.lines < 1.3, seen);
  assert.ok(long.units > 2 && short.units > 2, seen);
});
