import { differenceText, levelText, liftText, verdictText } from "../../analysis/experiment/headline.ts";
import type { Effect, ExperimentResult } from "../../analysis/experiment/result.ts";
import type { StudyResult } from "../../analysis/studies/result.ts";
import { columns, commandLine, count, duration, printable } from "./terminal.ts";

/** What the terminal shows at the end of an experiment. */
export function describeExperiment(result: ExperimentResult): string {
  const { runs, folder } = result;
  const isOwn = ({ metric }: Effect): boolean => result.metrics.find(({ name }) => name === metric)!.unit === "number";
  const arms = result.headlines.filter(({ lines }) => lines.length > 0).map(({ arm, lines }) => {
    const rows = result.effects
      .filter((effect) => effect.arm === arm && (effect.control !== 0 || effect.verdict !== "same" || isOwn(effect)))
      .map((effect) => {
        const { unit } = result.metrics.find(({ name }) => name === effect.metric)!;
        const { metric, control, verdict } = effect;
        return [metric, levelText(control, unit), differenceText(effect, unit), liftText(effect), verdictText(verdict)];
      });
    const table = columns([["metric", "control", "difference (95%)", "lift (95%)", ""], ...rows], "    ");
    return [printable(arm), ...lines.map((line) => `  ${line}`), "", table].join("\n");
  });
  return [
    `${printable(result.title)}: ${
      count(result.agents)
    } agents, ${result.rounds} rounds, ${result.seeds.length} seeds; ` +
    `${count(runs.done)} of ${count(runs.total)} runs in ${duration(result.seconds)}`,
    ...arms,
    [result.validation.text, ...result.notes, ...spendingText(result.model)].map(printable).join("\n"),
    result.status === "stopped"
      ? `Stopped, so the figures are of the seeds done so far: ${result.reason}\nContinue with:\n  ${
        commandLine("experiment", folder)
      }`
      : `Saved in ${folder}, with each run's figures in by_seed.csv\nTry next:\n  ${commandLine("report", folder)}`,
  ].join("\n\n");
}

export function describeStudy(result: StudyResult): string {
  return [
    ...result.findings.length ? [result.findings.map(printable).join("\n")] : [],
    ...result.tables.map((table) => `${printable(table.title)}\n${columns([table.columns, ...table.rows])}`),
    [...result.notes, ...spendingText(result.model)].join("\n"),
    result.status === "stopped"
      ? `Stopped: ${result.reason}\nContinue with:\n  ${commandLine("study", result.folder)}`
      : `Saved in ${result.folder} after ${duration(result.seconds)}. ± is a 95% margin over seeds.`,
  ].join("\n\n");
}

function spendingText({ calls, tokens, usd }: ExperimentResult["model"]): string[] {
  const cost = usd === null ? "" : `, $${usd.toFixed(usd < 1 ? 4 : 2)}`;
  return calls ? [`Model: ${count(calls)} calls, ${count(tokens)} tokens${cost}`] : [];
}
