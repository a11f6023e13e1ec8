import type { ShopData } from "../../world/catalogue.ts";
import { Purpose, Random } from "../../world/random.ts";

/** The stars that shoppers expect of a product which they know nothing of, and how many reviews that is worth. */
export const EXPECTED_STARS = 4.1;
const EXPECTATION_REVIEWS = 3;
/** The standard deviation of products' qualities, in stars. */
const QUALITY_SPREAD = 0.5;
/** A rating that comes without a count of reviews is taken to be of so many. */
const UNCOUNTED_REVIEWS = 10;
/** A past purchase has made a product known by this much of a review. */
const WORD_PER_LINE = 0.3;

/** What is known of each product at the start. Arrays are by product. */
export interface Reputation {
  /** The mean of its stars; NaN where the files give none. */
  stars: Float32Array;
  /** How many reviews its page shows. */
  reviews: Int32Array;
  /** The sales count that its page would show. */
  sold: Int32Array;
  /** How many of its lines shoppers have bought. The more, the less a new word moves them. */
  familiarity: Float32Array;
}

/** @param sales By product, its past lines. */
export function findReputation({ products, orders }: ShopData, sales: Float32Array): Reputation {
  const [totals, counts] = [new Float64Array(products.length), new Int32Array(products.length)];
  orders.stars?.forEach((stars, line) => {
    totals[orders.product[line]] += stars;
    counts[orders.product[line]] += Number(stars > 0);
  });
  const hasCounts = products.some(({ sold }) => sold !== undefined);
  return {
    stars: Float32Array.from(products, ({ rating }, at) => rating ?? totals[at] / counts[at]),
    reviews: Int32Array.from(products, ({ rating, reviews }, at) => rating ? reviews ?? UNCOUNTED_REVIEWS : counts[at]),
    sold: Int32Array.from(products, ({ sold }, at) => sold ?? (hasCounts ? 0 : sales[at])),
    familiarity: sales,
  };
}

/**
 * The mean stars that a product's buyers will give it. What its reviews leave unknown is drawn from the seed. A rating
 * with no reviews behind it is the quality itself, which nobody in the run knows yet.
 */
export function qualityOf({ stars, reviews }: Reputation, product: number, seed: number): number {
  if (reviews[product] === 0 && stars[product]) return stars[product];
  const unknown = EXPECTATION_REVIEWS / (EXPECTATION_REVIEWS + reviews[product]);
  const mean = unknown * EXPECTED_STARS + (1 - unknown) * (stars[product] || 0);
  const drawn = mean + QUALITY_SPREAD * Math.sqrt(unknown) * new Random(seed, Purpose.quality, product).normal();
  return Math.max(1, Math.min(5, drawn));
}

/**
 * The stars that shoppers believe a product deserves. They start from what they expect of any product, know it as far
 * as it has sold, and add the reviews that they are shown.
 */
export function believedStars(
  reputation: Reputation,
  product: number,
  quality: number,
  shownStars: number,
  shownReviews: number,
): number {
  const word = Math.max(0, WORD_PER_LINE * reputation.familiarity[product] - reputation.reviews[product]);
  return (EXPECTATION_REVIEWS * EXPECTED_STARS + word * quality + shownStars) /
    (EXPECTATION_REVIEWS + word + shownReviews);
}
