import assert from "node:assert/strict";
import { join } from "node:path";
import { experiment } from "../../../analysis/experiment/experiment.ts";
import { price } from "../../../control/api/price.ts";
import { query } from "../../../control/api/simulate.ts";
import { describeExperiment } from "../../../control/cli/describe_experiment.ts";
import { knownGrocer, writeKnownShop } from "../../support/known_shop.ts";
import { sandbox } from "../../support/runs.ts";

const shop = knownGrocer();
const conduct = (box, arms, { base, ...more } = {}) =>
  experiment({
    base: { ...writeKnownShop(box, shop), agents: 3000, weeks: 3, ...base },
    seeds: 3,
    sensitivity: false,
    arms: Object.fromEntries(
      Object.entries(arms).map(([name, own]) => [name, Array.isArray(own) ? { interventions: own } : own]),
    ),
    ...more,
  }, { out: box.path(), workers: 1 });
const find = (rows, wanted) => rows.find((row) => Object.entries(wanted).every(([key, value]) => row[key] === value));
const linesOf = ({ folder, bySeed }, arm) =>
  query(
    join(folder, find(bySeed, { arm }).run),
    `SELECT order_id, product_id, round, date, quantity, purchases.price / products.price AS paid,
       quantity * products.price AS listed, segment
     FROM purchases JOIN products USING (product_id) JOIN agents USING (agent_id) ORDER BY ALL`,
  );

Deno.test("dearer coffee sells fewer filters and more of its rivals, and the parts add up to the whole", async () => {
  using box = sandbox();
  const result = await conduct(box, {
    all: [{ until: 2, price: { categories: ["Coffee"], factor: 1.5 } }],
    one: [{ price: { products: ["Espresso beans", "coffee-2", "coffee-3"], factor: 1.5 } }],
  }, { base: { agents: 6000 } });
  const part = (arm, source) => find(result.sources, { arm, source, metric: "purchases" });
  assert.ok(part("all", "own").difference < 0 && part("all", "complements").difference < 0);
  assert.ok(part("one", "substitutes").difference > 0);
  assert.equal(part("one", "after"), undefined);
  for (const parts of [result.sources, result.segments]) {
    const own = parts.filter(({ arm, metric }) => arm === "all" && metric === "profit");
    const whole = find(result.effects, { arm: "all", metric: "profit" });
    assert.ok(Math.abs(own.reduce((sum, { difference }) => sum + difference, 0) - whole.difference) < 0.05);
    assert.ok(whole.low < whole.luck.low && whole.luck.high < whole.high);
  }
  const text = describeExperiment(result);
  assert.match(text, /That rests on the response to price, measured in your orders\./);
  assert.doesNotMatch(text.replace(/^Saved in[^]*/m, ""), /_/);
});

Deno.test("an offer is charged on just the orders that meet it, and sells more to those who can", async () => {
  using box = sandbox();
  const pair = ["coffee-1", "filters-1"];
  const result = await conduct(box, {
    segment: [{ discount: { all: true, off: 0.25, segment: "High-spending" } }],
    large: [{ discount: { categories: ["Tea"], off: 0.25, minOrder: 20 } }],
    bundle: [{ bundle: { products: pair, off: 0.25 } }],
  }, { base: { weeks: 2, "social.enabled": false } });
  const earns = {
    segment: (line) => line.segment === "high-spending",
    large: (line, order) => /^tea/.test(line.product_id) && order.reduce((sum, { listed }) => sum + listed, 0) >= 20,
    bundle: (line, order) => pair.includes(line.product_id) && pair.every((id) => find(order, { product_id: id })),
  };
  const before = await linesOf(result, "control");
  const earning = (lines, arm) => {
    const orders = Map.groupBy(lines, ({ order_id }) => order_id);
    return lines.filter((line) => earns[arm](line, orders.get(line.order_id)));
  };
  for (const arm of Object.keys(earns)) {
    const lines = await linesOf(result, arm);
    assert.deepEqual(lines.filter(({ paid }) => paid < 0.76), earning(lines, arm), arm);
    assert.ok(earning(before, arm).length > 0 && earning(lines, arm).length > 1.15 * earning(before, arm).length, arm);
  }
  const bySegment = result.segments.filter(({ arm, metric }) => arm === "segment" && metric === "purchases");
  const [aimed, ...others] = bySegment.toSorted((a, b) => b.difference - a.difference);
  assert.equal(aimed.segment, "high-spending");
  assert.ok(others.length === 3 && others.every(({ difference }) => Math.abs(difference) < aimed.difference / 10));
});

