import assert from "node:assert/strict";
import * as fc from "fast-check";
import { prepareWorld } from "../../workers/prepare/prepare_world.ts";
import { Purpose, Random } from "../../world/random.ts";
import { RECOMMENDERS } from "../../world/shop/recommenders.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { Shop } from "../../world/shop/shop.ts";
import { Storefront } from "../../world/shop/storefront.ts";

const scenario = { ...parseScenario({}), agents: 10 };
const world = await prepareWorld(scenario);
const { products, meaning, demand: { taste, market, reputation } } = world;
const product = fc.nat(products.length - 1);

function storefront(name, change = (_view) => {}) {
  const view = new Shop(world, scenario, new Int32Array(), {
    ...reputation,
    usualSales: market.level,
    peoplePerAgent: 1,
  }).open(1);
  change(view);
  const recommender = RECOMMENDERS[name]({ products, view, related: taste.related, pastSales: taste.sales, seed: 1 });
  return new Storefront(products, view, meaning, recommender, 6);
}

function pagesOf(shop, history, seed, count) {
  const listing = shop.recommend({ id: 0, history: Int32Array.from(history) }, new Random(seed, Purpose.recommend));
  const seen = [];
  for (let page = 0; page < count; page++) seen.push(...listing(seen));
  return seen;
}

for (const name of Object.keys(RECOMMENDERS)) {
  Deno.test(`the ${name} recommender fills pages with new products on sale, whatever it was asked before`, async () => {
    const property = fc.property(fc.array(product), fc.array(product), fc.nat(), (history, withheld, seed) => {
      const open = () => storefront(name, (view) => withheld.forEach((product) => view.withheld[product] = 1));
      const shop = open();
      pagesOf(shop, withheld, seed + 1, 1);
      const shown = pagesOf(shop, history, seed, 3);
      assert.equal(new Set(shown).size, 18);
      assert.ok(shown.every((product) => shop.isOnSale(product)));
      assert.deepEqual(shown, pagesOf(open(), history, seed, 3));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  Deno.test(`the ${name} recommender shows the last product on sale, and then ends`, () => {
    const shop = storefront(name, (view) => view.withheld.fill(1, 1));
    assert.deepEqual(pagesOf(shop, [5], 1, 2), [0]);
  });
}

Deno.test("personalised pages favour the shopper's category, and reach all the others", () => {
  const shop = storefront("personalised");
  const shown = Array.from({ length: 100 }, (_, seed) => pagesOf(shop, [0], seed, 1)).flat();
  const byCategory = Map.groupBy(shown, (product) => products[product].category);
  assert.equal(byCategory.size, 8);
  assert.ok(byCategory.get(products[0].category).length > shown.length / 4);
});
