import { NONE } from "../../world/catalogue.ts";
import { Lottery } from "../../world/lottery.ts";
import type { Random } from "../../world/random.ts";
import type { Demand } from "./demand.ts";
import { groupCount } from "./kinds.ts";
import type { ProductRows } from "./taste/product_rows.ts";
import type { Scorer } from "./taste/scorer.ts";
import type { Tally } from "./taste/tally.ts";

export const CANDIDATE_COUNT = 10;

/** At most this share of candidates are the shopper's own products. */
const MOST_OWN = 0.5;

/** One way in which a product comes to mind: from a tally of products, or from one of kinds and then by sales. */
interface Source {
  tally: Tally;
  byKind: boolean;
  share: number;
}

/**
 * The few products that come to a shopper's mind for one need. Scoring the whole catalogue would be too slow, so a
 * choice is made among these, each weighted by how unlikely it was to be drawn (McFadden 1978).
 */
export class Candidates {
  readonly products = new Int32Array(CANDIDATE_COUNT);
  /** For each, the chance that one draw gives it. */
  readonly chances = new Float64Array(CANDIDATE_COUNT);
  readonly #sources: Source[];
  /** For each that is yet to be drawn by sales: its kind, if that is settled, and its random number. */
  readonly #kinds = new Int32Array(CANDIDATE_COUNT);
  readonly #places = new Float64Array(CANDIDATE_COUNT);
  readonly #rows: ProductRows;
  /** The products kind by kind, a draw among them by their levels, and where each kind starts. */
  readonly #sorted: Int32Array;
  readonly #bySales: Lottery;
  readonly #starts: Int32Array;

  constructor(private readonly demand: Demand, { times, latest, basket, rows }: Scorer) {
    this.#rows = rows;
    const { kinds: { kind }, market: { level }, taste: { repeatShare } } = demand;
    const own = Math.min(MOST_OWN, repeatShare);
    // What these leave is drawn from the whole shop, by sales.
    this.#sources = [
      { tally: times, byKind: false, share: own },
      { tally: latest.together, byKind: false, share: 0.2 * (1 - own) },
      { tally: latest.kinds, byKind: true, share: 0.2 * (1 - own) },
      { tally: basket.together, byKind: false, share: 0.15 * (1 - own) },
      { tally: basket.kinds, byKind: true, share: 0.15 * (1 - own) },
    ];
    this.#sorted = Int32Array.from(kind.keys()).sort((a, b) => kind[a] - kind[b]);
    this.#bySales = new Lottery(Float32Array.from(this.#sorted, (product) => level[product]));
    this.#starts = new Int32Array(groupCount(kind) + 1);
    this.#sorted.forEach((product, at) => this.#starts[kind[product] + 1] = at + 1);
  }

  /** Draws anew, for the shopper and the basket that the scorer holds. */
  draw(random: Random): void {
    const { products } = this;
    const kinds = this.#kinds;
    const offset = random.next();
    for (let at = 0; at < CANDIDATE_COUNT; at++) {
      const source = this.#sourceAt((at + offset) / CANDIDATE_COUNT);
      const drawn = source ? source.tally.draw(random.next()) : NONE;
      products[at] = source?.byKind ? NONE : drawn;
      kinds[at] = drawn;
      if (products[at] === NONE) this.#places[at] = random.next();
    }
    // In a loop of their own, the draws by sales wait for memory together.
    for (let at = 0; at < CANDIDATE_COUNT; at++) {
      if (products[at] !== NONE) continue;
      const first = kinds[at] === NONE ? 0 : this.#starts[kinds[at]];
      const end = kinds[at] === NONE ? this.#sorted.length : this.#starts[kinds[at] + 1];
      products[at] = this.#sorted[this.#bySales.draw(this.#places[at], first, end)];
    }
    this.#rows.expectToScore(products, CANDIDATE_COUNT);
    for (let at = 0; at < CANDIDATE_COUNT; at++) this.chances[at] = this.#chanceOf(products[at]);
  }

  /** @param place From 0 to 1. Evenly spaced places give each source its share. None stands for the whole shop. */
  #sourceAt(place: number): Source | undefined {
    const sources = this.#sources;
    for (let at = 0; at < sources.length; at++) {
      if (sources[at].tally.total > 0 && (place -= sources[at].share) < 0) return sources[at];
    }
  }

  #chanceOf(product: number): number {
    const { totals } = this.#bySales;
    const starts = this.#starts;
    const kind = this.#rows.kind(product);
    const level = this.demand.market.level[product];
    let chance = 0;
    let rest = 1;
    for (let at = 0; at < this.#sources.length; at++) {
      const { tally, byKind, share } = this.#sources[at];
      if (tally.total === 0) continue;
      rest -= share;
      const own = tally.sums[byKind ? kind : product];
      if (own > 0) {
        chance += share * own / tally.total * (byKind ? level / (totals[starts[kind + 1]] - totals[starts[kind]]) : 1);
      }
    }
    return chance + rest * level / totals[totals.length - 1];
  }
}
