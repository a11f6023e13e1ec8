import { liftText, verdictText } from "../experiment/headline.ts";
import { CONTROL } from "../experiment/settings.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory } from "./laboratory.ts";
import type { Findings } from "./result.ts";

const METRIC = "tokens_per_turn";

/** Fast memory, pictures and self-consistency each off: what a turn costs, and how well hidden purchases are picked. */
export async function ablation(laboratory: Laboratory): Promise<Findings> {
  const { result, arms, runsOf } = await laboratory.run("experiment");
  const effects = result.effects.filter(({ metric }) => metric === METRIC);
  return {
    findings: laboratory.hasModel
      ? effects.map((effect) => `Tokens with ${effect.arm}: ${verdictText(effect.verdict)}, ${liftText(effect)}.`)
      : ["These devices belong to a language model, and the local mind uses none: give --mind llm to measure them."],
    tables: [{
      title: "Each device off in turn",
      columns: ["arm", "tokens a turn"],
      rows: arms.map((
        arm,
      ) => [arm === CONTROL ? "everything on" : arm, meanCell(runsOf(arm).map(({ metrics }) => metrics[METRIC]))]),
    }],
  };
}
