/**
 * The `count` of some products that a shopper most probably bought, best first.
 *
 * Being a best seller is evidence only if the other options were not shown for being best sellers too, and a list does
 * not say how it was drawn. So sales are taken off each option's utility as far as the rest of this one list looks
 * drawn by sales and not evenly: by Bayes' rule, at even odds.
 * @param exposure By product: the log of how much likelier it is to be drawn by sales than evenly.
 */
export function pickPurchases(
  utilityOf: (product: number) => number,
  exposure: Float32Array,
  options: number[],
  count: number,
): number[] {
  const total = options.reduce((sum, product) => sum + exposure[product], 0);
  const unboughtShare = Math.max(0, options.length - count) / Math.max(1, options.length - 1);
  return options
    .map((product) => {
      const chanceOfBySales = 1 / (1 + Math.exp(-unboughtShare * (total - exposure[product])));
      return { product, score: utilityOf(product) - chanceOfBySales * exposure[product] };
    })
    .sort((left, right) => right.score - left.score || left.product - right.product)
    .slice(0, count)
    .map(({ product }) => product);
}
