import { probit } from "simple-statistics";

/** Above this mean, counting up to a quantile is slow, and a gamma distribution is as good. */
const LARGEST_COUNTED = 200;

/** The least count that a negative binomial of this mean and variance stays at or under with this chance. */
function countQuantile(mean: number, variance: number, chance: number): number {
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

const TAIL = 0.05;

/**
 * A 90% interval of a count whose mean may also be off by a factor. That widens it on the log scale: as more variance
 * of the count, it would pull the low end of a best seller down to nothing.
 * @param logError The standard error of that factor's log.
 */
export function intervalOf(mean: number, variance: number, logError: number): number[] {
  return [TAIL, 1 - TAIL].map((chance) => {
    const end = countQuantile(mean, variance, chance);
    if (end === 0 || logError === 0) return end;
    const reach = Math.hypot(Math.log(end / mean), probit(chance) * logError);
    return Math.round(mean * Math.exp(chance === TAIL ? -reach : reach));
  });
}
