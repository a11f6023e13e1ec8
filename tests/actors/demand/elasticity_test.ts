import assert from "node:assert/strict";
import { elasticityOf } from "../../../actors/demand/elasticity.ts";
import { fitTo, times } from "./shops.ts";

/** Twelve weeks of sales, with a season. `sell` gives the lines of one product in one week. */
function estimate(productCount, sell) {
  const lines = times(productCount * 12, (random, index) => {
    const [product, period] = [Math.floor(index / 12), index % 12];
    const usualCount = (20 + product) * (1 + period / 6) * Math.exp(0.1 * random.normal());
    return sell({ random, product, period, usualCount }).map((line) => ({ product, day: 7 * period + 4, ...line }));
  });
  const { value, source } = elasticityOf(fitTo(lines.flat().map((line) => [line]), productCount));
  return source === "measured" ? value : null;
}
const sold = (count, paidCents, quantity = 1) => Array(Math.round(count)).fill({ paidCents, quantity });
const promotions = (elasticity) => ({ random, product, usualCount }) => {
  const factor = random.next() < 0.3 ? 0.75 : 1;
  return sold(usualCount * factor ** -elasticity, (500 + 90 * product) * factor);
};

Deno.test("promotions reveal the elasticity", () => {
  for (const elasticity of [0.8, 2]) assert.ok(Math.abs(estimate(30, promotions(elasticity))! - elasticity) < 0.15);
});

Deno.test("promotions that sell no more give an elasticity near zero, and not the published one", () => {
  assert.ok(Math.abs(estimate(30, promotions(0)) ?? 1) < 0.15);
});

Deno.test("cheap products that sell more say nothing of elasticity", () => {
  assert.equal(estimate(30, ({ product, usualCount }) => sold(usualCount, 5000 - 150 * product)), null);
});

Deno.test("a discount for quantity is not taken for demand", () => {
  const wholesale = (
    { random, usualCount },
  ) => [...sold(usualCount, 500), ...sold(random.next() < 0.3 ? 2 * usualCount : 0, 400, 24)];
  assert.equal(estimate(30, wholesale), null);
});

Deno.test("a sale of the whole shop cannot be told from the season", () => {
  assert.equal(estimate(30, ({ period, usualCount }) => sold(usualCount, period > 8 ? 400 : 500)), null);
});

Deno.test("orders without dates give no elasticity", () => {
  assert.equal(estimate(30, (cell) => promotions(2)(cell).map((line) => ({ ...line, day: NaN }))), null);
});
