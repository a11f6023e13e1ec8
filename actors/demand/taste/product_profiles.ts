import { NONE, type Product } from "../../../world/catalogue.ts";
import { type Meaning, MEANING_DIMENSIONS } from "../../../world/text/meaning.ts";
import { normalise } from "../../../world/text/vectors.ts";
import { type Companions, findCompanions } from "./companions.ts";
import { addLinked, linkTotals, type Sequences } from "./links.ts";
import { type Placement, placeProducts } from "./placement.ts";
import { refine } from "./refine.ts";

/** The leading components of a product's meaning. More would cost time in every turn and predict no better. */
export const TEXT_DIMENSIONS = 16;

/** A purchase counts as recent by this factor for each later purchase of the same customer. */
const RECENT_DECAY = 0.6;
const ERA_SWEEPS = 20;
/** As many links as this tie each product to the middle of the shop's life. */
const ERA_PRIOR = 2;

/** What is known of each product, from which the scorer computes its features. */
export interface ProductProfiles extends Placement, Companions {
  /** Purchases by product. */
  sales: Float32Array;
  /** The log of its sales over the shop's mean, each plus one. */
  popularity: Float32Array;
  /** The log of the share of its sales that came at the end of their buyers' histories, less the shop's. */
  momentum: Float32Array;
  /** How late in the shop's life the product sold, about -2 to 2. */
  era: Float32Array;
  /** The log of its price over the shop's typical price; 0 where it has none. */
  priceLevel: Float32Array;
  /** The first product of the same brand; `NONE` where it has none. */
  brand: Int32Array;
  /** Products × `TEXT_DIMENSIONS`, of unit length. */
  texts: Float32Array;
}

export function learnProfiles(products: Product[], sequences: Sequences, meaning: Meaning): ProductProfiles {
  const sales = new Float32Array(products.length);
  for (const product of sequences.product) sales[product]++;
  const placement = placeProducts(sequences, meaning.similar);
  refine(placement, sequences);
  return {
    ...placement,
    ...findCompanions(sequences, sales),
    sales,
    popularity: sales.map((count) => Math.log((count + 1) / (sequences.product.length / products.length + 1))),
    momentum: momentumOf(sequences, sales),
    era: erasOf(sequences, products.length),
    priceLevel: priceLevelsOf(products),
    brand: groupsOf(products.map(({ brand }) => brand)),
    texts: textsOf(meaning),
  };
}

function momentumOf({ offsets, product }: Sequences, sales: Float32Array): Float32Array {
  const recent = new Float32Array(sales.length);
  for (let customer = 1; customer < offsets.length; customer++) {
    for (let line = offsets[customer] - 1, weight = 1; line >= offsets[customer - 1]; line--, weight *= RECENT_DECAY) {
      recent[product[line]] += weight;
    }
  }
  const usualShare = (recent.reduce((sum, count) => sum + count, 0) + 1) / (product.length + 1);
  return recent.map((count, index) => Math.log((count / usualShare + 1) / (sales[index] + 1)));
}

/**
 * Dates products from the order of purchases alone, since many order files have no dates: the least-squares answer to
 * "each purchase lies one step later than those before it" (HodgeRank), approached by Jacobi sweeps.
 */
function erasOf(sequences: Sequences, count: number): Float32Array {
  const before = linkTotals(sequences, "before", count);
  const after = linkTotals(sequences, "after", count);
  let eras = new Float32Array(count);
  for (let sweep = 0; sweep < ERA_SWEEPS; sweep++) {
    const sums = before.map((total, product) => total - after[product]);
    addLinked(sequences, "before", eras, sums, 1);
    addLinked(sequences, "after", eras, sums, 1);
    eras = sums.map((sum, product) => sum / (before[product] + after[product] + ERA_PRIOR));
  }
  return eras;
}

function priceLevelsOf(products: Product[]): Float32Array {
  const logs = products.flatMap(({ priceCents }) => priceCents ? [Math.log(priceCents)] : []);
  const typical = logs.reduce((sum, value) => sum + value, 0) / logs.length;
  return Float32Array.from(products, ({ priceCents }) => priceCents ? Math.log(priceCents) - typical : 0);
}

function groupsOf(names: string[]): Int32Array {
  const members = Map.groupBy(names.keys(), (product) => names[product]);
  return Int32Array.from(names, (name) => name ? members.get(name)![0] : NONE);
}

function textsOf({ vectors }: Meaning): Float32Array {
  const texts = new Float32Array(vectors.length / MEANING_DIMENSIONS * TEXT_DIMENSIONS);
  for (let product = 0; product * TEXT_DIMENSIONS < texts.length; product++) {
    const start = product * MEANING_DIMENSIONS;
    texts.set(normalise(vectors.slice(start, start + TEXT_DIMENSIONS)), product * TEXT_DIMENSIONS);
  }
  return texts;
}
