import assert from "node:assert/strict";
import * as fc from "fast-check";
import { persuasion } from "../../../actors/demand/belief.ts";
import { query } from "../../../control/api/simulate.ts";
import { sandbox } from "../../support/runs.ts";

const TEAS = Array.from({ length: 40 }, (_, n) => `t${n}`);
const SOME = TEAS.filter((_, n) => n % 4 === 0);

/** Runs a shop of teas that nobody has bought yet, and gives the lines that some of them sell. */
function teaShop(box, columns = "", cellsOf = (_n) => "") {
  const rows = TEAS.map((id, n) => `${id},Tea,Tea,5${cellsOf(n)}`);
  const products = box.write("products.csv", [`product_id,title,category,price${columns}`, ...rows].join("\n"));
  return async (scenario, ids = SOME, first = 1) => {
    const { folder } = await box.run({ products, agents: 6000, rounds: 5, ...scenario });
    const lines = await query(folder, `SELECT product_id FROM purchases WHERE round >= ${first}`);
    return lines.filter(({ product_id }) => ids.includes(product_id)).length;
  };
}

Deno.test("praise sells, warnings deter, and warnings do not add to later praise", async () => {
  using box = sandbox();
  const sold = teaShop(box);
  const word = (opinion, round, until) => ({ round, until, wordOfMouth: { products: ["t0"], opinion, share: 0.3 } });
  const under = (...interventions) => sold({ interventions, agents: 10_000 }, ["t0"], 3);
  const [usual, praised] = [await under(), await under(word("good", 3))];
  assert.ok(praised > 1.1 * usual && await under(word("bad", 1, 5)) < 0.9 * usual);
  assert.ok(await under(word("bad", 1, 2), word("good", 3)) < 0.9 * praised);
});

Deno.test("a badge sells, but not one that the shop has shown all along", async () => {
  using box = sandbox();
  const sold = teaShop(box, ",sold", (n) => n % 4 ? ",0" : ",100000");
  const usual = await sold({});
  const lift = await sold({ interventions: [{ round: 1, show: { badges: SOME.length } }] }) / usual;
  assert.ok(lift > 1.05 && lift < 1.4, `${lift}`);
  assert.equal(await sold({ shop: { shows: { badges: SOME.length } } }), usual);
});

Deno.test("one star moves sales more than five do, and neither where ratings are hidden", async () => {
  using box = sandbox();
  const sold = teaShop(box);
  const reviewed = (rating, ratings = true) =>
    sold({
      rounds: 2,
      shop: { shows: { ratings } },
      interventions: [{ round: 1, reviews: { products: SOME, rating } }],
    });
  const usual = await sold({ rounds: 2 });
  const [loss, gain] = [usual - await reviewed(1), await reviewed(5) - usual];
  assert.ok(loss > gain && gain > 0, `${loss}, ${gain}`);
  assert.equal(await reviewed(1, false), await reviewed(5, false));
});

Deno.test("hidden quality comes out through reviews and talk", async () => {
  using box = sandbox();
  const sold = teaShop(box, ",rating,reviews", (n) => n % 2 ? ",4.7,0" : ",2.5,0");
  const [good, poor] = [1, 0].map((rest) => TEAS.filter((_, n) => n % 2 === rest));
  const lead = async (scenario) => await sold(scenario, good, 3) / await sold(scenario, poor, 3);
  const [open, closed] = [
    await lead({}),
    await lead({ social: { enabled: false }, shop: { shows: { ratings: false } } }),
  ];
  assert.ok(open > 1.2 * closed && Math.abs(closed - 1) < 0.1, `${open}, ${closed}`);
});

Deno.test("the popular recommender favours no row of a shop without orders", async () => {
  using box = sandbox();
  const products = box.write("teas.csv", ["product_id,title", ...TEAS.map((id) => `${id},Tea`)].join("\n"));
  const winners = new Set();
  for (const seed of [1, 2, 3, 4]) {
    const { folder } = await box.run({ products, agents: 500, rounds: 1, seed, shop: { recommender: "popular" } });
    const shown = await query(folder, "SELECT product_id FROM events WHERE kind = 'view' AND channel = 'recommender'");
    for (const { product_id } of shown) winners.add(product_id);
  }
  assert.ok([...winners].some((id) => TEAS.indexOf(id) >= 30), [...winners].join());
});

Deno.test("up to the voices that are needed each counts for more than the last, and after that for less", () => {
  const property = fc.property(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 10 }), (voices, needed) => {
    const [before, now, after] = [-1, 0, 1].map((step) => persuasion(voices + step, needed));
    assert.equal(after - now > now - before, voices < needed);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
