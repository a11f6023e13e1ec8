import { figure, pricePointText } from "../../analysis/experiment/headline.ts";
import type { PriceCurve } from "../../analysis/experiment/result.ts";
import { columns } from "./terminal.ts";

const WIDTH = 41;

/** Profit against price, drawn in text: a dot for each price, within its band, beside a line at no change. */
export function describeCurve({ metric, points, best }: PriceCurve, currency?: string): string {
  const [least, most] = [Math.min(0, ...points.map(({ low }) => low)), Math.max(0, ...points.map(({ high }) => high))];
  const place = (value: number): number => Math.round((WIDTH - 1) * (value - least) / (most - least || 1));
  const rows = points.map((point, at) => {
    const { gain, low, high } = point;
    const band = Array<string>(WIDTH).fill(" ").fill("─", place(low), place(high) + 1);
    band[place(0)] = "│";
    band[place(gain)] = "●";
    const change = `${figure(gain, true)} (${figure(low, true)} to ${figure(high, true)})`;
    return [pricePointText(point, currency), change, `${band.join("")}${at === best ? " best" : ""}`];
  });
  return columns([["price", `expected change in ${metric} (95%)`, ""], ...rows], "    ");
}
