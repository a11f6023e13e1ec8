import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import type { StoredForecast } from "../../report/stored_results.ts";
import { count, money } from "../format.ts";
import { Card, Notes, Table, Tiles } from "./card.tsx";
import { Chart, type ChartOptions, COLOURS } from "./chart.tsx";
import { dateAxis } from "./charts.ts";

const PRODUCTS_DRAWN = 4;
const PRODUCTS_LISTED = 20;

interface Week {
  date: string;
  value: number;
  low?: number;
  high?: number;
}

export function ForecastPanels({ result }: { result: StoredForecast }): VNode {
  const { period, weeks, totals, currency, rows, titles, movers, shortages, notes, agents } = result;
  const sum = (some: typeof rows, field: "units" | "revenue"): number =>
    some.reduce((sum, row) => sum + (row[field] ?? 0), 0);
  const [measure, unit] = totals.revenue ? ["revenue", currency ?? "revenue"] as const : ["units", "units"] as const;
  const byWeek = Array.from(
    Map.groupBy(rows, ({ date }) => date),
    ([date, own]) => ({ date, value: sum(own, measure) }),
  );
  const largest = Array.from(
    Map.groupBy(rows, ({ product_id }) => product_id),
    ([id, own]) => ({ id, own, units: sum(own, "units"), revenue: sum(own, "revenue") }),
  ).sort((a, b) => b[measure] - a[measure]).slice(0, PRODUCTS_LISTED);
  return (
    <>
      <Card title="Forecast" note={`At the real shop's size, from a society of ${count(agents)} agents.`}>
        <p class="verdict">
          From {period.from} to {period.to}, expect{" "}
          {measure === "revenue" ? `revenue of ${money(totals.revenue, currency)}` : `${count(totals.units)} units`}
          {" "}
          from {count(totals.orders)} orders.
        </p>
        <Notes notes={notes} />
      </Card>
      <Tiles
        figures={{
          Revenue: money(totals.revenue, currency),
          Orders: count(totals.orders),
          Units: count(totals.units),
          Buyers: count(totals.buyers),
          "New customers": count(totals.newCustomers),
        }}
      />
      <div class="halves">
        <Card title="The shop, by week">
          <Chart label={`The shop's ${measure} by week`} options={weeksChart(byWeek, unit)} />
        </Card>
        <Card title="Largest movers" note="In units.">
          <Table
            head={["Product", "Forecast", weeks === 1 ? "Last week" : `Last ${weeks} weeks`]}
            rows={movers.map(({ title, units, before }) => [title, count(units), count(before)])}
          />
        </Card>
        {largest.slice(0, PRODUCTS_DRAWN).map(({ id, own }) => (
          <Card key={id} title={titles[id]} note="Units by week, with a 90% interval.">
            <Chart
              label={`Units of ${titles[id]} by week`}
              options={weeksChart(own.map((row) => ({ ...row, value: row.units })), "units")}
            />
          </Card>
        ))}
        <Card title="Best sellers">
          <Table
            head={["Product", "Units", `Revenue${currency ? ` (${currency})` : ""}`]}
            rows={largest.map(({ id, units, revenue }) => [titles[id], count(units), count(revenue)])}
          />
        </Card>
        {shortages.length > 0 && (
          <Card title="Demand above stock">
            <Table
              head={["Product", "Units", "Stock", "Runs out in the week of"]}
              rows={shortages.map(({ title, units, stock, date }) => [title, count(units), count(stock), date])}
            />
          </Card>
        )}
      </div>
    </>
  );
}

function weeksChart(weeks: Week[], unit: string): ChartOptions {
  const x = (_week: Week, at: number): number => at;
  const title = ({ date, value }: Week): string => `${date}: ${count(value)}`;
  return (isSlim) => ({
    height: 220,
    marginLeft: 60,
    marginRight: 32,
    x: dateAxis(weeks.map(({ date }) => date), isSlim),
    y: { label: unit, labelArrow: false, grid: true, zero: true, nice: true, ticks: 5 },
    marks: [
      Plot.ruleX(weeks, { x, y1: "low", y2: "high", stroke: COLOURS.soft, strokeWidth: 6, strokeOpacity: 0.6 }),
      Plot.line(weeks, { x, y: "value", stroke: COLOURS.main, strokeWidth: 2.5 }),
      Plot.dot(weeks, { x, y: "value", fill: COLOURS.main, r: 3.5, title }),
    ],
  });
}
