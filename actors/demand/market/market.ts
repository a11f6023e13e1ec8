import { type Span, spanOfRound } from "../../../world/calendar.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import { Shop, type ShopState } from "../../../world/shop/shop.ts";
import type { ShopView } from "../../../world/shop/shop_view.ts";
import type { World } from "../../world.ts";
import { peoplePerAgent } from "../customers.ts";
import { slopesFor } from "../elasticity.ts";
import { UNPLANNED_TASTE } from "../shopper.ts";
import { Display } from "./display.ts";
import { EFFECTS, factorsOf, QUANTITY_EFFECTS, type Slopes } from "./effects.ts";
import { type Launch, launchOf } from "./launches.ts";
import { sumOf, trafficOf } from "./levels.ts";
import { type Aftermath, Offers } from "./offers.ts";
import { tradeOn, weekOfYear } from "./seasons.ts";

/** Without dates, what lasts at home is used up as if a round were this many days. */
const UNDATED_ROUND_DAYS = 7;
/** The share of a new product's sales that it takes from those like it (van Heerde, Leeflang and Wittink 2004). */
const TAKEN_FROM_RIVALS = 1 / 3;

/** A round's shop, with what its offers do to demand. Arrays are by product. */
export interface MarketView extends ShopView {
  /** How much usual trade has passed before the round, and by its end. An average day, or an undated round, is 1. */
  clock: Span;
  /** The round's first day and, for each of its days, the trade up to that day's end. Null without dates. */
  days: { first: number; totals: number[] } | null;
  /** The factor by which the offer moves a product's lines; 0 where it is off sale. */
  pull: Float32Array;
  /** The part of that which comes as more or fewer visits, the same for all products. */
  traffic: number;
  /** The factor by which it moves a line's units beyond the first. */
  bulk: Float32Array;
  /** The stars that shoppers believe a product deserves. */
  believedStars: Float32Array;
  /** By product: the new products that take after it, each with its lines for one usual line of that product. */
  debuts: Map<number, { product: number; ratio: number }[]>;
}

/** All that the market must keep between rounds. */
export interface MarketState {
  shop: ShopState;
  aftermath?: Aftermath;
}

/** The shop as the demand model sees it. Every effect that is the same for all shoppers is worked out here, once. */
export class Market {
  readonly shop: Shop;
  readonly #slopes: Slopes;
  readonly #offers: Offers;
  readonly #display: Display;
  readonly #launches = new Map<number, Launch>();
  /** By round, the trade up to its end. */
  readonly #clock = [0];

  constructor(
    private readonly world: World,
    private readonly scenario: Scenario,
    superstars: Int32Array,
    saved?: MarketState,
  ) {
    const { demand, demand: { kinds, market } } = world;
    const trade = {
      ...demand.reputation,
      usualSales: market.level,
      peoplePerAgent: peoplePerAgent(demand.customers, scenario.agents),
    };
    this.shop = new Shop(world, scenario, superstars, trade, saved?.shop);
    this.#display = new Display(world, scenario, this.shop);
    this.#slopes = slopesFor(demand, scenario);
    this.#offers = new Offers(kinds, market.level, this.#slopes, saved?.aftermath ?? market.aftermath);
  }

  get state(): MarketState {
    return { shop: this.shop.state, aftermath: this.#offers.aftermath };
  }

  /** Rounds are opened in order, each once. */
  open(round: number): MarketView {
    const { kinds, market: { level, seasons, ordersPerLine } } = this.world.demand;
    const view = this.shop.open(round);
    const span = spanOfRound(this.scenario, round);
    const { believedStars, regard, attention } = this.#display.since(view);
    const offer = { ...view, regard, logPrice: new Float32Array(view.priceFactor.map(Math.log)) };
    const scene = this.#offers.next(offer, span ? span.end - span.first : UNDATED_ROUND_DAYS);
    const pull = factorsOf(EFFECTS, this.#slopes, scene);
    const week = seasons && span && weekOfYear(seasons, (span.first + span.end) / 2);
    for (let product = 0; product < pull.length; product++) {
      const season = week === null ? 1 : seasons!.kinds[kinds.kind[product]][week];
      pull[product] *= view.withheld[product] ? 0 : season * regard[product] * attention[product];
    }
    const meanPull = sumOf(pull.map((own, product) => own * level[product])) / sumOf(level);
    const debuts = this.#debuts(view, pull);
    while (this.#clock.length <= round) {
      this.#clock.push(this.#clock.at(-1)! + this.#tradeIn(this.#clock.length).at(-1)!);
    }
    return {
      ...view,
      clock: { first: this.#clock[round - 1] ?? 0, end: this.#clock[round] },
      days: span && { first: Math.floor(span.first), totals: this.#tradeIn(round) },
      pull,
      traffic: trafficOf(meanPull, ordersPerLine),
      bulk: factorsOf(QUANTITY_EFFECTS, this.#slopes, scene),
      believedStars,
      debuts,
    };
  }

  /** Running totals, by day of the round. */
  #tradeIn(round: number): number[] {
    const { first, end } = spanOfRound(this.scenario, round) ?? { first: 0, end: 1 };
    const totals: number[] = [];
    for (let day = Math.floor(first); day < end; day++) {
      const share = Math.min(end, day + 1) - Math.max(first, day);
      totals.push((totals.at(-1) ?? 0) + share * tradeOn(this.world.demand.market, day));
    }
    return totals;
  }

  /** Finds buyers for the new products that are on sale, and takes a part of those from `pull`. */
  #debuts(view: ShopView, pull: Float32Array): MarketView["debuts"] {
    const { orders, demand: { taste: { sales }, market: { level } } } = this.world;
    const debuts: MarketView["debuts"] = new Map();
    for (const product of orders.product.length ? this.shop.newProducts : []) {
      if (sales[product] > 0 || view.withheld[product]) continue;
      const launch = this.#launches.getOrInsertComputed(product, () => launchOf(this.world, product));
      for (const { product: host, ratio } of launch.hosts) {
        debuts.getOrInsert(host, []).push({ product, ratio: ratio * pull[product] });
        pull[host] *= Math.exp(-TAKEN_FROM_RIVALS * ratio * pull[product]);
      }
      // Its own level is next to nothing, and would keep it from selling on a page or in a stream.
      pull[product] *= (launch.level / level[product]) ** UNPLANNED_TASTE;
    }
    return debuts;
  }
}
