/// <reference lib="dom" />
import { plot, type PlotOptions } from "@observablehq/plot";
import type { VNode } from "preact";

/** Blue and orange stay apart for colour-blind readers. */
export const COLOURS = { main: "#3d5bd9", soft: "#8fa3ee", accent: "#e8701a", faint: "#d3d8e1", ink: "#191d27" };

/** A chart is scaled to its room, and a report has no script. So it is drawn twice, and panels.css shows one. */
const WIDTHS = { wide: 570, slim: 330 };
const CAPTION_PIXELS = 16;

/** Plot's options, or a function that gives them for a wide or a slim drawing. */
export type ChartOptions = PlotOptions | ((isSlim: boolean) => PlotOptions);

/** Draws with Plot into whatever document it is rendered in: the browser's, or the report's. */
export function Chart({ label, options }: { label: string; options: ChartOptions }): VNode {
  const optionsFor = (size: string): PlotOptions => typeof options === "function" ? options(size === "slim") : options;
  // Under the chart, the name of the x axis can wrap.
  const { width: ownWidth, x: { label: caption } = {} } = optionsFor("wide");
  const draw = (holder: HTMLElement | null): void =>
    holder?.replaceChildren(
      ...Object.entries(ownWidth ? { only: ownWidth } : WIDTHS).map(([size, width]) => {
        const { x, marginBottom, ...rest } = optionsFor(size);
        const svg = plot({
          ...{ width, marginTop: 28, ...rest, x: { ...x, label: null } },
          marginBottom: caption ? marginBottom! - CAPTION_PIXELS : marginBottom,
          document: holder.ownerDocument,
        });
        // The content security policy forbids Plot's inline style sheet; panels.css stands in for it.
        svg.querySelector("style")?.remove();
        svg.setAttribute("class", size);
        svg.setAttribute("font-size", "11.5");
        svg.removeAttribute("font-family");
        return svg;
      }),
    );
  return (
    <figure class="chart" role="img" aria-label={label}>
      <div ref={draw} />
      {caption && <figcaption>{caption}</figcaption>}
    </figure>
  );
}

export function Legend({ entries }: { entries: Record<string, string> }): VNode {
  return (
    <ul class="row legend">
      {Object.entries(entries).map(([name, colour]) => (
        <li key={name}>
          <i style={{ borderColor: colour }} />
          {name}
        </li>
      ))}
    </ul>
  );
}
