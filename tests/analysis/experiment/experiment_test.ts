import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { experiment } from "../../../analysis/experiment/experiment.ts";
import { readExperiment } from "../../../analysis/experiment/folder.ts";
import { runJob } from "../../../analysis/experiment/run_job.ts";
import { query } from "../../../control/api/simulate.ts";
import { describeExperiment } from "../../../control/cli/describe_experiment.ts";
import { replayRun } from "../../../workers/run/run.ts";
import { BUILT_IN_PRODUCTS, sandbox } from "../../support/runs.ts";

const GAMES = { categories: ["Video Games"] };
const SALE = { interventions: [{ round: 3, price: { ...GAMES, factor: 0.7 } }] };
const SMALL = { base: { agents: 100, rounds: 4 }, seeds: 2, sensitivity: false, arms: { sale: SALE } };

const conduct = (box, settings, options) =>
  experiment({ ...SMALL, ...settings }, { out: box.path(), workers: 1, ...options });
const effectOf = ({ effects }, arm, metric) => effects.find((effect) => effect.arm === arm && effect.metric === metric);
const digestsOf = ({ bySeed }, arm) => bySeed.filter((row) => row.arm === arm).map(({ digest }) => digest);

Deno.test("an unchanged arm differs by exactly zero, and so does every arm before it intervenes", async () => {
  using box = sandbox();
  const actions = {
    price: { ...GAMES, factor: 0.5 },
    launch: { categories: ["Grocery"] },
    withdraw: GAMES,
    discount: { all: true, off: 0.3, minOrder: 20 },
    stock: { ...GAMES, units: 0 },
    promote: { ...GAMES, share: 1 },
    recommender: "random",
    campaign: { ...GAMES, reach: 1 },
    reviews: { ...GAMES, rating: 1, count: 10_000 },
    badge: { categories: ["Grocery", "Video Games"] },
    show: { ranked: true },
    wordOfMouth: { ...GAMES, opinion: "good" },
  };
  // Arms that share rounds agree by construction, so each is also played on its own from the first round.
  const arms = Object.entries({ unchanged: undefined, ...actions }).flatMap(([name, action]) => {
    const interventions = action ? [{ round: 3, [name]: action }] : [];
    return [[name, { interventions }], [`${name} alone`, { interventions, independent: true }]];
  });
  const base = {
    agents: 100,
    rounds: 4,
    assumptions: { badge: 3 },
    interventions: [{ round: 2, stock: { products: ["p50", "p60"], units: 1 } }],
  };
  const metrics = { early: "SELECT (sum(hash(events)) % 1000000007)::INT FROM events WHERE round < 3" };
  const result = await conduct(box, { base, arms: Object.fromEntries(arms), metrics });
  const zeros = [
    ...result.effects.filter(({ arm, metric }) => arm.startsWith("unchanged") || metric === "early"),
    ...result.timeline.filter(({ round }) => round < 3),
  ];
  assert.ok(zeros.length > 100);
  for (const { difference, low, high, verdict } of zeros) {
    assert.deepEqual([difference, low, high, verdict], [0, 0, 0, "same"]);
  }
  for (const name of Object.keys(actions)) {
    assert.deepEqual(digestsOf(result, name), digestsOf(result, `${name} alone`), name);
    assert.notDeepEqual(digestsOf(result, name), digestsOf(result, "control"), name);
  }
  assert.equal(result.runs.roundsShared, 2 * (4 + 12 * 2));
  const control = join(result.folder, result.bySeed.find(({ arm }) => arm === "control for launch").run);
  assert.deepEqual(
    await query(control, "FROM purchases JOIN products USING (product_id) WHERE category = 'Grocery'"),
    [],
  );
});

