import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { differenceText, levelText, liftText, metricText, verdictText } from "../../../analysis/experiment/headline.ts";
import type { Effect, ExperimentResult, Metric } from "../../../analysis/experiment/result.ts";
import { dateOf, dayOf } from "../../../world/calendar.ts";
import { count, describeCost, describeMind, sentence } from "../format.ts";
import { BreakdownCards, CurveCard } from "./answer_panels.tsx";
import { Card, Facts, Notes, Table, Tiles } from "./card.tsx";
import { Chart, type ChartOptions, COLOURS, Legend } from "./chart.tsx";
import { dateAxis } from "./charts.ts";
import { intervalChart } from "./interval_chart.ts";
import { SettingsText } from "./setup.tsx";

const VERDICT_COLOURS = { higher: COLOURS.main, lower: COLOURS.accent, unclear: "#9aa2b1", same: "#9aa2b1" };
const MOST_TIMELINES = 8;
const FIRST_METRICS = ["profit", "revenue"];

const isSame = ({ verdict }: Effect): boolean => verdict === "same";

/** @param settings Its base, arms and seeds, where they are at hand. */
export function ExperimentPanels({ result, settings }: { result: ExperimentResult; settings?: unknown }): VNode {
  const { agents, rounds, seeds, runs, mind, model, headlines, effects, validation, notes, arms, currency } = result;
  const metrics = [
    ...new Set([
      ...FIRST_METRICS.flatMap((first) => result.metrics.filter(({ name }) => name === first)),
      ...result.metrics,
    ]),
  ];
  const charted = new Set(["purchases", "revenue", ...headlines.flatMap(({ metrics }) => metrics)]);
  const effectsOf = ({ name }: Metric): Effect[] => effects.filter(({ metric }) => metric === name);
  const isDone = result.status === "done";
  const counts = effects.filter(({ metric }) => metric === "purchases").map(({ seeds }) => seeds);
  const finished = `${[...new Set([Math.min(...counts), Math.max(...counts)])].join(" to ")} of ${count(seeds.length)}`;
  const figures = {
    Arms: count(arms.length),
    Seeds: isDone ? count(seeds.length) : counts.length ? finished : "Too few",
    Agents: count(agents),
    Rounds: count(rounds),
    Runs: `${count(runs.done)} of ${count(runs.total)}`,
    "Model cost": describeCost(model),
  };
  return (
    <>
      <Card
        title="The answer"
        note="Against changing nothing. In brackets, a 95% interval."
        empty={effects.length === 0 && "Too few seeds are finished to compare anything."}
      >
        {!isDone && (
          <p class="fault">
            Unfinished: these figures are of {finished} seeds, and the answer has not yet been tested against
            {result.sensitivity.length ? " all " : " "}its assumptions.
          </p>
        )}
        <ul class="lines">
          {headlines.map(({ arm, lines: [first, ...rest] }) => {
            const actions = arms.find(({ name }) => name === arm)?.actions?.join(" ");
            return (
              <li key={arm}>
                <h3>{actions?.startsWith(arm) ? actions : [sentence(arm), actions].filter(Boolean).join(": ")}</h3>
                <p class="verdict">{first}</p>
                <Sentences lines={rest} />
              </li>
            );
          })}
        </ul>
        <Notes notes={[validation.text, ...notes]} />
      </Card>
      {effects.length > 0 && (
        <>
          <div class="halves">
            {result.curve && <CurveCard curve={result.curve} currency={currency} />}
            {metrics.filter((metric) => charted.has(metric.name) && effectsOf(metric).length).map((metric) => (
              <MetricCard key={metric.name} metric={metric} effects={effectsOf(metric)} currency={currency} />
            ))}
            {arms.slice(0, MOST_TIMELINES).flatMap(({ name }) => [
              <BreakdownCards key={`parts ${name}`} result={result} arm={name} />,
              <TimelineCard key={`time ${name}`} arm={name} result={result} />,
            ])}
          </div>
          <Card title="Every effect">
            <Table
              head={["Metric", "Arm", "Verdict", "With no change", "Difference (95% interval)", "Lift"]}
              figures={3}
              rows={metrics.flatMap((metric) =>
                effectsOf(metric).map((effect) => [
                  <b key="metric" title={metric.description}>
                    {metricText(metric.name)}
                    {metric.unit === "money" && currency && ` (${currency})`}
                  </b>,
                  effect.arm,
                  <span key="verdict" class={effect.verdict}>{verdictText(effect.verdict)}</span>,
                  levelText(effect.control, metric.unit),
                  differenceText(effect, metric.unit),
                  liftText(effect),
                ])
              )}
            />
          </Card>
        </>
      )}
      <Tiles figures={figures} />
      <Card title="Design">
        <Facts facts={{ Mind: `${mind}: ${describeMind(mind)}`, Seeds: isDone && seeds.join(", ") }} />
        <SettingsText settings={settings ?? { arms }} />
      </Card>
    </>
  );
}

