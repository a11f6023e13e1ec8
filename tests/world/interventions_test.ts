import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { query } from "../../control/api/simulate.ts";
import { resumeRun } from "../../workers/run/run.ts";
import { column } from "../support/model_runs.ts";
import { sandbox } from "../support/runs.ts";

const SOCIETY = { agents: 600, rounds: 6 };
const GAMES = { categories: ["Video Games"] };
const GAME_SALES =
  "purchases JOIN (SELECT product_id, price AS listed FROM products WHERE category = 'Video Games') USING (product_id)";
const roundsWithGames = (run) => column(run, `SELECT DISTINCT round FROM ${GAME_SALES} ORDER BY 1`);
const run = (box, ...interventions) => box.run({ ...SOCIETY, interventions });

Deno.test("a price holds from its round to its last, and factors that overlap multiply", async () => {
  using box = sandbox();
  const sale = await run(
    box,
    { round: 2, until: 3, price: { ...GAMES, factor: 0.5 } },
    { round: 3, until: 4, price: { ...GAMES, factor: 0.8 } },
  );
  const paid = await column(
    sale,
    `SELECT list(DISTINCT round(price / listed, 1)) FROM ${GAME_SALES} GROUP BY round ORDER BY round`,
  );
  assert.deepEqual(paid, [[1], [0.5], [0.4], [0.8], [1], [1]]);
  const fixed = await run(box, { round: 1, price: { ...GAMES, to: 9.99 } });
  assert.deepEqual(await column(fixed, `SELECT DISTINCT price FROM ${GAME_SALES}`), [9.99]);
});

Deno.test("a product is neither seen nor sold before its launch, or while it is withdrawn", async () => {
  using box = sandbox();
  const launched = await run(box, { round: 3, launch: GAMES }, { round: 5, until: 5, withdraw: GAMES });
  assert.deepEqual(await roundsWithGames(launched), [3, 4, 6]);
  const viewed =
    "SELECT DISTINCT round FROM events JOIN products USING (product_id) WHERE kind = 'view' AND category = 'Video Games' ORDER BY 1";
  assert.deepEqual(await column(launched, viewed), [3, 4, 6]);
});

Deno.test("a stock limit is never oversold, ends with its last round, and survives a checkpoint", async () => {
  using box = sandbox();
  const interventions = [{ round: 2, until: 5, stock: { ...GAMES, units: 1 } }];
  const whole = await run(box, ...interventions);
  const most =
    `SELECT max(units) FROM (SELECT sum(quantity)::INT AS units FROM ${GAME_SALES} WHERE round BETWEEN 2 AND 5 GROUP BY product_id)`;
  assert.deepEqual(await column(whole, most), [1]);
  assert.ok((await roundsWithGames(whole)).includes(6));
  const half = await box.run({ ...SOCIETY, rounds: 3, interventions });
  assert.equal((await resumeRun(half.folder, { pool: box.pool, changes: { rounds: 6 } })).digest, whole.digest);
});

Deno.test("a promoted product is seen more", async () => {
  using box = sandbox();
  const views = "SELECT count(*) FROM events WHERE kind = 'view' AND product_id IN ('p40', 'p90', 'p140')";
  const seen = async (...interventions) =>
    (await column(await box.run({ ...SOCIETY, agents: 6000, interventions }), views))[0];
  const [before, after] = [
    await seen(),
    await seen({ round: 1, promote: { products: ["p40", "p90", "p140"], share: 1 } }),
  ];
  assert.ok(after > 2 * before, `${before} and ${after}`);
});

Deno.test("a swapped recommender, built in or the user's own, serves from its round on", async () => {
  using box = sandbox();
  const own = box.write("first.ts", "export default ({ products }) => () => products.keys();");
  const example = fileURLToPath(new URL("../../examples/own_recommender.ts", import.meta.url));
  const shown = (rounds) =>
    `SELECT max(product_id[2:]::INT) FROM events WHERE kind = 'view' AND channel = 'recommender' AND ${rounds}`;
  const swapped = await run(box, { round: 3, until: 4, recommender: own });
  assert.ok((await column(swapped, shown("round IN (3, 4)")))[0] <= 30);
  assert.ok((await column(swapped, shown("round IN (2, 5)")))[0] > 100);
  const digests = [];
  for (const recommender of ["personalised", "popular", "co-purchase", "random", example]) {
    digests.push((await run(box, { round: 3, recommender })).digest);
  }
  assert.equal(new Set(digests).size, 5);
  assert.equal(digests[0], (await run(box)).digest);
});

