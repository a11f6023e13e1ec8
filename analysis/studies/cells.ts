import { levelText } from "../experiment/headline.ts";
import type { Metric } from "../experiment/result.ts";
import { estimate } from "../experiment/statistics.ts";

/** A mean over seeds and its 95% margin, such as "12.3% ± 0.4". Seeds without a value are left out. */
export function meanCell(values: unknown[], unit: Metric["unit"] = "number"): string {
  const known = values.filter(Number.isFinite) as number[];
  if (known.length < 2) return "–";
  const { mean, high } = estimate(known);
  const margin = Number(((high - mean) * (unit === "share" ? 100 : 1)).toFixed(9));
  return `${levelText(mean, unit)}${margin ? ` ± ${Number(margin.toPrecision(2))}` : ""}`;
}
