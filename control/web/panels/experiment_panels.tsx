import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { differenceText, levelText, liftText, metricText, verdictText } from "../../../analysis/experiment/headline.ts";
import type { Effect, ExperimentResult, Metric } from "../../../analysis/experiment/result.ts";
import { count, describeMind } from "../format.ts";
import { BreakdownCards, CurveCard } from "./answer_panels.tsx";
import { Card, Facts, Table, Tiles } from "./card.tsx";
import { Chart, COLOURS, Legend } from "./chart.tsx";
import { intervalChart } from "./interval_chart.ts";
import { describeCost } from "./run_panels.tsx";
import { SettingsText } from "./setup.tsx";

const VERDICT_COLOURS = { higher: COLOURS.main, lower: COLOURS.accent, unclear: "#9aa2b1", same: "#9aa2b1" };
const MOST_TIMELINES = 8;

/** @param settings Its base, arms and seeds, where they are at hand. */
export function ExperimentPanels({ result, settings }: { result: ExperimentResult; settings?: unknown }): VNode {
  const { agents, rounds, seeds, runs, mind, model, headlines, effects, metrics, validation, notes, arms } = result;
  const charted = new Set(["purchases", "revenue", ...headlines.flatMap(({ metrics }) => metrics)]);
  const effectsOf = ({ name }: Metric): Effect[] => effects.filter(({ metric }) => metric === name);
  const figures = {
    Arms: count(arms.length),
    Seeds: count(seeds.length),
    Agents: count(agents),
    Rounds: count(rounds),
    Runs: `${count(runs.done)} of ${count(runs.total)}`,
    "Model cost": describeCost(model),
  };
  return (
    <>
      <Tiles figures={figures} />
      <Card
        title="Findings"
        note="Each arm against the control, with 95% intervals."
        empty={effects.length === 0 && "Too few seeds are finished to compare anything."}
      >
        <ul class="lines">
          {headlines.map(({ arm, lines }) => (
            <li key={arm}>
              <h3>{arm}</h3>
              <p class="muted">{arms.find(({ name }) => name === arm)?.actions?.join(" ")}</p>
              <Sentences lines={lines} />
            </li>
          ))}
        </ul>
        <ul class="notice">{[validation.text, ...notes].map((note) => <li key={note}>{note}</li>)}</ul>
      </Card>
      {result.curve && <CurveCard curve={result.curve} currency={result.currency} />}
      {effects.length > 0 && (
        <>
          <div class="halves">
            {arms.slice(0, MOST_TIMELINES).map(({ name }) => <BreakdownCards key={name} result={result} arm={name} />)}
          </div>
          <Legend
            entries={{
              "Higher than the control": COLOURS.main,
              Lower: COLOURS.accent,
              "Cannot be told from zero": VERDICT_COLOURS.unclear,
            }}
          />
          <div class="halves">
            {metrics.filter((metric) => charted.has(metric.name) && effectsOf(metric).length).map((metric) => (
              <MetricCard key={metric.name} metric={metric} effects={effectsOf(metric)} />
            ))}
            {arms.slice(0, MOST_TIMELINES).map(({ name }) => (
              <TimelineCard key={`arm ${name}`} arm={name} result={result} />
            ))}
          </div>
          <Card title="Every effect">
            <div class="scroll tall">
              <Table
                head={["Metric", "Arm", "Verdict", "Control", "Difference (95% interval)", "Lift"]}
                figures={3}
                rows={metrics.flatMap((metric) =>
                  effectsOf(metric).map((effect, index) => [
                    index === 0 && <b key="metric" title={metric.description}>{metricText(metric.name)}</b>,
                    effect.arm,
                    <span key="verdict" class={effect.verdict}>{verdictText(effect.verdict)}</span>,
                    levelText(effect.control, metric.unit),
                    differenceText(effect, metric.unit),
                    liftText(effect),
                  ])
                )}
              />
            </div>
          </Card>
        </>
      )}
      <Card title="Design">
        <Facts facts={{ Mind: `${mind}: ${describeMind(mind)}`, Seeds: seeds.join(", ") }} />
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

function MetricCard({ metric: { name, description, unit }, effects }: { metric: Metric; effects: Effect[] }): VNode {
  const scale = unit === "share" ? 100 : 1;
  const rows = effects.map(({ arm, difference, low, high, verdict }) => (
    { label: arm, value: scale * difference, low: scale * low, high: scale * high, colour: VERDICT_COLOURS[verdict] }
  ));
  const axis = `Difference from the control's ${levelText(effects[0].control, unit)}${
    unit === "share" ? ", in points" : ""
  }`;
  return (
    <Card title={metricText(name)} note={description}>
      <Chart label={`Effects on ${metricText(name)}`} options={intervalChart(rows, axis)} />
    </Card>
  );
}

function TimelineCard(
  { arm, result: { timeline, headlines } }: { arm: string; result: ExperimentResult },
): VNode | null {
  const targeted = headlines.find((headline) => headline.arm === arm)?.metrics.includes("target_purchases");
  const metric = targeted ? "target_purchases" : "purchases";
  const points = timeline.filter((point) => point.arm === arm && point.metric === metric);
  if (points.length < 2) return null;
  const options: Plot.PlotOptions = {
    height: 200,
    marginLeft: 48,
    marginBottom: 38,
    x: {
      label: "Round",
      labelAnchor: "center",
      labelArrow: false,
      tickFormat: "d",
      ticks: Math.min(points.length - 1, 10),
    },
    y: { label: "Difference", labelArrow: false, grid: true, ticks: 5, nice: true },
    marks: [
      Plot.areaY(points, { x: "round", y1: "low", y2: "high", fill: COLOURS.main, fillOpacity: 0.15 }),
      Plot.ruleY([0]),
      Plot.line(points, { x: "round", y: "difference", stroke: COLOURS.main, strokeWidth: 2 }),
    ],
  };
  return (
    <Card title={`${arm}, round by round`} note={`${metricText(metric)} less the control's, with its 95% interval`}>
      <Chart label={`The effect of ${arm} in each round`} options={options} />
    </Card>
  );
}
