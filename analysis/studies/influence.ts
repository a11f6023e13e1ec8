import { differenceText, headlineOf, liftText, verdictText } from "../experiment/headline.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory } from "./laboratory.ts";
import type { Findings } from "./result.ts";

const METRIC = "target_purchases";

/** One product under no, negative, positive, and positive plus live-stream influence. */
export async function influence(laboratory: Laboratory): Promise<Findings> {
  const { result, arms, runsOf } = await laboratory.run("experiment");
  const { id, title } = laboratory.world.products.find(({ id }) => id === result.targets[0])!;
  const metric = result.metrics.find(({ name }) => name === METRIC)!;
  const effects = result.effects.filter((effect) => effect.metric === METRIC);
  return {
    findings: effects.flatMap((effect) =>
      headlineOf(
        { ...effect, metric: `purchases under ${effect.arm} influence` },
        metric,
        result.sensitivity.filter((each) => each.arm === effect.arm && each.metric === METRIC),
      )
    ),
    tables: [{
      title: `Purchases of ${id}, ${title}`,
      columns: ["influence", "purchases", "difference", "lift", ""],
      rows: arms.map((arm) => {
        const effect = effects.find((each) => each.arm === arm);
        const level = meanCell(runsOf(arm).map(({ metrics }) => metrics[METRIC]));
        return effect
          ? [arm, level, differenceText(effect, "count"), liftText(effect), verdictText(effect.verdict)]
          : ["none", level, "", "", ""];
      }),
    }],
  };
}
