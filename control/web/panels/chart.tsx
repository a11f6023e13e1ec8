/// <reference lib="dom" />
import { plot, type PlotOptions } from "@observablehq/plot";
import type { VNode } from "preact";

/** Blue and orange stay apart for colour-blind readers. */
export const COLOURS = { main: "#3d5bd9", soft: "#8fa3ee", accent: "#e8701a", faint: "#d3d8e1", ink: "#191d27" };

/** The width of a chart in half of the page. It is scaled to the room that it gets. */
const HALF_WIDTH = 570;

/** Draws with Plot into whatever document it is rendered in: the browser's, or the report's. */
export function Chart({ label, options }: { label: string; options: PlotOptions }): VNode {
  const draw = (holder: HTMLElement | null): void => {
    if (!holder) return;
    const svg = plot({ width: HALF_WIDTH, marginTop: 28, ...options, document: holder.ownerDocument });
    // The content security policy forbids Plot's inline style sheet; panels.css stands in for it.
    svg.querySelector("style")?.remove();
    svg.setAttribute("font-size", "11.5");
    svg.removeAttribute("font-family");
    holder.replaceChildren(svg);
  };
  return <figure class="chart" role="img" aria-label={label} ref={draw} />;
}

export function Legend({ entries }: { entries: Record<string, string> }): VNode {
  return (
    <ul class="row legend">
      {Object.entries(entries).map(([name, colour]) => (
        <li key={name}>
          <i style={{ background: colour }} />
          {name}
        </li>
      ))}
    </ul>
  );
}
