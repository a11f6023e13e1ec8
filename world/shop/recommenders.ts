import { NONE, type Product } from "../catalogue.ts";
import { Lottery } from "../lottery.ts";
import { Purpose, Random } from "../random.ts";
import { BOUGHT_WITH_COUNT, type ShopView } from "./shop_view.ts";

/** What a recommender may know. Products are indices into `products`. */
export interface RecommenderContext {
  products: Product[];
  view: ShopView;
  /** For each product, an equally long row of those most often bought after it or most like it, padded with NONE. */
  related: Int32Array;
  /** By product, in the orders from before the run. */
  pastSales: ArrayLike<number>;
  /** The run's. */
  seed: number;
}

export interface Shopper {
  id: number;
  /** Its latest products, oldest first. */
  history: Int32Array;
}

/**
 * Lists products for a shopper, best first. The list may be endless: the shop takes what it needs, skips repeats and
 * what is off sale, and fills a short list up at random. Draw from `random` alone, or the run will not replay.
 */
export type Recommender = (shopper: Shopper, random: Random) => Iterable<number>;

/** An async function or generator. It is asked once for each shopper, before the round. */
export type AsyncRecommender = (shopper: Shopper, random: Random) => Promise<Iterable<number>> | AsyncIterable<number>;

/** Called once a round on each worker. A recommender module's default export has this type. */
export type RecommenderFactory = (
  context: RecommenderContext,
) => Recommender | AsyncRecommender | Promise<Recommender | AsyncRecommender>;

/** The share of a personalised page that is not about the shopper's history. Much less, and nobody leaves a category. */
const EXPLORATION = 2 / 3;

/** What follows from the shopper's recent purchases, with some of what sells in general. */
function personalised({ products, view, related }: RecommenderContext, weights = view.popularity): Recommender {
  const width = related.length / products.length;
  const bySales = new Lottery(weights);
  return ({ history }, random) => new PersonalisedList(history, random, related, width, bySales);
}

const BATCH = 6;
const PLACES = new Float64Array(BATCH);

/** An endless list. A generator would do, at several times the cost for each product. */
class PersonalisedList implements IterableIterator<number> {
  readonly #drawn: number[] = new Array(BATCH);
  #taken = BATCH;

  constructor(
    private readonly history: Int32Array,
    private readonly random: Random,
    private readonly related: Int32Array,
    private readonly width: number,
    private readonly bySales: Lottery,
  ) {}

  next(): IteratorResult<number> {
    if (this.#taken === BATCH) this.#draw();
    return { done: false, value: this.#drawn[this.#taken++] };
  }

  /** First where to look, and then the looking, so that the reads wait for memory together. */
  #draw(): void {
    const { history, random, related, width } = this;
    const drawn = this.#drawn;
    for (let at = 0; at < BATCH; at++) {
      const personal = history.length > 0 && random.next() >= EXPLORATION;
      drawn[at] = personal ? recent(history, random) * width + Math.floor(width * random.next() ** 2) : NONE;
      PLACES[at] = random.next();
    }
    for (let at = 0; at < BATCH; at++) if (drawn[at] !== NONE) drawn[at] = related[drawn[at]];
    for (let at = 0; at < BATCH; at++) if (drawn[at] === NONE) drawn[at] = this.bySales.draw(PLACES[at]);
    this.#taken = 0;
  }

  [Symbol.iterator](): this {
    return this;
  }
}

/** To a recommender that learns from clicks, all past sales count as so many of them. */
const PRIOR_CLICKS = 200;

/** Like `personalised`, but what it shows in general goes by past sales and, at this weight, by its own clicks. */
function byClicks(weight: number): (context: RecommenderContext) => Recommender {
  return (context) => {
    const { pastSales, view: { clicks } } = context;
    const prior = Float32Array.from(pastSales, (sales) => sales + 1);
    const total = prior.reduce((sum, own) => sum + own);
    return personalised(context, prior.map((own, product) => PRIOR_CLICKS * own / total + weight * clicks[product]));
  };
}

/** The best-seller list, the same for everyone. */
function popular({ products, view, seed }: RecommenderContext): Recommender {
  const ranked = [...products.keys()].filter((product) => !view.withheld[product]);
  // Ties go by the same lot as in the shop's own ranking.
  const lot = new Random(seed, Purpose.position);
  ranked.sort((a, b) => view.popularity[b] - view.popularity[a] || lot.at(a) - lot.at(b));
  return () => ranked;
}

/** "Customers who bought this also bought", learned from past orders and as the run goes. */
function coPurchase({ view }: RecommenderContext): Recommender {
  return function* ({ history }, random) {
    for (let line = history.length - 1; line >= 0; line--) {
      const start = random.below(BOUGHT_WITH_COUNT);
      for (let slot = 0; slot < BOUGHT_WITH_COUNT; slot++) {
        const product = view.boughtWith[history[line] * BOUGHT_WITH_COUNT + (start + slot) % BOUGHT_WITH_COUNT];
        if (product !== NONE && !history.includes(product)) yield product;
      }
    }
  };
}

function atRandom({ products }: RecommenderContext): Recommender {
  return function* (_shopper, random) {
    while (true) yield random.below(products.length);
  };
}

export const RECOMMENDERS: Record<string, (context: RecommenderContext) => Recommender> = {
  personalised,
  popular,
  "co-purchase": coPurchase,
  random: atRandom,
  learning: byClicks(1),
  frozen: byClicks(0),
  none: () => () => [],
};

/** A product of the history, the later the likelier. */
export function recent(history: Int32Array, random: Random): number {
  return history[Math.floor(history.length * Math.sqrt(random.next()))];
}
