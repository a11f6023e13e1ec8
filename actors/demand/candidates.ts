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
    const offset = random.next();
    for (let at = 0; at < CANDIDATE_COUNT; at++) {
      this.products[at] = this.#drawOne((at + offset) / CANDIDATE_COUNT, random);
    }
    this.#rows.expectToScore(this.products, CANDIDATE_COUNT);
    for (let at = 0; at < CANDIDATE_COUNT; at++) this.chances[at] = this.#chanceOf(this.products[at]);
  }

  /** @param place From 0 to 1: picks the source. Evenly spaced places give each source its share. */
  #drawOne(place: number, random: Random): number {
    for (const { tally, byKind, share } of this.#sources) {
      if (tally.total === 0 || (place -= share) >= 0) continue;
      const drawn = tally.draw(random.next());
      if (!byKind) return drawn;
      return this.#sorted[this.#bySales.draw(random.next(), this.#starts[drawn], this.#starts[drawn + 1])];
    }
    return this.#sorted[this.#bySales.draw(random.next())];
  }

  #chanceOf(product: number): number {
    const { totals } = this.#bySales;
    const starts = this.#starts;
    const kind = this.#rows.kind(product);
    const level = this.demand.market.level[product];
    let chance = 0;
    let rest = 1;
    for (const { tally, byKind, share } of this.#sources) {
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
