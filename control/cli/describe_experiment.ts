import { differenceText, levelText, liftText, metricText, verdictText } from "../../analysis/experiment/headline.ts";
import type { Effect, ExperimentResult } from "../../analysis/experiment/result.ts";
import type { StudyResult } from "../../analysis/studies/result.ts";
import { describeCurve } from "./describe_curve.ts";
import { columns, commandLine, count, duration, printable } from "./terminal.ts";

/** What the terminal shows at the end of an experiment. */
export function describeExperiment(result: ExperimentResult): string {
  const { runs, folder, period } = result;
  const arms = result.headlines.filter(({ lines }) => lines.length > 0).map((headline) =>
    describeArm(result, headline)
  );
  return [
    printable(result.title),
    ...arms,
    `${count(result.agents)} agents, ${result.rounds} rounds${period ? ` from ${period.from} to ${period.to}` : ""}, ` +
    `${result.seeds.length} seeds; ${count(runs.done)} of ${count(runs.total)} runs in ${duration(result.seconds)}`,
    [result.validation.text, ...result.notes, ...spendingText(result.model)].map(printable).join("\n"),
    result.status === "stopped"
      ? `Stopped, so the figures are of the seeds done so far: ${result.reason}\nContinue with:\n  ${
        commandLine("experiment", folder)
      }`
      : `Saved in ${folder}, with each run's figures in by_seed.csv\nTry next:\n  ${commandLine("report", folder)}`,
  ].join("\n\n");
}

function describeArm(result: ExperimentResult, { arm, metrics, lines }: ExperimentResult["headlines"][number]): string {
  const { currency, curve } = result;
  const row = (name: string, effect: Effect): string[] => {
    const { unit } = result.metrics.find(({ name }) => name === effect.metric)!;
    return [
      name,
      levelText(effect.control, unit),
      differenceText(effect, unit),
      liftText(effect),
      verdictText(effect.verdict),
    ];
  };
  const table = (head: string, rows: string[][]): string[] =>
    rows.length ? [columns([[head, "control", "difference (95%)", "lift (95%)", ""], ...rows], "    ")] : [];
  const isOwn = ({ metric }: Effect): boolean => result.metrics.find(({ name }) => name === metric)!.unit === "number";
  const effects = result.effects
    .filter((effect) => effect.arm === arm && (effect.control !== 0 || effect.verdict !== "same" || isOwn(effect)));
  const segments = result.segments?.filter((effect) => effect.arm === arm && effect.metric === metrics[0]) ?? [];
  const actions = result.arms.find(({ name }) => name === arm)?.actions ?? [];
  const tables = [
    ...table(currency ? `money in ${currency}` : "", effects.map((effect) => row(metricText(effect.metric), effect))),
    ...table(`${metrics[0]} by segment`, segments.map((effect) => row(effect.segment, effect))),
  ];
  return [
    [[arm, actions.join(" ")].filter(Boolean).join(": "), ...lines.map((line) => `  ${line}`)].map(printable).join(
      "\n",
    ),
    ...curve && arm === curve.arm ? [describeCurve(curve, currency)] : [],
    ...curve?.keep && arm === curve.arm ? [] : tables,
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