Deno.test("a price cut sells more, bad reviews sell less, and a campaign's extra sales lead back to its streams", async () => {
  using box = sandbox();
  const result = await conduct(box, {
    base: { agents: 2000, rounds: 7, assumptions: { streams: 3, reviews: 0.3 } },
    seeds: 6,
    arms: {
      sale: SALE,
      panned: { interventions: [{ round: 3, reviews: { ...GAMES, rating: 1 } }] },
      live: { interventions: [{ round: 3, campaign: { ...GAMES, reach: 0.5, fee: 100 } }] },
    },
  });
  assert.ok(effectOf(result, "sale", "target_purchases").low > 0);
  assert.ok(effectOf(result, "panned", "target_purchases").high < 0);
  const [extra, traced] = ["target_purchases", "campaign_purchases"].map((metric) => effectOf(result, "live", metric));
  assert.ok(extra.low > 0);
  assert.ok(Math.abs(traced.difference / extra.difference - 1) < 0.3, `${traced.difference} of ${extra.difference}`);
});

Deno.test("some of the sales that bad reviews take from products go to their rivals", async () => {
  using box = sandbox();
  const products = Array.from({ length: 15 }, (_, index) => `p${1 + 2 * index}`);
  const result = await conduct(box, {
    base: { agents: 4000, rounds: 4, "assumptions.reviews": 1, "social.enabled": false },
    seeds: 6,
    arms: { panned: { interventions: [{ round: 1, reviews: { products, rating: 1 } }] } },
    metrics: {
      rivals: `SELECT count(*) FROM purchases JOIN products USING (product_id) ANTI JOIN targets USING (product_id)
        WHERE category = 'Video Games'`,
    },
  });
  assert.ok(effectOf(result, "panned", "target_purchases").high < 0);
  const rivals = effectOf(result, "panned", "rivals");
  assert.ok(rivals.low > 0.05 * rivals.control, JSON.stringify(rivals));
});

/** An arm's metrics in its first seed, and the same figures from the lines of that run. */
async function booksOf({ folder, bySeed }, name) {
  const { run, metrics } = bySeed.find(({ arm }) => arm === name);
  const sql = "SELECT purchases.price, quantity, cost FROM purchases JOIN products USING (product_id)";
  const sales = await query(join(folder, run), sql);
  const total = (ofUnit) => sales.reduce((sum, sale) => sum + sale.quantity * ofUnit(sale), 0);
  const [revenue, cost] = [total(({ price }) => price), total(({ cost }) => cost)];
  return { metrics, lines: sales.length, units: total(() => 1), revenue, margin: revenue - cost };
}

Deno.test("revenue and profit count every unit of a line", async () => {
  using box = sandbox();
  const { metrics, lines, units, revenue, margin } = await booksOf(
    await conduct(box, { base: { agents: 1000, rounds: 4 } }),
    "sale",
  );
  assert.ok(units > 1.05 * lines);
  // For each line, so that it holds at whatever size the metrics are given.
  for (const [metric, total] of Object.entries({ revenue, profit: margin })) {
    assert.ok(Math.abs(metrics[metric] / metrics.purchases / (total / lines) - 1) < 0.002, metric);
  }
});

Deno.test("without orders the metrics are the run's own totals, and profit is less the streamers' fees", async () => {
  using box = sandbox();
  const result = await conduct(box, {
    base: { products: BUILT_IN_PRODUCTS, agents: 300, rounds: 7 },
    arms: { live: { interventions: [{ round: 3, campaign: { ...GAMES, reach: 0.5, fee: 100 } }] } },
  });
  const { metrics, lines, revenue, margin } = await booksOf(result, "live");
  assert.deepEqual(
    [metrics.purchases, metrics.revenue.toFixed(2), (metrics.profit + 5 * 100).toFixed(2)],
    [lines, revenue.toFixed(2), margin.toFixed(2)],
  );
});

Deno.test("the headline gives a result at half and twice each assumption that it rests on, and no other", async () => {
  using box = sandbox();
  const result = await conduct(box, {
    base: { agents: 600, rounds: 3, "assumptions.elasticity": 2 },
    seeds: 3,
    sensitivity: true,
    arms: { sale: { interventions: [{ round: 1, price: { ...GAMES, factor: 0.5 } }] }, other: { "shop.pageSize": 5 } },
  });
  assert.deepEqual(
    new Set(result.sensitivity.map(({ arm, assumption }) => `${arm} ${assumption}`)),
    new Set(["sale elasticity"]),
  );
  const { points } = result.sensitivity.find(({ metric }) => metric === "target_purchases");
  assert.deepEqual(points.map(({ value }) => value), [1, 2, 4]);
  assert.ok(points[0].difference < points[1].difference && points[1].difference < points[2].difference);
  assert.equal(points[1].difference, effectOf(result, "sale", "target_purchases").difference);
  assert.match(result.headlines[0].lines.join("\n"), /Were the price elasticity not 2, .* at 1, and .* at 4\./);
  assert.match(result.validation.text, /not been validated/);
});

