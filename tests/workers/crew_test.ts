import assert from "node:assert/strict";
import { writeSyntheticShop } from "../../bench/support/synthetic_shop.ts";
import { BANK_TEXTS } from "../../memory/bank.ts";
import { Crew, isLarge } from "../../workers/prepare/crew.ts";
import { learnShop } from "../../workers/prepare/prepare_world.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { Purpose, Random } from "../../world/random.ts";
import { buildMeaning, EMBEDDING_DIMENSIONS } from "../../world/text/meaning.ts";
import { sandbox } from "../support/runs.ts";

Deno.test("a large shop gets the same fit and calibration on this thread and on three workers", async () => {
  using box = sandbox();
  const { products, orders } = await loadShop(await writeSyntheticShop(box.path(""), 2500));
  const random = new Random(1, Purpose.study);
  const vectors = ({ length }) => new Float32Array(length * EMBEDDING_DIMENSIONS).map(() => random.normal() / 20);
  const shop = { products, orders, meaning: buildMeaning(vectors(products)), bank: vectors(BANK_TEXTS) };
  assert.ok(isLarge(shop));
  using crew = new Crew(3);
  const [alone, shared] = [await learnShop(shop), await learnShop(shop, { crew })];
  assert.notEqual(alone.demand.calibration.visits, 1);
  assert.deepEqual(shared.demand, alone.demand);
});

Deno.test("a signal stops a crew in the middle of its work, and refuses any more", async () => {
  const controller = new AbortController();
  using crew = new Crew(2, controller.signal);
  const endless = () => (controller.abort(), new Promise(() => {}));
  await assert.rejects(crew.share(2, endless), { name: "StopError" });
  await assert.rejects(crew.each(assert.fail), { name: "StopError" });
});

Deno.test("a worker's failure reaches the caller", async () => {
  using crew = new Crew(2);
  await assert.rejects(crew.share(1, (fitter) => fitter.pilot(undefined, 10, 1)), /undefined/);
});
