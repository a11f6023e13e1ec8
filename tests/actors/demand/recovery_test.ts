import assert from "node:assert/strict";
import { mean } from "simple-statistics";
import { elasticityOf } from "../../../actors/demand/elasticity.ts";
import { Market } from "../../../actors/demand/market/market.ts";
import { completeScenario, prepareWorld } from "../../../workers/prepare/prepare_world.ts";
import { Purpose, Random } from "../../../world/random.ts";
import { parseScenario } from "../../../world/settings/scenario.ts";
import { knownGrocer, writeKnownShop } from "../../support/known_shop.ts";
import { sandbox } from "../../support/runs.ts";

async function fit(shop) {
  using box = sandbox();
  const files = writeKnownShop(box, shop);
  return { files, world: await prepareWorld(parseScenario(files), {}) };
}

const shop = knownGrocer();
const { products, lapsing } = shop.rules;
const { files, world } = await fit(shop);
const { estimates } = world.demand.market;
const idsOf = (category) => products.filter((product) => product.category === category).map(({ id }) => id);

/** The log change in the lines of `moved` when `cut` is a fifth cheaper: by the shop's rules, and by the fit. */
function response(cut, moved) {
  const logRatio = (before, after) => {
    const [low, high] = [before, after].map((lines) =>
      products.reduce((sum, { id }, at) => sum + (moved.includes(id) ? lines[at] : 0), 0)
    );
    return Math.log(high / low);
  };
  const real = (factor) => shop.expectedLines(products.map(({ id }) => cut.includes(id) ? factor : 1));
  const fitted = (factor) => {
    const settings = parseScenario({ ...files, interventions: [{ round: 1, price: { products: cut, factor } }] });
    const { pull } = new Market(world, completeScenario(settings, world), new Int32Array()).open(1);
    return pull.map((own, at) => own * world.demand.market.level[at]);
  };
  return { real: logRatio(real(1), real(0.8)), fitted: logRatio(fitted(1), fitted(0.8)) };
}

function assertWithinError(name, { real, fitted }, error) {
  const said = `${name}: ${fitted.toFixed(3)} ± ${error.toFixed(3)} for ${real.toFixed(3)}`;
  assert.ok(Math.abs(fitted - real) < 2 * error && Math.abs(real) > 2 * error, said);
}

const meanOf = (responses) => ({
  real: mean(responses.map(({ real }) => real)),
  fitted: mean(responses.map(({ fitted }) => fitted)),
});

Deno.test("the fit recovers the elasticity within two of its errors", () => {
  const { level } = world.demand.market;
  const real = products.reduce((sum, { id }, at) => sum + level[at] * response([id], [id]).real, 0) /
    level.reduce((sum, own) => sum + own) / -Math.log(0.8);
  const { value, error, source } = elasticityOf(world.demand);
  assert.equal(source, "measured");
  assertWithinError("elasticity", { real, fitted: value }, error);
});

Deno.test("the fit recovers what a cut takes from substitutes", () => {
  const found = meanOf(products.map(({ id, category }) => response([id], idsOf(category).filter((own) => own !== id))));
  // A slope's error, on the scale of the loss that the slope foretells.
  const share = Math.hypot(estimates.kindRivals.error, estimates.nearRivals.error) /
    (estimates.kindRivals.value + estimates.nearRivals.value);
  assertWithinError("substitutes", found, Math.abs(found.fitted) * share);
});

Deno.test("the fit recovers what a cut adds to complements, and adds nothing to strangers", () => {
  const found = meanOf(shop.rules.complements.map(([lead, follower]) => response(idsOf(lead), idsOf(follower))));
  assertWithinError("complements", found, found.fitted * estimates.complements.error / estimates.complements.value);
  assert.ok(Math.abs(response(idsOf("Tea"), idsOf("Soap")).fitted) < 0.03);
});

Deno.test("the fit recovers the chance of lapsing", () => {
  const { value, error } = world.demand.customers.lapsing;
  assertWithinError("lapsing", { real: lapsing, fitted: value }, error);
});

Deno.test("prices that are shuffled in time show no response", async () => {
  const shuffled = knownGrocer();
  const weeks = new Random(1, Purpose.study).permutation(shuffled.factors.length);
  shuffled.factors.splice(0, weeks.length, ...Array.from(weeks, (week) => shop.factors[week]));
  for (const line of shuffled.lines) line.price = shuffled.priceOf(line.product, shuffled.weekOf(line));
  const { value, error, source } = elasticityOf((await fit(shuffled)).world.demand);
  assert.ok(source === "measured" && value < 2 * error + 0.05, `${value} ± ${error}`);
});