Deno.test("an effect that is nil only by assumption is given at another value too", async () => {
  using box = sandbox();
  const { headlines: [{ lines }] } = await conduct(box, {
    base: { agents: 300, rounds: 1, "assumptions.elasticity": 0 },
    sensitivity: true,
    arms: { sale: { interventions: [{ round: 1, price: { ...GAMES, factor: 0.5 } }] } },
  });
  assert.match(
    lines.join(),
    /these products: no change seen\., +Were the price elasticity not 0, .* would be \+.* at 1/,
  );
});

Deno.test("a stopped experiment goes on to the same result, whatever the workers, and takes more seeds", async () => {
  using box = sandbox();
  const whole = await conduct(box, { seeds: 4 }, { workers: 2 });
  const [out, stopper] = [box.path(), new AbortController()];
  const onProgress = (task, done) => task === "Runs" && done === 3 && stopper.abort();
  const stopped = await conduct(box, { seeds: 3 }, { out, signal: stopper.signal, onProgress });
  assert.deepEqual([stopped.status, stopped.runs.done, stopped.effects], ["stopped", 2, []]);
  await assert.rejects(conduct(box, { base: { agents: 99 } }, { out }), /other settings, data or modules/);
  const counts = [];
  const resumed = await conduct(box, { seeds: 4 }, {
    out,
    onProgress: (task, done) => task === "Runs" && counts.push(done),
  });
  assert.deepEqual(counts, [2, 3, 4, 5, 6, 7, 8]);
  assert.deepEqual([resumed.effects, resumed.bySeed], [whole.effects, whole.bySeed]);
  assert.deepEqual(readExperiment(out).effects, whole.effects);
});

Deno.test("a slip in a new metric leaves a finished experiment as it was", async () => {
  using box = sandbox();
  const { folder: out } = await conduct(box, {});
  const files = () =>
    ["plan.json", "experiment.json", "by_seed.csv"].map((name) => Deno.readTextFileSync(join(out, name)));
  const before = files();
  await assert.rejects(conduct(box, { metrics: { m: "SELECT count(*) FROM purchase" } }, { out }), /metric "m"/);
  assert.deepEqual(files(), before);
});

Deno.test("the output owns up to a metric with no value, an interval with no width and a launch's control", async () => {
  using box = sandbox();
  const text = describeExperiment(
    await conduct(box, {
      arms: { more: { agents: 101 }, new: { interventions: [{ round: 2, launch: GAMES }] } },
      metrics: { none: "SELECT NULL::INT", zero: "SELECT 0", people: "SELECT count(*) FROM agents" },
    }),
  );
  assert.match(text, /^none has a value in too few seeds to compare more, new\./m);
  assert.match(text, /^ +zero +0 .*no change seen/m);
  assert.match(text, /An interval with no width/);
  assert.match(text, /off sale in its control/);
});

Deno.test("jobs and outcomes survive JSON, and count once in whatever order and however often they come", async () => {
  using box = sandbox();
  const wire = (value) => JSON.parse(JSON.stringify(value));
  const executor = async (jobs, workload) => {
    for (const job of [...jobs.toReversed(), ...jobs]) {
      const outcome = await runJob(wire(job), { ...workload, folder: box.path(), pool: box.pool });
      workload.record(job, wire(outcome));
    }
  };
  const [here, there] = [await conduct(box, { keep: "none" }), await conduct(box, { keep: "none" }, { executor })];
  assert.deepEqual([there.effects, there.bySeed, there.runs], [here.effects, here.bySeed, here.runs]);
});

