import * as Plot from "@observablehq/plot";
import { type ChartOptions, COLOURS } from "./chart.tsx";
import { labelledRows } from "./charts.ts";

export interface Interval {
  label: string;
  value: number;
  low: number;
  high: number;
  colour: string;
}

const LINE_PIXELS = 13;

/** A dot and its 95% interval in each row, against a line at zero. */
export function intervalChart(rows: Interval[], unit: string): ChartOptions {
  const style = { y: "label", stroke: "colour", strokeWidth: 2.5 };
  return (isSlim) => {
    // Labels wrap, since the arms of a grid differ only at the end of their names.
    const [lettersALine, lineWidth] = isSlim ? [13, 9] : [20, 15];
    const lines = Math.max(2, ...rows.map(({ label }) => Math.ceil(label.length / lettersALine)));
    return {
      ...labelledRows(rows.map(({ label }) => label), isSlim),
      height: 48 + (4 + LINE_PIXELS * lines) * rows.length,
      marginTop: 4,
      marginBottom: 40,
      x: { label: unit, ticks: isSlim ? 3 : 6, grid: true, nice: true },
      color: { type: "identity" },
      marks: [
        Plot.axisY({ label: null, tickSize: 0, tickFormat: String, lineWidth }),
        Plot.ruleX([0], { stroke: COLOURS.ink }),
        Plot.ruleY(rows, { ...style, x1: "low", x2: "high", strokeLinecap: "round" }),
        Plot.dot(rows, { ...style, x: "value", fill: "#fff", r: 3.5 }),
      ],
    };
  };
}
