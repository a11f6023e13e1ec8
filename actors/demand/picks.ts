import type { Scorer } from "./scorer.ts";

/**
 * The `count` of the options that the shopper whom the scorer is attending to most probably bought, best first.
 *
 * Being a best seller is evidence only if the other options were not shown for being best sellers too, and a list does
 * not say how it was drawn. So each option is scored between its utility and its affinity, by Bayes' rule on whether
 * the rest of this one list looks drawn evenly or by sales, at even odds.
 */
export function pickPurchases(scorer: Scorer, options: number[], count: number): number[] {
  const exposures = options.map((product) => scorer.exposure(product));
  const total = exposures.reduce((sum, exposure) => sum + exposure, 0);
  const unboughtShare = Math.max(0, options.length - count) / Math.max(1, options.length - 1);
  return options
    .map((product, index) => {
      const chanceOfBySales = 1 / (1 + Math.exp(-unboughtShare * (total - exposures[index])));
      return { product, score: scorer.utility(product) - chanceOfBySales * exposures[index] };
    })
    .sort((left, right) => right.score - left.score || left.product - right.product)
    .slice(0, count)
    .map(({ product }) => product);
}
