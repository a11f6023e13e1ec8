import { HISTORY_LENGTH, recencyShare } from "../../actors/demand/taste/history.ts";
import type { World } from "../../actors/world.ts";
import { historyOf } from "../../world/catalogue.ts";
import { MEANING_DIMENSIONS } from "../../world/text/meaning.ts";
import { dot } from "../../world/text/vectors.ts";
import type { Case } from "./answer_cases.ts";
import { everyCustomer } from "./hold_out.ts";

/** Given a customer's purchases, latest first, scores products. */
type Baseline = (history: Int32Array) => (product: number) => number;

/** Simple rivals of a mind, by name. They know the same orders. Options come shuffled, so a tie goes by lot. */
export function pickByBaselines(world: World, cases: Case[]): Record<string, number[][]> {
  const baselines: Record<string, Baseline> = {
    random: () => () => 0,
    popularity: () => (product) => world.demand.taste.sales[product],
    embedding: embedding(world),
    "collaborative filtering": itemNeighbours(world),
  };
  return Object.fromEntries(
    Object.entries(baselines).map(([name, baseline]) => {
      let attended: { customer: number; score: ReturnType<Baseline> } | undefined;
      return [
        name,
        cases.map(({ customer, options, count }) => {
          if (attended?.customer !== customer) {
            attended = {
              customer,
              score: baseline(historyOf(world.orders, customer).slice(-HISTORY_LENGTH).reverse()),
            };
          }
          const scores = new Map(options.map((product) => [product, attended!.score(product)]));
          return options.toSorted((a, b) => scores.get(b)! - scores.get(a)!).slice(0, count);
        }),
      ];
    }),
  );
}

/** The cosine of a product's text with the purchases', the later the weightier. */
function embedding({ meaning: { vectors } }: World): Baseline {
  const size = MEANING_DIMENSIONS;
  return (latestFirst) => (product) =>
    latestFirst.reduce(
      (sum, own, age) =>
        sum + recencyShare(age, latestFirst.length) * dot(vectors, own * size, vectors, product * size, size),
      0,
    );
}

/** Item kNN: the cosine of a product's buyers with each purchase's, summed. */
function itemNeighbours({ products, orders }: World): Baseline {
  const customers = everyCustomer(orders);
  const buyers = products.map((): number[] => []);
  for (const customer of customers) {
    for (const product of new Set(historyOf(orders, customer))) buyers[product].push(customer);
  }
  return (history) => {
    const kinship = new Float32Array(customers.length);
    for (const own of history) for (const buyer of buyers[own]) kinship[buyer] += 1 / Math.sqrt(buyers[own].length);
    return (product) =>
      buyers[product].reduce((sum, buyer) => sum + kinship[buyer], 0) / Math.sqrt(buyers[product].length || 1);
  };
}
