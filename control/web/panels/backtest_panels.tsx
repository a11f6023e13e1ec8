import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { figureRows } from "../../../analysis/validation/backtest/figure_rows.ts";
import {
  type Backtest,
  describeLaunches,
  type NextOrders,
  type PriceCuts,
  WEEK_KINDS,
  type WeekTotals,
} from "../../../analysis/validation/backtest/result.ts";
import { isScored } from "../../../analysis/validation/result.ts";
import { count } from "../format.ts";
import { Card, Table } from "./card.tsx";
import { Chart, type ChartOptions, COLOURS, Legend } from "./chart.tsx";
import { dateAxis, labelledRows } from "./charts.ts";
import { intervalChart } from "./interval_chart.ts";

export const BASELINE_COLOUR = "#9aa2b1";
const METHOD_COLOURS = [COLOURS.main, BASELINE_COLOUR, COLOURS.ink];

export function BacktestPanels(backtest: Backtest): VNode {
  const { period, agents, methods, real, weekly, priceCuts, nextOrders, coveredPercent, unknownPercent } = backtest;
  const { currency, launches } = backtest;
  const names = methods.map(({ method }) => method);
  const note = `${period.from} to ${period.to}, forecast from the orders before by ${count(agents)} agents. ` +
    `${backtest.pricing} WAPE is the summed absolute error over the real total: lower is better.`;
  return (
    <>
      <Card title="Backtest" note={note}>
        <Table head={["", "real", ...names]} rows={figureRows(backtest)} />
        <p class="muted">
          The 90% intervals hold the real units in {coveredPercent.toFixed(1)}% of product-weeks.
          {unknownPercent > 0 &&
            ` WAPE leaves out the ${unknownPercent.toFixed(1)}% of real units that were of products not sold before.`}
        </p>
        {launches && (
          <p>
            <b>Launches.</b> {isScored(launches) ? describeLaunches(launches) : launches.message}
          </p>
        )}
      </Card>
      <div class="halves">
        <WeeklyCard weekly={weekly} field="units" title="Units by week" />
        <WeeklyCard
          weekly={weekly}
          field="revenue"
          title={`Revenue by week${currency ? `, in ${currency}` : ""}`}
          empty={!real.revenue && "No prices."}
        />
      </div>
      <div class="halves">
        <ProductsCard {...backtest} />
        <div class="stack">
          {isScored(priceCuts)
            ? <PriceCutsCard {...priceCuts} methods={names} />
            : <Card title="Price cuts" empty={priceCuts.message} />}
          {isScored(nextOrders)
            ? <NextOrdersCard {...nextOrders} />
            : <Card title="Next orders" empty={nextOrders.message} />}
        </div>
      </div>
    </>
  );
}

interface WeeklyProps {
  weekly: WeekTotals[];
  field: keyof WeekTotals["real"];
  title: string;
  empty?: string | false;
}

function WeeklyCard({ weekly, field, title, empty }: WeeklyProps): VNode {
  const cut = weekly.findIndex(({ forecast }) => forecast);
  const line = (side: "real" | "forecast", stroke: string): Plot.Markish => {
    const points = weekly.flatMap((week, x) => week[side] ? { x, y: week[side][field], date: week.date } : []);
    return [
      Plot.line(points, { x: "x", y: "y", stroke, strokeWidth: 2.5 }),
      Plot.dot(points, { x: "x", y: "y", fill: stroke, r: 3.5, title: ({ date, y }) => `${date}: ${count(y)}` }),
    ];
  };
  const options: ChartOptions = (isSlim) => ({
    height: 260,
    marginLeft: 64,
    marginRight: 32,
    x: dateAxis(weekly.map(({ date }) => date), isSlim),
    y: { label: null, grid: true, zero: true, nice: true, ticks: 5 },
    marks: [
      Plot.ruleX([cut - 0.5], { stroke: BASELINE_COLOUR, strokeDasharray: "4 3" }),
      line("real", COLOURS.accent),
      line("forecast", COLOURS.main),
    ],
  });
  return (
    <Card title={title} note="The forecast saw no order to the right of the dashed line." empty={empty}>
      <Chart label={`${title}, forecast and real`} options={options} />
      <Legend entries={{ Forecast: COLOURS.main, Real: COLOURS.accent }} />
    </Card>
  );
}

function ProductsCard({ products }: Backtest): VNode {
  const most = Math.max(...products.flatMap(({ forecast, real }) => [forecast, real]));
  // Square roots give the luck of small and large counts the same width.
  const scale = { type: "sqrt", domain: [0, most], ticks: 5, tickFormat: ",d", labelArrow: false } as const;
  const options: ChartOptions = (isSlim) => ({
    height: isSlim ? 320 : 520,
    marginLeft: 48,
    marginBottom: 40,
    grid: true,
    inset: 8,
    x: { ...scale, label: "Forecast units" },
    y: { ...scale, label: "Real units" },
    marks: [
      Plot.line([[0, 0], [most, most]], { stroke: BASELINE_COLOUR }),
      Plot.dot(products, {
        x: "forecast",
        y: "real",
        fill: COLOURS.main,
        fillOpacity: 0.5,
        title: ({ title, forecast, real }) => `${title}\nforecast ${count(forecast)}, real ${count(real)}`,
      }),
    ],
  });
  const note = `The ${count(products.length)} largest, over all the weeks. On the line, the forecast is right.`;
  return (
    <Card title="Products" note={note}>
      <Chart label="Forecast against real units, by product" options={options} />
    </Card>
  );
}

function PriceCutsCard({ kinds, methods }: PriceCuts & { methods: string[] }): VNode {
  const dots = kinds.flatMap(({ kind, ratios }) =>
    ratios.map((ratio, at) => ({ label: WEEK_KINDS[kind], ratio, at, title: `${methods[at]}: ${ratio.toFixed(2)}` }))
  );
  const options: ChartOptions = (isSlim) => ({
    ...labelledRows(dots.map(({ label }) => label), isSlim),
    height: 50 + 28 * kinds.length,
    marginTop: 4,
    marginBottom: 40,
    x: {
      label: "Forecast over real units",

      grid: true,
      nice: true,
      ticks: 4,
      inset: 8,
    },
    color: { type: "identity" },
    r: { type: "identity" },
    marks: [
      Plot.ruleX([1], { stroke: COLOURS.accent, strokeWidth: 2 }),
      Plot.dot(dots, {
        x: "ratio",
        y: "label",
        r: ({ at }) => at ? 3.5 : 6,
        fill: ({ at }) => METHOD_COLOURS[at],
        title: "title",
      }),
    ],
  });
  return (
    <Card title="Price cuts" note="Product-weeks, by their price. At 1, the forecast is right.">
      <Chart label="Forecast over real units, by kind of product-week" options={options} />
      <Legend entries={Object.fromEntries(methods.map((method, at) => [method, METHOD_COLOURS[at]]))} />
    </Card>
  );
}

function NextOrdersCard({ customers, picks, methods }: NextOrders): VNode {
  const intervals = methods.map(({ method, precision }, at) => (
    { ...precision, label: method, value: precision.percent, colour: at ? BASELINE_COLOUR : COLOURS.main }
  ));
  const note = `The top ${picks} products for each of ${count(customers)} customers who ordered again.`;
  return (
    <Card title="Next orders" note={note}>
      <Chart
        label="Precision by method"
        options={intervalChart(intervals, "Percent really bought, with 95% interval")}
      />
    </Card>
  );
}
