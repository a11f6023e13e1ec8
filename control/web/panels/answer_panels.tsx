import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { differenceText, levelText, pricePointText, SOURCE_NAMES } from "../../../analysis/experiment/headline.ts";
import type { Effect, ExperimentResult, PriceCurve } from "../../../analysis/experiment/result.ts";
import { sentence } from "../format.ts";
import { Card, Table } from "./card.tsx";
import { Chart, COLOURS } from "./chart.tsx";

/** Profit against price, with its band. */
export function CurveCard(
  { curve: { metric, points, best }, currency }: { curve: PriceCurve; currency?: string },
): VNode {
  const x = ({ price, factor }: PriceCurve["points"][number]): number => price ?? Math.round(100 * factor);
  const money = currency ? ` (${currency})` : "";
  const options: Plot.PlotOptions = {
    height: 260,
    marginLeft: 56,
    marginBottom: 40,
    x: {
      label: points[0].price ? `Price${money}` : "Percent of the regular price",
      ticks: 6,
    },
    y: { label: `Change in ${metric}${money}`, labelArrow: false, grid: true, ticks: 5, nice: true },
    marks: [
      Plot.areaY(points, { x, y1: "low", y2: "high", fill: COLOURS.main, fillOpacity: 0.15 }),
      Plot.ruleY([0]),
      Plot.line(points, { x, y: "gain", stroke: COLOURS.main, strokeWidth: 2 }),
      Plot.dot([points[best]], { x, y: "gain", fill: COLOURS.accent, r: 5 }),
    ],
  };
  const note = `The dot is the best, ${
    pricePointText(points[best], currency)
  }. The band is 95%, for the errors of the estimates.`;
  return (
    <Card title={`Expected ${metric} at each price`} note={note}>
      <Chart label={`The change in ${metric} against the price`} options={options} />
    </Card>
  );
}

/** An arm's leading figure, by where it comes from and by segment. */
export function BreakdownCards({ result, arm }: { result: ExperimentResult; arm: string }): VNode {
  const [metric] = result.headlines.find((headline) => headline.arm === arm)?.metrics ?? [];
  const card = <Part extends Effect>(by: string, parts: Part[] = [], nameOf: (part: Part) => string): VNode | false => {
    const rows = parts.filter((part) => part.arm === arm && part.metric === metric)
      .map((part) => [nameOf(part), levelText(part.control, "money"), differenceText(part, "money")]);
    return rows.length > 0 && (
      <Card
        title={`${sentence(metric)} by ${by}`}
        note={[
          sentence(arm),
          metric !== "purchases" && result.currency && `In ${result.currency}`,
          metric === "profit" && "Before any streamers' fees",
        ].filter(Boolean).join(". ")}
      >
        <Table head={["", "With no change", "Difference (95% interval)"]} figures={1} rows={rows} />
      </Card>
    );
  };
  return (
    <>
      {card("source", result.sources, ({ source }) => SOURCE_NAMES[source])}
      {card("segment", result.segments, ({ segment }) => segment)}
    </>
  );
}
