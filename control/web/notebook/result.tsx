import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { cellText } from "../../../analysis/tables/csv.ts";
import type { Result, Row } from "../../../analysis/tables/open_run.ts";
import { Chart, COLOURS, Legend } from "../panels/chart.tsx";
import { barChart, heatMap } from "../panels/charts.ts";
import type { Cell } from "./saved_cells.ts";

/** How many rows each way of showing them takes. */
export const ROWS_SHOWN: Record<Cell["view"], number> = {
  "table": 500,
  "bars": 30,
  "line": 10_000,
  "heat map": Infinity,
};
const HEAT_MAP_LABELS = 12;
const SERIES_COLOURS = [COLOURS.main, COLOURS.accent, "#14936a", "#9b51c4", "#6b7383", "#c9a400"];

/** A query's result. A chart takes its axes from the order of the columns. */
export function ResultView({ result: { columns, rows: all }, view }: { result: Result; view: Cell["view"] }): VNode {
  const rows = all.slice(0, ROWS_SHOWN[view]);
  if (rows.length === 0) return <p class="empty">No rows.</p>;
  const numeric = columns.filter((name) => rows.every((row) => row[name] === null || typeof row[name] === "number"));
  const [first, second, third] = columns;
  const measures = numeric.filter((name) => name !== first);
  const needs = (shape: string): VNode => <p class="empty">This chart needs {shape}.</p>;
  if (view === "bars") {
    if (measures.length === 0) return needs("a column of labels, then one of numbers");
    const labels = rows.map((row) => cellText(row[first]));
    // Rows of the same label would be stacked into one bar.
    const bars = labels.map((label, index) => ({
      label: labels.indexOf(label) < index ? `${label} (row ${index + 1})` : label,
      value: rows[index][measures[0]] as number ?? 0,
    }));
    return <Chart label={`${measures[0]} by ${first}`} options={barChart(bars, measures[0])} />;
  }
  if (view === "heat map") {
    if (!numeric.includes(third)) return needs("two columns of labels, then one of numbers");
    const [down, across] = [first, second].map((axis) => heaviestLabels(rows, axis, columns[3]));
    const cells = rows.map((row) => ({
      row: cellText(row[first]),
      column: cellText(row[second]),
      value: row[third] as number | null,
    }))
      .filter(({ row, column }) => down.has(row) && across.has(column));
    const chosen = numeric.includes(columns[3]) ? `with the most ${columns[3]}` : "that come first";
    return (
      <>
        <Chart label={`${third} by ${first} and ${second}`} options={heatMap(cells)} />
        {cells.length < rows.length && <p class="muted">Each axis shows the {HEAT_MAP_LABELS} labels {chosen}.</p>}
      </>
    );
  }
  if (view === "line") {
    if (!numeric.includes(first) || measures.length === 0) {
      return needs("a column of numbers for x, then one for each line");
    }
    const series = measures.slice(0, SERIES_COLOURS.length);
    const options: Plot.PlotOptions = {
      height: 300,
      marginLeft: 60,
      marginBottom: 40,
      x: { label: first, ticks: 5 },
      y: { label: series.join(", "), grid: true, zero: true, labelArrow: false },
      marks: series.map((name, index) =>
        Plot.line(rows, { x: first, y: name, sort: first, stroke: SERIES_COLOURS[index], strokeWidth: 2 })
      ),
    };
    return (
      <>
        <Chart label={`${series.join(", ")} by ${first}`} options={options} />
        {series.length > 1 && (
          <Legend entries={Object.fromEntries(series.map((name, index) => [name, SERIES_COLOURS[index]]))} />
        )}
      </>
    );
  }
  const classOf = (name: string): string | undefined => numeric.includes(name) ? "figure" : undefined;
  // Six decimals, or six digits of a number that is small.
  const brief = (value: unknown): unknown =>
    typeof value === "number" ? Number(Math.abs(value) < 1 ? value.toPrecision(6) : value.toFixed(6)) : value;
  return (
    <div class="scroll" tabIndex={0}>
      <table>
        <thead>
          <tr>{columns.map((name) => <th key={name} class={classOf(name)}>{name}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map((name) => <td key={name} class={classOf(name)}>{cellText(brief(row[name]))}</td>)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function heaviestLabels(rows: Row[], axis: string, weight?: string): Set<string> {
  const weights = new Map<string, number>();
  for (const row of rows) {
    const label = cellText(row[axis]);
    weights.set(label, (weights.get(label) ?? 0) + (Number(weight && row[weight]) || 0));
  }
  return new Set([...weights].sort((a, b) => b[1] - a[1]).slice(0, HEAT_MAP_LABELS).map(([label]) => label));
}