Deno.test("the first seed's runs are kept and replay, and every run's figures are exported", async () => {
  using box = sandbox();
  const tables = { channels: "SELECT channel, count(*) AS sales FROM purchases GROUP BY 1 ORDER BY 1" };
  const { folder, bySeed } = await conduct(box, { tables, metrics: { kept: "SELECT count(*) FROM memories;" } });
  assert.deepEqual(readdirSync(join(folder, "runs")), ["seed-1"]);
  assert.equal(
    (await replayRun(join(folder, bySeed[1].run), { out: box.path(), pool: box.pool })).digest,
    bySeed[1].digest,
  );
  assert.ok(bySeed.every(({ metrics }) => metrics.kept > 0));
  const lines = Deno.readTextFileSync(join(folder, "by_seed.csv")).trim().split("\n");
  assert.deepEqual(lines.map((line) => line.split(",", 5).join()), [
    "arm,seed,assumption,assumed_value,purchases",
    ...bySeed.map(({ arm, seed, metrics }) => `${arm},${seed},,,${metrics.purchases}`),
  ]);
  assert.match(Deno.readTextFileSync(join(folder, "tables", "channels.csv")), /^sale,2,,,search,\d+$/m);
});

Deno.test("a faulty experiment is refused in one line, and leaves its folder free", async () => {
  using box = sandbox();
  const file = box.write("private.csv", "n\n1\n");
  const refusals = [
    [{ arms: {} }, /nothing to compare/],
    [{ seed: 3 }, /did you mean "seeds"/],
    [{ seeds: 1 }, /seeds 1/],
    [{ seeds: [4, 4] }, /a seed twice/],
    [{ arms: { control: {} } }, /Cannot name an arm "control"/],
    [{ arms: { a: { agnets: 5 } } }, /In the arm "a": .*did you mean "agents"/],
    [{ arms: { a: { seed: 5 } } }, /Cannot set `seed`/],
    [{ arms: { a: { interventions: [{ round: 9, withdraw: GAMES }] } } }, /the run ends at round 4/],
    [
      { arms: { a: { interventions: [{ round: 2, withdraw: { products: ["q"] } }] } } },
      /In the arm "a": The shop has no product/,
    ],
    [{
      grid: {
        agents: Array.from({ length: 30 }, (_, n) => n + 1),
        rounds: Array.from({ length: 30 }, (_, n) => n + 1),
      },
    }, /900 arms/],
    [{ arms: { a: { price: { ...GAMES, factor: 0.5 } } } }, /Cannot set `price` here: expected `interventions/],
    [{ arms: { a: { grid: { sale: {} } }, b: {} } }, /Cannot vary "sale"/],
    [
      { arms: { a: { interventions: [{ round: 1, wordOfMouth: { ...GAMES, opinion: "bad", agents: [] } }] } } },
      /agents/,
    ],
    [{ metrics: { revenue: "SELECT 1" } }, /built in/],
    [{ metrics: { seed: "SELECT 1" } }, /built in/],
    [{ tables: { t: "SELECT 1 AS arm" } }, /cannot have a column "arm"/],
    [{ metrics: { m: "SELECT price FROM purchases" } }, /metric "m": It gives several rows/],
    [{ metrics: { m: "SELECT 'text'" } }, /expected one number/],
    [{ metrics: { m: "DROP TABLE targets" } }, /one SELECT/],
    [{ metrics: { m: `SELECT n FROM read_csv('${file}')` } }, /metric "m": Cannot run the query/],
  ];
  const out = box.path();
  for (const [settings, message] of refusals) {
    await assert.rejects(conduct(box, settings, { out }), { name: "InputError", message });
    assert.deepEqual(existsSync(out) ? readdirSync(out) : [], []);
  }
});

Deno.test("runs that are not kept give the same answer as those that are, whatever tables are asked of them", async () => {
  using box = sandbox();
  const of = (table) => ({ rows: `SELECT sum(hash(t) % 1000)::INT FROM (SELECT t FROM\n${table} t)` });
  for (const metrics of [{}, of("agents"), of("edges")]) {
    const [kept, unkept] = [
      await conduct(box, { metrics, keep: "all" }),
      await conduct(box, { metrics, keep: "none" }),
    ];
    assert.deepEqual([unkept.effects, unkept.headlines], [kept.effects, kept.headlines]);
  }
});
