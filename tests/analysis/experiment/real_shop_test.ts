import assert from "node:assert/strict";
import { experiment } from "../../../analysis/experiment/experiment.ts";
import { knownGrocer, writeKnownShop } from "../../support/known_shop.ts";
import { sandbox } from "../../support/runs.ts";

const shop = knownGrocer();
const priced = (category, factor) => ({ interventions: [{ round: 1, price: { categories: [category], factor } }] });
const conduct = (box, agents, arms) =>
  experiment({ base: { ...writeKnownShop(box, shop), agents, weeks: 2 }, seeds: 3, sensitivity: false, arms }, {
    out: box.path(),
    workers: 1,
  });
const effectOf = ({ effects }, arm, metric) => effects.find((effect) => effect.arm === arm && effect.metric === metric);

Deno.test("revenue, fees and stock are the real shop's at any number of agents", async () => {
  using box = sandbox();
  const lastWeeks = shop.lines.filter((line) => shop.weekOf(line) >= 34).length / 3;
  const arms = {
    stream: { interventions: [{ round: 1, until: 1, campaign: { products: ["tea-1"], fee: 20_000 } }] },
    scarce: { interventions: [{ round: 1, stock: { products: ["soap-1"], units: 6 } }] },
  };
  for (const agents of [2000, 8000]) {
    const result = await conduct(box, agents, arms);
    assert.deepEqual(result.period, { from: "2024-10-07", to: "2024-10-20" });
    assert.ok(Math.abs(effectOf(result, "stream", "purchases").control / lastWeeks - 1) < 0.25);
    assert.ok(Math.abs(effectOf(result, "stream", "profit").difference + 20_000) < 200);
    const { control, difference } = effectOf(result, "scarce", "target_purchases");
    assert.ok(Math.abs(control + difference - 6) < 1, `${control} ${difference}`);
    assert.match(result.headlines[0].lines[0], /^From 2024-10-07 to 2024-10-20, the shop's profit falls by [\d,]+ \(/);
  }
});

Deno.test("a further arm changes no figure of another, and a price that was never tried is flagged", async () => {
  using box = sandbox();
  const coffee = priced("Coffee", 0.8);
  const [alone, among] = [
    await conduct(box, 1000, { coffee }),
    await conduct(box, 1000, { coffee, tea: priced("Tea", 3) }),
  ];
  for (const part of ["effects", "timeline", "headlines"]) {
    assert.deepEqual(among[part].filter(({ arm }) => arm === "coffee"), alone[part]);
  }
  const flagged = among.headlines.map(({ lines }) =>
    lines.some((line) => /6 products .* beyond the evidence/.test(line))
  );
  assert.deepEqual(flagged, [false, true]);
});
