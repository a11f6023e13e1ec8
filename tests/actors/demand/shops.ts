import { fitDemand } from "../../../actors/demand/demand.ts";
import { Scorer } from "../../../actors/demand/taste/scorer.ts";
import { buildMeaning, EMBEDDING_DIMENSIONS } from "../../../world/text/meaning.ts";
import { Purpose, Random } from "../../../world/random.ts";
import { normalise } from "../../../world/text/vectors.ts";

export const PRODUCT_COUNT = 120;
const TOPIC_COUNT = 6;

/** Products of one topic are alike in text. */
export const topicOf = (product: number) => product % TOPIC_COUNT;

const random = new Random(1, Purpose.study);
const embeddings = new Float32Array(PRODUCT_COUNT * EMBEDDING_DIMENSIONS).map(() => random.normal() / 40);
for (let product = 0; product < PRODUCT_COUNT; product++) {
  embeddings[product * EMBEDDING_DIMENSIONS + topicOf(product)] += 1;
  normalise(embeddings.subarray(product * EMBEDDING_DIMENSIONS, (product + 1) * EMBEDDING_DIMENSIONS));
}
const meanings = new Map();

export interface Line {
  product: number;
  day?: number;
  quantity?: number;
  paidCents?: number;
  basket?: number;
}

export function ordersOf(customers: Line[][]) {
  const lines = customers.flat();
  let end = 0;
  return {
    offsets: Int32Array.from([0, ...customers.map((own) => end += own.length)]),
    guest: new Uint8Array(customers.length),
    product: Int32Array.from(lines, (line) => line.product),
    day: Float64Array.from(lines, (line) => line.day ?? NaN),
    quantity: Int32Array.from(lines, (line) => line.quantity ?? 1),
    paidCents: Float64Array.from(lines, (line) => line.paidCents ?? NaN),
    basket: Int32Array.from(lines, (line) => line.basket ?? -1),
  };
}

export function fitTo(histories: (number | Line)[][], productCount = PRODUCT_COUNT) {
  const products = Array.from({ length: productCount }, (_, index) => ({
    id: `p${index}`,
    title: `Product ${index}`,
    category: index % 5 ? `Category ${index % 7}` : "",
    brand: index % 4 ? `Brand ${index % 11}` : "",
    description: "",
    priceCents: index % 9 ? 100 * (index % 13) : null,
    costCents: null,
    stock: null,
    image: null,
  }));
  const own = embeddings.subarray(0, productCount * EMBEDDING_DIMENSIONS);
  if (!meanings.has(productCount)) meanings.set(productCount, buildMeaning(own));
  const orders = ordersOf(
    histories.map((all) => all.map((line) => typeof line === "number" ? { product: line } : line)),
  );
  return fitDemand({ products, orders }, meanings.get(productCount));
}

export function scorerAfter(fit: ReturnType<typeof fitTo>, history: number[]) {
  const scorer = new Scorer(fit.taste, fit.kinds);
  scorer.attend(Int32Array.from(history));
  return Object.assign(scorer, { utility: (product) => fit.calibration.appeal[product] + scorer.affinity(product) });
}

export function times<T>(count: number, make: (random: Random, index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(new Random(2, Purpose.study, index), index));
}
