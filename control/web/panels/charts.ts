// The charts of a run, as Plot options. The page, the notebook and the report all draw these.
import * as Plot from "@observablehq/plot";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import { figure } from "../../../analysis/experiment/headline.ts";
import { count, percent } from "../format.ts";
import { type ChartOptions, COLOURS } from "./chart.tsx";

const LETTER_PIXELS = 6.6;
const LONGEST_LABEL = { wide: 26, slim: 16 };

/** Shortens labels. Categories such as "A > B > C" differ at the end, so that is what they keep. */
function shortener(isSlim: boolean): (label: unknown) => string {
  const longest = LONGEST_LABEL[isSlim ? "slim" : "wide"];
  return (label) => {
    const text = String(label);
    if (text.length <= longest) return text;
    return text.includes(" > ") ? `…${text.slice(1 - longest)}` : `${text.slice(0, longest - 1)}…`;
  };
}

/** A band axis of labels on the left, with the margin that they need. */
export function labelledRows(labels: unknown[], isSlim: boolean): Plot.PlotOptions {
  const shorten = shortener(isSlim);
  const longest = labels.reduce<number>((most, label) => Math.max(most, shorten(label).length), 0);
  return {
    marginLeft: 16 + LETTER_PIXELS * longest,
    y: { type: "band", domain: [...new Set(labels)], label: null, tickSize: 0, tickFormat: shorten, padding: 0.25 },
  };
}

export function barChart(bars: { label: string; value: number }[], unit: string): ChartOptions {
  const text = ({ value }: { value: number }): string => figure(value);
  return (isSlim) => ({
    ...labelledRows(bars.map(({ label }) => label), isSlim),
    height: 50 + 30 * bars.length,
    marginTop: 4,
    marginRight: 60,
    marginBottom: 40,
    x: { label: unit, ticks: isSlim ? 2 : 5, grid: true },
    marks: [
      Plot.barX(bars, { x: "value", y: "label", fill: COLOURS.main, rx: 2 }),
      Plot.text(bars, { x: ({ value }) => Math.max(value, 0), y: "label", text, textAnchor: "start", dx: 6 }),
    ],
  });
}

/** An x axis of places in `dates`, with as many of them as fit. */
export function dateAxis(dates: string[], isSlim: boolean): Plot.ScaleOptions {
  const step = Math.ceil(dates.length / (isSlim ? 3 : 6));
  return { ticks: [...dates.keys()].filter((at) => at % step === 0), tickFormat: (at: number) => dates[at], inset: 8 };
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
export function heatMap(cells: { row: string; column: string; value: number | null }[]): ChartOptions {
  const valued = cells.filter(({ value }) => value !== null);
  const most = valued.reduce((most, { value }) => Math.max(most, Math.abs(value!)), 1e-9);
  const [down, across] = (["row", "column"] as const).map((axis) =>
    [...new Set(cells.map((cell) => cell[axis]))].sort(inOrder)
  );
  const title = ({ row, column, value }: typeof cells[number]): string =>
    `${row}\n${column}\n${value === null ? "no value" : figure(value)}`;
  const position = { x: "column", y: "row", inset: 0.75, rx: 2, title };
  return (isSlim) => {
    const rows = labelledRows(down, isSlim);
    const marginBottom = (isSlim ? 0.87 : 0.62) * (labelledRows(across, isSlim).marginLeft! + 10);
    const tickRotate = isSlim ? -60 : -38;
    return {
      ...rows,
      y: { ...rows.y, padding: 0 },
      x: { type: "band", domain: across, tickSize: 0, tickRotate, tickFormat: shortener(isSlim), padding: 0 },
      color: { type: "linear", domain: [-most, 0, most], range: [COLOURS.main, "#fff", COLOURS.accent] },
      height: marginBottom + Math.max((isSlim ? 20 : 27) * down.length, 160),
      marginTop: 0,
      marginRight: 4,
      marginBottom,
      marks: [
        Plot.cell(cells, { ...position, fill: "#eceef2" }),
        Plot.cell(valued, { ...position, fill: "value" }),
        across.length > (isSlim ? 8 : 14) ? null : Plot.text(valued, {
          x: "column",
          y: "row",
          text: ({ value }) => Math.abs(value) < 100 ? value.toFixed(1).replace(/^-(0\.0)$/, "$1") : count(value),
          fill: ({ value }) => value < -0.75 * most ? "#fff" : COLOURS.ink,
          fontSize: 10.5,
          pointerEvents: "none",
        }),
      ],
    };
  };
}

/** Numbers by their value, and words by the alphabet. */
function inOrder(a: string, b: string): number {
  return Number(a) - Number(b) || a.localeCompare(b, "en", { numeric: true });
}
