import type { HybridReport } from "../../actors/minds/hybrid/report.ts";
import { count, percent } from "./terminal.ts";

/** A hybrid run's section of the terminal's summary: its title and rows. */
export function describeHybrid({ panel, firstRoundPanel, predictions }: HybridReport): [string, string[][]] {
  const rows = predictions.map(({ question, answers, fitted, local }) => [
    question,
    count(answers),
    ...[fitted, local].map(({ hitRate }) => percent(hitRate)),
    ...[fitted, local].map(({ brier }) => brier.toFixed(3)),
  ]);
  return [
    `Unseen answers of the panel (${count(panel)} agents, ${count(firstRoundPanel)} in round 1)`,
    rows.length ? [["", "answers", "fit's hits", "local hits", "fit's Brier", "local Brier"], ...rows] : [],
  ];
}
