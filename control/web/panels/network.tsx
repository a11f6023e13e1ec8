import * as Plot from "@observablehq/plot";
import graphology from "graphology";
import forceAtlas2 from "graphology-layout-forceatlas2";
import type { VNode } from "preact";
import type { NetworkSample, Spread } from "../../../analysis/tables/spread.ts";
import { count } from "../format.ts";
import { Chart, COLOURS, Legend } from "./chart.tsx";

type Place = { x: number; y: number };
const layouts = new WeakMap<NetworkSample, Map<number, Place>>();

/** Starts from the ring, so the same sample always gets the same picture. */
function layOut({ nodes, friendships }: NetworkSample): Map<number, Place> {
  const graph = new graphology.UndirectedGraph<Place>();
  nodes.forEach(({ agent_id }, index) => {
    const angle = 2 * Math.PI * index / nodes.length;
    graph.addNode(agent_id, { x: 100 * Math.cos(angle), y: 100 * Math.sin(angle) });
  });
  for (const { source, target } of friendships) graph.mergeEdge(source, target);
  // Its declarations describe a default export that a CommonJS module does not have.
  (forceAtlas2 as unknown as typeof forceAtlas2.default).assign(graph, {
    iterations: 150,
    settings: { strongGravityMode: true, gravity: 0.3, scalingRatio: 10, slowDown: 3 },
  });
  return new Map(nodes.map(({ agent_id }) => [agent_id, graph.getNodeAttributes(agent_id)]));
}

interface NetworkProps {
  sample: NetworkSample;
  spread: Spread;
  /** The round to show. */
  round: number;
  /** Where a click on an agent leads. */
  linkTo?: (agent: number) => string;
}

/** The sampled network, coloured by how far a product had spread by a round. */
export function Network({ sample, spread, round, linkTo }: NetworkProps): VNode {
  if (!layouts.has(sample)) layouts.set(sample, layOut(sample));
  const places = layouts.get(sample)!;
  const soFar = <Row extends { round: number }>(rows: Row[]): Row[] => rows.filter((row) => row.round <= round);
  const heard = soFar(spread.heard);
  const [hearers, buyers] = [heard, soFar(spread.bought)].map((rows) => new Set(rows.map(({ agent_id }) => agent_id)));
  const stageOf = (agent: number): number => buyers.has(agent) ? 2 : Number(hearers.has(agent));
  const nodes = sample.nodes.map((node) => ({ ...node, ...places.get(node.agent_id)!, stage: stageOf(node.agent_id) }))
    .sort((a, b) => +a.superstar - +b.superstar || a.stage - b.stage);
  const path = (links: [number, number][], style: Plot.LineOptions): Plot.Line =>
    Plot.line(links.flatMap((ends) => [...ends.map((end) => places.get(end)!), { x: NaN, y: NaN }]), {
      x: "x",
      y: "y",
      ...style,
    });
  const told = (now: boolean): [number, number][] =>
    heard.filter((row) => places.has(row.peer_id) && (row.round === round) === now).map((
      row,
    ) => [row.peer_id, row.agent_id]);
  const scale = Math.min(2, Math.max(1, Math.sqrt(300 / nodes.length)));
  const options: Plot.PlotOptions = {
    width: 780,
    height: 430,
    margin: 10,
    marginTop: 10,
    axis: null,
    r: { type: "identity" },
    marks: [
      path(sample.friendships.map(({ source, target }) => [source, target]), { stroke: "#e6e9ef", strokeWidth: 0.7 }),
      path(told(false), { stroke: COLOURS.soft, strokeWidth: 1, strokeOpacity: 0.6 }),
      path(told(true), { stroke: COLOURS.main, strokeWidth: 1.4, strokeOpacity: 0.8 }),
      Plot.dot(nodes, {
        x: "x",
        y: "y",
        r: ({ superstar, stage }) => scale * (superstar ? 7 : [3, 3.8, 5.2][stage]),
        fill: ({ stage }) => [COLOURS.faint, COLOURS.main, COLOURS.accent][stage],
        stroke: ({ superstar }) => superstar ? COLOURS.ink : "#fff",
        strokeWidth: ({ superstar }) => superstar ? 1.8 : 0.8,
        title: ({ name, agent_id, superstar }) => `${name} (agent ${agent_id}${superstar ? ", superstar" : ""})`,
        href: linkTo && (({ agent_id }) => linkTo(agent_id)),
        // Hundreds of stops would trap the keyboard; the page has a field for opening an agent instead.
        render(index, scales, values, dimensions, context, next) {
          const group = next!(index, scales, values, dimensions, context)!;
          for (const link of group.querySelectorAll("a")) link.setAttribute("tabindex", "-1");
          return group;
        },
      }),
    ],
  };
  const total = (field: "heard" | "bought"): string =>
    count(soFar(spread.totals).reduce((sum, row) => sum + row[field], 0));
  return (
    <>
      <Chart label={`How ${spread.product.title} had spread by round ${round}`} options={options} />
      <div class="row apart">
        <Legend entries={{ "Not reached": COLOURS.faint, "Heard of it": COLOURS.main, "Bought it": COLOURS.accent }} />
        <p class="muted">In the whole society {total("heard")} have heard of it and {total("bought")} have bought it</p>
      </div>
    </>
  );
}

export function describeSample({ nodes, agents }: NetworkSample): string {
  const who = nodes.length < agents
    ? `${count(nodes.length)} of ${count(agents)} agents`
    : `All ${count(agents)} agents`;
  return `${who}; superstars are ringed`;
}
