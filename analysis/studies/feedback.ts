import { differenceText, levelText, verdictText } from "../experiment/headline.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory } from "./laboratory.ts";
import type { Findings } from "./result.ts";

const OVER_THE_RUN = {
  coverage: "The share of the catalogue that was ever recommended",
  sales_gini: "The Gini of all sales",
  click_rate: "The click rate",
};
const BY_ROUND = { coverage: "catalogue shown", top_ten_share: "top ten's share of pages", click_rate: "click rate" };
const ROUNDS_SHOWN = 5;

/** What a recommender that learns from its own clicks does over time, beside one that is frozen. */
export async function feedback(laboratory: Laboratory): Promise<Findings> {
  const { result: { effects, rounds }, arms, runsOf } = await laboratory.run("experiment");
  const shown = new Set(
    Array.from({ length: ROUNDS_SHOWN }, (_, at) => 1 + Math.round((rounds - 1) * at / (ROUNDS_SHOWN - 1))),
  );
  return {
    findings: Object.entries(OVER_THE_RUN).flatMap(([metric, name]) =>
      effects.filter((effect) => effect.metric === metric).map((effect) =>
        `${name} is ${levelText(effect.control, "share")} when frozen. With learning: ${
          verdictText(effect.verdict)
        }, ` +
        `${differenceText(effect, "share")}.`
      )
    ),
    tables: Object.entries(BY_ROUND).map(([column, title]) => ({
      title: `By round: ${title}`,
      columns: ["round", "frozen", "learning"],
      rows: Array.from(shown, (round) => [
        String(round),
        ...arms.map((arm) =>
          meanCell(runsOf(arm).map(({ tables }) => tables.shown.find((row) => row.round === round)?.[column]), "share")
        ),
      ]),
    })),
  };
}
