// A recommender of your own. Use it with `--set shop.recommender=examples/own_recommender.ts`, or in an intervention.
import type { RecommenderFactory } from "lmagent";

/** Within the categories that a shopper last bought from, the products that earn the shop the most come first. */
const byMargin: RecommenderFactory = ({ products, view }) => {
  // This part runs once a round, so what all shoppers share belongs here.
  const marginCents = products.map(({ priceCents, costCents }, product) =>
    (priceCents ?? 0) * view.priceFactor[product] - (costCents ?? 0)
  );
  const ranked = [...products.keys()].sort((a, b) => marginCents[b] - marginCents[a]);
  const byCategory = Map.groupBy(ranked, (product) => products[product].category);

  return function* ({ history }, random) {
    for (const bought of history.toReversed()) {
      for (const product of byCategory.get(products[bought].category)!) {
        // Skipping some by lot keeps two visits from looking alike.
        if (random.next() < 0.5) yield product;
      }
    }
  };
};

export default byMargin;
