import type { Span } from "../../../world/calendar.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { ShopView } from "../../../world/shop/shop_view.ts";
import type { Demand } from "../demand.ts";
import type { Impression } from "./display.ts";
import { EFFECTS, factorsOf, QUANTITY_EFFECTS, type Slopes } from "./effects.ts";
import { HOST_COUNT } from "./launches.ts";
import { sumOf, trafficOf } from "./levels.ts";
import { type Aftermath, Offers } from "./offers.ts";
import { weekOfYear } from "./seasons.ts";

/** Without dates, what lasts at home is used up as if a round were this many days. */
const UNDATED_ROUND_DAYS = 7;
/**
 * The share of a new product's sales that it takes from those like it (van Heerde, Leeflang and Wittink 2004). The more
 * it is a copy, the more of the rest it takes too.
 */
const TAKEN_FROM_RIVALS = 1 / 3;
/** A new product finds at most one buyer for each buyer of a product like it. The others come from the whole shop. */
const MOST_RATIO = 1;

/** A new product that is on sale, with its lines for each usual line of another product, or of the whole shop. */
export interface Debut {
  product: number;
  ratio: number;
}

/** What an offer does to demand. Arrays are by product. */
export interface Pulls {
  /** The factor by which it moves a product's lines; 0 where it is off sale. */
  pull: Float32Array;
  /** The part of that which comes as more or fewer visits, the same for all products. */
  traffic: number;
  /** The factor by which it moves a line's units beyond the first. */
  bulk: Float32Array;
  /** By product, or NONE for the whole shop: the new products that find their buyers among its own. */
  debuts: Map<number, Debut[]>;
}

/** What the shop offers in a round and, where that has changed, what it shows. */
export type Offered = Pick<ShopView, "priceFactor" | "featured" | "withheld" | "newProducts"> & Partial<Impression>;

/** Follows a run's offers, round by round, and works out their pulls. */
export class Pulling {
  readonly #offers: Offers;

  constructor(private readonly demand: Demand, private readonly slopes: Slopes, aftermath?: Aftermath) {
    this.#offers = new Offers(demand.kinds, demand.market.level, slopes, aftermath ?? demand.market.aftermath);
  }

  get aftermath(): Aftermath {
    return this.#offers.aftermath;
  }

  next(offered: Offered, span: Span | null): Pulls {
    const { priceFactor, featured, withheld, regard, attention } = offered;
    const { kinds, market: { level, seasons, ordersPerLine } } = this.demand;
    const logPrice = new Float32Array(level.length);
    for (let product = 0; product < level.length; product++) logPrice[product] = Math.log(priceFactor[product]);
    const offer = { featured, withheld, regard, logPrice };
    const scene = this.#offers.next(offer, span ? span.end - span.first : UNDATED_ROUND_DAYS);
    const pull = factorsOf(EFFECTS, this.slopes, scene);
    const week = seasons && span && weekOfYear(seasons, (span.first + span.end) / 2);
    let pulled = 0;
    for (let product = 0; product < pull.length; product++) {
      const season = week === null ? 1 : seasons!.kinds[kinds.kind[product]][week];
      pull[product] *= withheld[product] ? 0 : season * (regard?.[product] ?? 1) * (attention?.[product] ?? 1);
      pulled += pull[product] * level[product];
    }
    const meanPull = pulled / sumOf(level);
    return {
      traffic: trafficOf(meanPull, ordersPerLine),
      bulk: factorsOf(QUANTITY_EFFECTS, this.slopes, scene),
      debuts: this.#debuts(offered.newProducts, pull),
      pull,
    };
  }

  /** Finds buyers for the new products that are on sale, and takes a part of those from `pull`. */
  #debuts(newProducts: Set<number>, pull: Float32Array): Pulls["debuts"] {
    const { launches, market: { level } } = this.demand;
    const debuts: Pulls["debuts"] = new Map();
    const crowding = new Map<number, number>();
    const shopLevel = newProducts.size && sumOf(level);
    for (const product of newProducts) {
      if (launches.level[product] === 0 || pull[product] === 0) continue;
      // Where orders have no dates, taste has given even an unsold product a level, which must not count twice.
      let lines = Math.max(0, launches.level[product] - level[product]) * pull[product];
      pull[product] *= Math.min(1, launches.level[product] / level[product]);
      const first = product * HOST_COUNT;
      const hosts = launches.hosts.subarray(first, first + HOST_COUNT).filter((host) => host !== NONE);
      const perNearness = lines / sumOf(Array.from(hosts, (host, at) => launches.nearness[first + at] * level[host]));
      const taken = TAKEN_FROM_RIVALS + (1 - TAKEN_FROM_RIVALS) * launches.likeness[product];
      hosts.forEach((host, at) => {
        const ratio = Math.min(MOST_RATIO, perNearness * launches.nearness[first + at]);
        debuts.getOrInsert(host, []).push({ product, ratio });
        crowding.set(host, (crowding.get(host) ?? 1) + taken * ratio);
        lines -= ratio * level[host];
      });
      if (lines > 1e-6 * launches.level[product]) {
        debuts.getOrInsert(NONE, []).push({ product, ratio: lines / shopLevel });
      }
    }
    for (const [host, crowd] of crowding) pull[host] /= crowd;
    return debuts;
  }
}