/** Findings. An indented line qualifies the one before it. */
export function Sentences({ lines }: { lines: string[] }): VNode {
  return <>{lines.map((line, at) => <p key={at} class={line.startsWith(" ") ? "muted aside" : undefined}>{line}</p>)}
  </>;
}

export function MetricCard(
  { metric: { name, description, unit }, effects, currency }: { metric: Metric; effects: Effect[]; currency?: string },
): VNode {
  const scale = unit === "share" ? 100 : 1;
  const rows = effects.map(({ arm, difference, low, high, verdict }) => (
    { label: arm, value: scale * difference, low: scale * low, high: scale * high, colour: VERDICT_COLOURS[verdict] }
  ));
  const axis = `Difference from the control's ${levelText(effects[0].control, unit)}${
    unit === "share" ? ", in points" : unit === "money" && currency ? ` ${currency}` : ""
  }`;
  return (
    <Card
      title={sentence(metricText(name)).replaceAll("_", " ")}
      note={description}
      empty={effects.every(isSame) && "No change was seen in any seed."}
    >
      <Chart label={`Effects on ${metricText(name)}`} options={intervalChart(rows, axis)} />
      <Legend
        entries={{ Higher: COLOURS.main, Lower: COLOURS.accent, "Cannot be told from zero": VERDICT_COLOURS.unclear }}
      />
    </Card>
  );
}

function TimelineCard(
  { arm, result: { timeline, headlines, period, rounds } }: { arm: string; result: ExperimentResult },
): VNode | null {
  const targeted = headlines.find((headline) => headline.arm === arm)?.metrics.includes("target_purchases");
  const metric = targeted ? "target_purchases" : "purchases";
  const points = timeline.filter((point) => point.arm === arm && point.metric === metric);
  if (points.length < 2 || points.every(isSame)) return null;
  const days = period && Math.round((dayOf(period.to) + 1 - dayOf(period.from)) / rounds);
  const labels = points.map(({ round }) => days ? dateOf(dayOf(period.from) + (round - 1) * days) : `Round ${round}`);
  const x = (_point: unknown, at: number): number => at;
  const options: ChartOptions = (isSlim) => ({
    height: 200,
    marginLeft: 48,
    marginRight: 32,
    x: dateAxis(labels, isSlim),
    y: { label: "Difference", labelArrow: false, grid: true, ticks: 5, nice: true },
    marks: [
      Plot.areaY(points, { x, y1: "low", y2: "high", fill: COLOURS.main, fillOpacity: 0.15 }),
      Plot.ruleY([0]),
      Plot.line(points, { x, y: "difference", stroke: COLOURS.main, strokeWidth: 2 }),
    ],
  });
  return (
    <Card title={`${sentence(metricText(metric))} over time`} note={`${sentence(arm)}. The band is a 95% interval.`}>
      <Chart label={`The effect of ${arm} in each round`} options={options} />
    </Card>
  );
}
