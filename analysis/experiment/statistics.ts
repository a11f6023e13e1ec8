import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { mean, sampleCovariance, sampleVariance } from "simple-statistics";
import type { Comparison, Estimate, Verdict } from "./result.ts";

/** The mean of two or more independent values, with Student's 95% interval. */
export function estimate(values: number[]): Estimate {
  const centre = mean(values);
  const margin = Math.sqrt(marginFactor(values.length) * sampleVariance(values));
  return { mean: centre, low: centre - margin, high: centre + margin };
}

/** The squared margin of a mean, for each unit of variance. */
function marginFactor(count: number): number {
  return tQuantile(0.975, count - 1) ** 2 / count;
}

/**
 * Compares runs that shared a seed. The run is the unit: agents influence each other, so they are not independent.
 * Pairs that lack a value are left out, and fewer than two give nothing.
 */
export function compare(
  pairs: [control: number | null | undefined, arm: number | null | undefined][],
): Comparison | null {
  const whole = pairs.filter((pair): pair is [number, number] => pair.every(Number.isFinite));
  if (whole.length < 2) return null;
  const controls = whole.map(([control]) => control);
  const differences = whole.map(([control, arm]) => arm - control);
  const { mean: difference, low, high } = estimate(differences);
  const verdict = differences.every((each) => each === 0) ? "same" : verdictOf({ low, high });
  const lift = liftOf(controls, differences);
  return { control: mean(controls), difference, low, high, lift, verdict, seeds: whole.length };
}

export function verdictOf({ low, high }: Pick<Estimate, "low" | "high">): Verdict {
  return low > 0 ? "higher" : high < 0 ? "lower" : "unclear";
}

/** Fieller's interval for a ratio of means. It allows for the control's own luck, and holds 0 just when the difference's does. */
function liftOf(controls: number[], differences: number[]): Comparison["lift"] {
  const factor = marginFactor(controls.length);
  const [control, difference] = [mean(controls), mean(differences)];
  const a = control ** 2 - factor * sampleVariance(controls);
  if (control <= 0 || a <= 0) return null;
  const b = control * difference - factor * sampleCovariance(controls, differences);
  const c = difference ** 2 - factor * sampleVariance(differences);
  const root = Math.sqrt(Math.max(0, b * b - a * c));
  // What is never negative cannot fall by more than all of it.
  const floor = differences.every((each, seed) => controls[seed] + each >= 0) ? -100 : -Infinity;
  return {
    percent: 100 * difference / control,
    low: Math.max(floor, 100 * (b - root) / a),
    high: 100 * (b + root) / a,
  };
}
