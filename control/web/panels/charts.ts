// The charts of a run, as Plot options. The page, the notebook and the report all draw these.
import * as Plot from "@observablehq/plot";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import { figure } from "../../../analysis/experiment/headline.ts";
import { count, percent } from "../format.ts";
import { COLOURS } from "./chart.tsx";

const LETTER_PIXELS = 6.6;
const LONGEST_LABEL = 26;

/** The end of a long label, since categories such as "A > B > C" differ there. */
function shorten(label: unknown): string {
  const text = String(label);
  if (text.length <= LONGEST_LABEL) return text;
  return text.includes(" > ") ? `…${text.slice(1 - LONGEST_LABEL)}` : `${text.slice(0, LONGEST_LABEL - 1)}…`;
}

/** A band axis of labels on the left, with the margin that they need. */
export function labelledRows(labels: unknown[]): Plot.PlotOptions {
  const longest = labels.reduce<number>((most, label) => Math.max(most, shorten(label).length), 0);
  return {
    marginLeft: 16 + LETTER_PIXELS * longest,
    y: { type: "band", domain: [...new Set(labels)], label: null, tickSize: 0, tickFormat: shorten, padding: 0.25 },
  };
}

export function barChart(bars: { label: string; value: number }[], unit: string): Plot.PlotOptions {
  const text = ({ value }: { value: number }): string => figure(value);
  return {
    ...labelledRows(bars.map(({ label }) => label)),
    height: 50 + 30 * bars.length,
    marginTop: 4,
    marginRight: 70,
    marginBottom: 40,
    x: { label: unit, labelAnchor: "center", labelArrow: false, ticks: 5, grid: true },
    marks: [
      Plot.barX(bars, { x: "value", y: "label", fill: COLOURS.main, rx: 2 }),
      Plot.text(bars, { x: ({ value }) => Math.max(value, 0), y: "label", text, textAnchor: "start", dx: 6 }),
    ],
  };
}

export function roundsChart({ byRound, scenario: { rounds, interventions } }: Dashboard): Plot.PlotOptions {
  const marked = [...new Set(interventions.map(({ round }) => round))].filter((round) => round <= rounds);
  const inset = rounds > 100 ? 0 : 2;
  const title = (row: Dashboard["byRound"][number]): string => `Round ${row.round}: ${count(row.purchases)} purchases`;
  return {
    height: 240,
    marginLeft: 56,
    marginBottom: 38,
    x: {
      label: "Round",
      domain: [0.5, rounds + 0.5],
      ticks: Math.min(rounds, 10),
      tickFormat: "d",
      labelAnchor: "center",
      labelArrow: false,
    },
    y: { label: "Purchases", grid: true, ticks: 5, labelArrow: false },
    marks: [
      Plot.rectY(byRound, {
        x1: ({ round }) => round - 0.5,
        x2: ({ round }) => round + 0.5,
        y: "purchases",
        fill: COLOURS.main,
        insetLeft: inset,
        insetRight: inset,
        title,
      }),
      Plot.ruleX(marked.map((round) => round - 0.5), {
        stroke: COLOURS.accent,
        strokeWidth: 2,
        strokeDasharray: "4 3",
      }),
      Plot.ruleY([0]),
    ],
  };
}

/** The axes of a concentration curve. */
export const CONCENTRATION_AXES: Plot.PlotOptions = {
  height: 330,
  marginLeft: 48,
  marginBottom: 40,
  x: {
    type: "log",
    label: "The k best sellers (log scale)",
    labelAnchor: "center",
    labelArrow: false,
    ticks: 5,
    tickFormat: ",d",
  },
  y: { label: "Share of purchases", domain: [0, 1], tickFormat: "%", grid: true, ticks: 5, labelArrow: false },
};

export function concentrationChart({ curve, products }: Dashboard): Plot.PlotOptions {
  const title = ({ k, share }: Dashboard["curve"][number]): string => `Top ${count(k)}: ${percent(share)}`;
  return {
    ...CONCENTRATION_AXES,
    marks: [
      Plot.line(curve, { x: "k", y: ({ k }) => k / products, stroke: COLOURS.faint, strokeWidth: 2 }),
      Plot.line(curve, { x: "k", y: "share", stroke: COLOURS.main, strokeWidth: 2.5 }),
      Plot.dot(curve, { x: "k", y: "share", r: 6, fill: "transparent", title }),
    ],
  };
}

/** Orange above zero and blue below. A cell with no value stays grey. */
export function heatMap(cells: { row: string; column: string; value: number | null }[]): Plot.PlotOptions {
  const rows = labelledRows(cells.map(({ row }) => row));
  const valued = cells.filter(({ value }) => value !== null);
  const most = valued.reduce((most, { value }) => Math.max(most, Math.abs(value!)), 1e-9);
  const [rowCount, columnCount] = [
    new Set(cells.map(({ row }) => row)).size,
    new Set(cells.map(({ column }) => column)).size,
  ];
  const marginBottom = 0.62 * (labelledRows(cells.map(({ column }) => column)).marginLeft! + 10);
  const title = ({ row, column, value }: typeof cells[number]): string =>
    `${row}\n${column}\n${value === null ? "no value" : figure(value)}`;
  const position = { x: "column", y: "row", inset: 0.75, rx: 2, title };
  return {
    ...rows,
    y: { ...rows.y, padding: 0 },
    x: { type: "band", label: null, tickSize: 0, tickRotate: -38, tickFormat: shorten, padding: 0 },
    color: { type: "linear", domain: [-most, 0, most], range: [COLOURS.main, "#fff", COLOURS.accent] },
    height: marginBottom + Math.max(27 * rowCount, 160),
    marginTop: 0,
    marginBottom,
    marks: [
      Plot.cell(cells, { ...position, fill: "#eceef2" }),
      Plot.cell(valued, { ...position, fill: "value" }),
      columnCount > 14 ? null : Plot.text(valued, {
        x: "column",
        y: "row",
        text: ({ value }) => Math.abs(value) < 100 ? value.toFixed(1).replace(/^-(0\.0)$/, "$1") : count(value),
        fill: ({ value }) => value < -0.75 * most ? "#fff" : COLOURS.ink,
        fontSize: 10.5,
        pointerEvents: "none",
      }),
    ],
  };
}
