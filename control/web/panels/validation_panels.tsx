import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import {
  type Concentration,
  type Copurchase,
  DECOYS,
  isScored,
  type Prediction,
  SETTINGS,
  type StoredValidation,
} from "../../../analysis/validation/result.ts";
import { figure } from "../../../analysis/experiment/headline.ts";
import { count, describeCost, describeMind } from "../format.ts";
import { Card, Facts, Table, Tiles } from "./card.tsx";
import { Chart, COLOURS, Legend } from "./chart.tsx";
import { CONCENTRATION_AXES } from "./charts.ts";
import { intervalChart } from "./interval_chart.ts";
import { TrustCard } from "./trust.tsx";
import { BacktestPanels, BASELINE_COLOUR } from "./backtest_panels.tsx";

const DECOY_NOTES = {
  uniform: "The other products of each case are drawn evenly.",
  popular: "The other products are drawn by their sales, so popularity alone is no help.",
};

export function ValidationPanels({ result }: { result: StoredValidation }): VNode {
  const { shop, backtest, prediction, copurchase, concentration, society, fit, mind, seed, model } = result;
  const facts = {
    Mind: `${mind}: ${describeMind(mind)}`,
    Note: result.notes?.join(" ") ?? null,
    Seed: String(seed),
    Society: society &&
      `${count(society.agents)} agents, ${society.rounds} rounds, ${count(society.purchases)} purchases`,
    Elasticity: fit.elasticity === null ? "The orders cannot tell" : figure(fit.elasticity),
    "Days a round": fit.daysPerRound !== null && figure(fit.daysPerRound),
    "Fitted weights": Object.entries(fit.weights).map(([name, weight]) => `${name} ${figure(weight)}`).join("; "),
  };
  return (
    <>
      <TrustCard result={result} />
      <Tiles
        figures={{
          Products: count(shop.products),
          Customers: count(shop.customers),
          "Real purchases": count(shop.purchases),
          "Model cost": describeCost(model),
        }}
      />
      {backtest &&
        (isScored(backtest) ? <BacktestPanels {...backtest} /> : <Card title="Backtest" empty={backtest.message} />)}
      {isScored(prediction)
        ? <PredictionCards {...prediction} />
        : <Card title="Purchase prediction" empty={prediction.message} />}
      <div class="halves">
        {isScored(copurchase)
          ? <CopurchaseCard {...copurchase} />
          : <Card title="Bought together" empty={copurchase.message} />}
        {isScored(concentration)
          ? <ConcentrationCard {...concentration} />
          : <Card title="Concentration" empty={concentration.message} />}
      </div>
      <Card title="Set-up">
        <Facts facts={facts} />
      </Card>
    </>
  );
}

function PredictionCards({ methods, customers }: Prediction): VNode {
  return (
    <div class="halves">
      {DECOYS.map((decoys) => {
        const intervals = methods.map(({ method, role, [decoys]: { average } }) => (
          {
            ...average,
            label: method,
            value: average.percent,
            colour: role === "mind" ? COLOURS.main : BASELINE_COLOUR,
          }
        ));
        const rows = methods.map((
          { method, [decoys]: scores },
        ) => [method, ...[...SETTINGS, "average" as const].map((name) => scores[name]?.percent.toFixed(1))]);
        return (
          <Card
            key={decoys}
            title={`Purchase prediction, ${decoys} decoys`}
            note={`${count(customers)} customers. ${DECOY_NOTES[decoys]}`}
          >
            <Chart
              label="Accuracy by method"
              options={intervalChart(intervals, "Percent of hidden purchases picked, with 95% interval")}
            />
            <Table head={["Method", ...SETTINGS, "Average"]} rows={rows} />
          </Card>
        );
      })}
    </div>
  );
}

function CopurchaseCard({ pairs, spearman, ceiling, floor }: Copurchase): VNode {
  const options: Plot.PlotOptions = {
    height: 330,
    marginBottom: 40,
    grid: true,
    inset: 8,
    x: { label: "PMI among real customers" },
    y: { label: "PMI among agents", labelArrow: false },
    marks: [
      Plot.dot(pairs, {
        x: "real",
        y: "simulated",
        fill: COLOURS.main,
        fillOpacity: 0.65,
        title: ({ a, b }) => `${a}\n${b}`,
      }),
    ],
  };
  const note =
    `Each dot is a pair of categories. Rank correlation ${spearman.toFixed(2)}; other real customers reach ` +
    `${ceiling.toFixed(2)}, and shuffled purchases ${floor.toFixed(2)}.`;
  return (
    <Card title="Bought together" note={note}>
      <Chart label="Simulated against real PMI" options={options} />
    </Card>
  );
}

function ConcentrationCard({ shares, purchases }: Concentration): VNode {
  const line = (y: string, stroke: string) =>
    Plot.line(shares, { x: "k", y, stroke, strokeWidth: 2.5, marker: "circle" });
  const marks = [line("real", COLOURS.accent), line("simulated", COLOURS.main)];
  const options = {
    ...CONCENTRATION_AXES,
    y: { ...CONCENTRATION_AXES.y, domain: undefined, zero: true, nice: true },
    marks,
  };
  return (
    <Card title="Concentration" note={`Both sides with ${count(purchases)} purchases.`}>
      <Chart label="Simulated and real concentration" options={options} />
      <Legend entries={{ Agents: COLOURS.main, "Real customers": COLOURS.accent }} />
    </Card>
  );
}