Deno.test("a campaign reaches the share that was booked, costs its fee, and discounts for viewers alone", async () => {
  using box = sandbox();
  const campaign = { products: ["p3"], streamers: [5, 6], reach: 0.8, fee: 12.5, discount: 0.5 };
  const booked = await box.run({
    ...SOCIETY,
    "social.streams": false,
    "assumptions.streams": 5,
    interventions: [{ round: 2, until: 3, campaign }],
  });
  assert.deepEqual(await column(booked, "SELECT fees FROM rounds ORDER BY round"), [0, 0, 25, 25, 0, 0, 0]);
  const [invited] = await column(
    booked,
    "SELECT count(DISTINCT agent_id) FROM events WHERE kind IN ('watch', 'skip') AND round = 2",
  );
  assert.ok(Math.abs(invited / SOCIETY.agents - 0.8) < 0.06, `${invited} were invited`);
  const cheap = await query(
    booked.folder,
    "SELECT DISTINCT channel, source_id IN (5, 6) AS booked, round IN (2, 3) AS live FROM purchases WHERE product_id = 'p3' AND price < 20",
  );
  assert.deepEqual(cheap, [{ channel: "stream", booked: true, live: true }]);
});

Deno.test("campaigns and words of mouth that book the same agent in one round all happen", async () => {
  using box = sandbox();
  const busy = await run(
    box,
    ...["p1", "p2"].map((id) => ({ round: 2, until: 2, campaign: { products: [id], streamers: [7], fee: 1 } })),
    { round: 2, wordOfMouth: { products: ["p3"], opinion: "good", agents: [7, 7] } },
    { round: 2, wordOfMouth: { products: ["p4"], opinion: "bad", agents: [7] } },
  );
  const said =
    "SELECT kind || ' ' || product_id FROM events WHERE agent_id = 7 AND round = 2 AND kind IN ('stream', 'post') ORDER BY step";
  assert.deepEqual(await column(busy, said), ["stream p1", "stream p2", "post p3", "post p4"]);
  assert.deepEqual(await column(busy, "SELECT sum(fees) FROM rounds"), [2]);
});

Deno.test("seeded word of mouth is posted once by its share of agents, and sways their friends", async () => {
  using box = sandbox();
  const sold = "SELECT count(*) FROM purchases WHERE product_id IN ('p1', 'p2', 'p3') AND round > 2";
  const sales = [];
  for (const opinion of ["bad", "good"]) {
    const interventions = [{ round: 2, wordOfMouth: { products: ["p1", "p2", "p3"], opinion, share: 0.2 } }];
    // Large, and with a strong word, since these three sell once in about 700 turns.
    const told = await box.run({ agents: 10_000, rounds: 5, assumptions: { friends: 4 }, interventions });
    const posts = await query(
      told.folder,
      "SELECT round, stars, count(*) AS posts FROM events WHERE mind = 'scenario' GROUP BY ALL",
    );
    assert.deepEqual(posts, [{ round: 2, stars: opinion === "good" ? 5 : 1, posts: 2000 }]);
    sales.push(...await column(told, sold));
  }
  assert.ok(sales[1] > 2 * sales[0], `${sales}`);
});

Deno.test("an intervention that cannot happen is refused in one line", async () => {
  using box = sandbox();
  const refusals = [
    [{ price: { products: ["p1x"], factor: 0.5 } }, /no product "p1x"; the nearest is "p1"/],
    [{ withdraw: { categories: ["Video Game"] } }, /no category "Video Game"; the nearest is "Video Games"/],
    [{ price: { products: ["p1"] } }, /either `factor` or `to`/],
    [{ campaign: { products: ["p1"], streamers: 9 } }, /Cannot book 9 streamers/],
    [{ wordOfMouth: { products: ["p1"], opinion: "good", agents: [600] } }, /no agent 600/],
    [{ until: 1, launch: GAMES }, /`until` comes before `round`/],
  ];
  for (const [intervention, message] of refusals) {
    await assert.rejects(run(box, { round: 2, ...intervention }), { name: "InputError", message });
  }
});
