import assert from "node:assert/strict";
import { query } from "../../../control/api/simulate.ts";
import { loadShop } from "../../../world/import/load_shop.ts";
import { BUILT_IN_PRODUCTS, sandbox } from "../../support/runs.ts";

const near = (actual, wanted, tolerance) =>
  assert.ok(Math.abs(actual / wanted - 1) < tolerance, `${actual} for ${wanted}`);

Deno.test("a length of round is refused where the orders have no dates", async () => {
  using box = sandbox();
  await assert.rejects(box.run({ products: BUILT_IN_PRODUCTS, daysPerRound: 7 }), /needs orders with dates/);
});

Deno.test("the strongest word and the lowest price neither hang a round nor sell without end", async () => {
  using box = sandbox();
  const mostUnder = async (intervention) => {
    const scenario = {
      products: BUILT_IN_PRODUCTS,
      agents: 200,
      rounds: 4,
      assumptions: { friends: 10, elasticity: 10 },
    };
    const { folder } = await box.run({ ...scenario, interventions: [{ round: 1, ...intervention }] });
    return (await query(folder, "SELECT max(quantity) AS most FROM purchases WHERE product_id = 'p3'"))[0].most;
  };
  const most = await mostUnder({ wordOfMouth: { products: ["p3"], opinion: "good", share: 1 } });
  assert.ok(most >= 1 && most < 20, `${most}`);
  assert.ok(await mostUnder({ price: { products: ["p3"], factor: 0.001 } }) > most);
});

Deno.test("a price factor moves demand by about its power of minus the elasticity", async () => {
  using box = sandbox();
  const products = (await loadShop()).products.filter((_, at) => at % 16 === 0).map(({ id }) => id);
  const sold = async (factor) => {
    const interventions = [{ round: 1, price: { products, factor } }];
    const scenario = { products: BUILT_IN_PRODUCTS, agents: 40_000, rounds: 1, assumptions: { elasticity: 2 } };
    const { folder } = await box.run({ ...scenario, interventions });
    return (await query(folder, "FROM purchases")).filter(({ product_id }) => products.includes(product_id)).length;
  };
  const usual = await sold(1);
  for (const factor of [0.8, 1.25]) near(Math.log(await sold(factor) / usual) / Math.log(factor), -2, 0.2);
});

Deno.test("in the built-in shop each kind of contact sells a little, and some categories go together", async () => {
  using box = sandbox();
  const { folder, purchases } = await box.run({ agents: 20_000 });
  const social = await query(folder, "SELECT count(*) AS count FROM purchases WHERE source_id >= 0 GROUP BY channel");
  assert.equal(social.length, 3);
  for (const { count } of social) assert.ok(count < 0.05 * purchases);
  const pairs = await query(folder, "FROM pmi WHERE category_a < category_b ORDER BY pmi DESC LIMIT 3");
  assert.ok(pairs.every(({ pmi }) => pmi > 0), JSON.stringify(pairs));
  const [{ lines }] = await query(folder, "SELECT count(*) / count(DISTINCT order_id) AS lines FROM purchases");
  assert.ok(lines > 1.3, `${lines}`);
});
