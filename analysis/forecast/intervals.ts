import { probit } from "simple-statistics";

/** Above this mean, counting up to a quantile is slow, and a gamma distribution is as good. */
const LARGEST_COUNTED = 200;

/** The least count that a negative binomial of this mean and variance stays at or under with this chance. */
export function countQuantile(mean: number, variance: number, chance: number): number {
  if (mean <= 0) return 0;
  if (mean > LARGEST_COUNTED) {
    // Wilson and Hilferty's cube.
    const spread = variance / (9 * mean ** 2);
    return Math.round(mean * Math.max(0, 1 - spread + probit(chance) * Math.sqrt(spread)) ** 3);
  }
  const success = Math.min(0.999, mean / variance);
  const size = mean * success / (1 - success);
  let [count, own] = [0, success ** size];
  for (let total = own; total < chance; total += own) own *= (size + count) / ++count * (1 - success);
  return count;
}