Deno.test("a copy takes from its original, and far outsells a dear copy and a product that is out of place", async () => {
  using box = sandbox();
  const counts = Map.groupBy(shop.lines, ({ product }) => product);
  const { id, ...original } = shop.rules.products[[...counts].sort((a, b) => b[1].length - a[1].length)[0][0]];
  const drafts = [
    { id: "copy", ...original },
    { id: "dear", ...original, price: 4 * original.price },
    { id: "foreign", title: "Tractor brake fluid", price: original.price },
  ];
  const result = await conduct(
    box,
    Object.fromEntries(drafts.map(({ id }) => [id, [{ launch: { products: [id] } }]])),
    {
      base: { drafts, weeks: 2 },
      metrics: { original: `SELECT count(*) FROM purchases WHERE product_id = '${id}'` },
    },
  );
  const [copy, dear, foreign] = drafts.map(({ id }) => find(result.effects, { arm: id, metric: "target_purchases" }));
  assert.ok(copy.control === 0 && copy.difference > 3 * Math.max(dear.difference, foreign.difference));
  assert.ok(find(result.effects, { arm: "copy", metric: "original" }).high < 0);
  assert.match(result.headlines[0].lines[1], /similar products, measured .* a launch gets, assumed/);
});

Deno.test("arms that launch or need rounds of a day leave the others' figures alone", async () => {
  using box = sandbox();
  const tea = [{ round: 2, campaign: { categories: ["Tea"], fee: 50, reach: 0.5 } }];
  const base = { agents: 400, weeks: 2 };
  const alone = await conduct(box, { tea }, { base, seeds: 2 });
  const among = await conduct(box, {
    new: { drafts: [{ id: "x", title: "Rooibos tea", price: 5 }], interventions: [{ launch: { products: ["x"] } }] },
    tea,
    days: [{ from: "2024-10-09", withdraw: { all: true } }, { from: "2024-10-12", restore: { all: true } }],
  }, { base, seeds: 2 });
  for (const part of ["effects", "sources", "segments", "timeline", "headlines"]) {
    assert.deepEqual(among[part].filter(({ arm }) => arm === "tea"), alone[part]);
  }
  assert.deepEqual(among.arms.map(({ control }) => control), ["control for new", "control", "control for days"]);
  const days = new Set((await linesOf(among, "days")).map(({ date }) => Number(date.slice(-2))));
  assert.deepEqual([...days].sort((a, b) => a - b), [7, 8, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
  const fee = Number(/at a fee of ([\d.]+)|it brings (\S+)/.exec(alone.headlines[0].lines.join()).findLast(Boolean));
  assert.ok(Math.abs(fee - 50 - find(alone.effects, { metric: "profit" }).difference) < 0.6);
});

Deno.test("the best price is within the evidence, and earns nearly what the true best does", async () => {
  using box = sandbox();
  const cheap = knownGrocer({ products: shop.rules.products.map((each) => ({ ...each, cost: each.price / 20 })) });
  const result = await price({ ...writeKnownShop(box, cheap), agents: 2000, weeks: 2 }, {
    products: ["tea-2"],
    seeds: 2,
  }, { out: box.path(), workers: 1 });
  const { points, best } = result.curve;
  assert.deepEqual([points[0].price, points.at(-1).price], [3, 5]);
  assert.ok(points.every(({ low, gain, high }) => low <= gain && gain <= high && gain <= points[best].gain));
  const truth = (factor) => cheap.expectedProfit((product) => product.id === "tea-2" ? factor : 1, ["Tea"]);
  assert.ok(truth(points[best].factor) > 0.97 * Math.max(...[0.6, 0.7, 0.8, 0.9, 1].map(truth)));
  assert.match(
    describeExperiment(result),
    /Of the prices that your files cover, from 3\.00 to 5\.00,[^]*●.* best$/m,
  );
});

Deno.test("a question that cannot be answered is refused with its cause", async () => {
  using box = sandbox();
  const refusals = [
    [{ from: "2024-01-01", price: { all: true, factor: 0.9 } }, /the run is from 2024-10-07 to 2024-10-27/],
    [{ from: "2025-01-06", price: { all: true, factor: 0.9 } }, /Give the run more `weeks`/],
    [{ discount: { all: true, off: 0.1, segment: "vip" } }, /no segment "vip": expected regular, new, lapsed/],
    [{ bundle: { products: ["tea-1", "Green tea"], off: 0.1 } }, /two different products/],
    [{ restore: { products: ["tea-1"] } }, /has not been withdrawn/],
  ];
  for (const [intervention, message] of refusals) await assert.rejects(conduct(box, { arm: [intervention] }), message);
});

Deno.test("two discounts at once each sell their own products, and a campaign pitches no draft", async () => {
  using box = sandbox();
  const off = (category, share) => ({ discount: { categories: [category], off: share } });
  const result = await conduct(box, {
    both: [off("Coffee", 0.3), off("Tea", 0.29)],
    mixed: [{ campaign: { categories: ["Tea"] } }, off("Tea", 0.3), { price: { categories: ["Tea"], factor: 0.7 } }],
  }, {
    base: {
      agents: 1500,
      weeks: 1,
      drafts: [..."abcdef"].map((id) => ({ id, title: `Tea ${id}`, category: "Tea", price: 5 })),
    },
    seeds: 2,
    metrics: {
      tea: "SELECT count(*) FROM purchases WHERE product_id LIKE 'tea%'",
      pitched: "SELECT count(*) FROM events WHERE kind = 'hear' AND channel = 'stream' AND length(product_id) = 1",
    },
  });
  assert.ok(find(result.effects, { arm: "both", metric: "tea" }).difference > 30);
  assert.equal(find(result.effects, { arm: "mixed", metric: "pitched" }).verdict, "same");
  const answer = result.headlines[1].lines.join();
  assert.ok(/For 6 products this price is outside/.test(answer) && !/fee/.test(answer), answer);
  assert.equal(find(result.bySeed, { arm: "control" }).metrics.target_purchases, null);
});

Deno.test("without a calendar a change is from the regular price, and a longer arm has as long a control", async () => {
  using box = sandbox();
  const tea = (price) => [{ price: { products: ["tea-2"], ...price } }];
  const result = await conduct(box, { by: tea({ factor: 0.9 }), to: tea({ to: 4.5 }), longer: { weeks: 2 } }, {
    base: { prices: undefined, agents: 1500, weeks: 1 },
    seeds: 2,
  });
  for (const [arm, paid] of Object.entries({ by: 0.9, to: 0.9, [result.arms[0].control]: 1 })) {
    const lines = (await linesOf(result, arm)).filter(({ product_id }) => product_id === "tea-2");
    assert.ok(lines.length > 5 && lines.every((line) => Math.abs(line.paid - paid) < 0.02), arm);
  }
  assert.equal(find(result.effects, { arm: "longer", metric: "revenue" }).verdict, "same");
});

Deno.test("where the present price is the best, the answer is to keep it", async () => {
  using box = sandbox();
  // Its margins are so thin that no sale pays.
  const dear = knownGrocer({ products: shop.rules.products.map((each) => ({ ...each, cost: 0.8 * each.price })) });
  for (const calendar of [{}, { prices: undefined }]) {
    const scenario = { ...writeKnownShop(box, dear), ...calendar, agents: 500, weeks: 2 };
    const result = await price(scenario, { categories: ["Tea"], seeds: 2 }, { out: box.path(), workers: 1 });
    const { gain, low, high } = result.curve.points[result.curve.best];
    assert.deepEqual([gain, low, high], [0, 0, 0]);
    assert.match(
      result.headlines[0].lines[0],
      /^Keep the price as it is\. .* the regular price is the best for profit/,
    );
    assert.doesNotMatch(describeExperiment(result), /rise or fall|change seen|more agents/);
  }
});

Deno.test("a run too small to see a launch does not say that nothing changes", async () => {
  using box = sandbox();
  const drafts = [{ id: "x", title: "Tractor brake fluid", price: 5 }];
  const result = await conduct(box, { launch: [{ launch: { products: ["x"] } }] }, {
    base: { drafts, agents: 20, weeks: 1 },
    seeds: 2,
  });
  assert.match(result.headlines[0].lines[0], /among these 20 agents, in 2 seeds\. .* can miss a real change/);
  assert.doesNotMatch(describeExperiment(result), /the same/);
});

Deno.test("an arm's own `shop.shows` is a change of display from round 1", async () => {
  using box = sandbox();
  const later = { round: 2, show: { ranked: false } };
  const { effects } = await conduct(box, {
    set: { "shop.shows.badges": 5, "shop.shows.ranked": true, interventions: [later] },
    shown: [{ round: 1, show: { badges: 5, ranked: true } }, later],
  }, { base: { weeks: 2 }, seeds: 2 });
  const of = (arm) => effects.filter((effect) => effect.arm === arm).map(({ difference }) => difference);
  assert.deepEqual(of("set"), of("shown"));
  assert.ok(find(effects, { arm: "set", metric: "purchases" }).difference > 0);
});
