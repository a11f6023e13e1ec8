import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import type { ProductShares, WorldScores } from "../../../analysis/studies/result.ts";
import { Card } from "./card.tsx";
import { Chart, COLOURS } from "./chart.tsx";

const TITLES: Record<WorldScores["display"], string> = {
  none: "With no sight of others",
  counts: "With sales counts",
  ranked: "With a list ranked by sales",
};

/** Each product's share in every world against its appeal, on the same axes for every display. */
export function WorldsPanels({ products }: { products: ProductShares[] }): VNode {
  const dots = products.flatMap(({ shares, ...product }) => shares.map((share) => ({ ...product, share })));
  const [mostAppeal, mostShare] = (["appeal", "share"] as const)
    .map((field) => dots.reduce((most, dot) => Math.max(most, dot[field]), 0));
  return (
    <div class="halves">
      {Array.from(
        Map.groupBy(dots, ({ display }) => display),
        ([display, own]) => (
          <Card
            key={display}
            title={TITLES[display]}
            note="A dot is one product in one world. On the line, it sells as it appeals."
          >
            <Chart
              label={`Share against appeal: ${TITLES[display]}`}
              options={{
                height: 300,
                marginBottom: 40,
                grid: true,
                x: {
                  label: "Appeal: expected share, from the orders",
                  domain: [0, mostAppeal],
                  tickFormat: "~%",
                  ticks: 5,
                },
                y: { label: "Share in a world", domain: [0, mostShare], tickFormat: "~%", ticks: 5, labelArrow: false },
                marks: [
                  Plot.line([[0, 0], [mostAppeal, mostAppeal]], { stroke: COLOURS.accent, clip: true }),
                  Plot.dot(own, {
                    x: "appeal",
                    y: "share",
                    r: 2.5,
                    fill: COLOURS.main,
                    fillOpacity: 0.5,
                    title: "title",
                  }),
                ],
              }}
            />
          </Card>
        ),
      )}
    </div>
  );
}
