import { type Span, spanOfRound } from "../../../world/calendar.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import { Shop, type ShopState, type Trade } from "../../../world/shop/shop.ts";
import type { Deal, ShopView } from "../../../world/shop/shop_view.ts";
import type { World } from "../../world.ts";
import { peoplePerAgent } from "../customers.ts";
import { slopesFor } from "../elasticity.ts";
import { Display } from "./display.ts";
import type { Slopes } from "./effects.ts";
import type { Aftermath } from "./offers.ts";
import { type Offered, Pulling, type Pulls } from "./pulls.ts";
import { tradeByDay } from "./seasons.ts";

/** A round's shop, with what its offers do to demand. Arrays are by product. */
export interface MarketView extends ShopView, Pulls {
  /** How much usual trade has passed before the round, and by its end. An average day, or an undated round, is 1. */
  clock: Span;
  /** The round's first day and, for each of its days, the trade up to that day's end. Null without dates. */
  days: { first: number; totals: number[] } | null;
  /** The stars that shoppers believe a product deserves. */
  believedStars: Float32Array;
  /** Each deal with its pulls on those who take it, deepest first. One that has ended, and left stock at home, has `off` 0. */
  dealPulls: (Deal & Pulls)[];
}

/** All that the market must keep between rounds. */
export interface MarketState {
  shop: ShopState;
  aftermath?: Aftermath;
  /** Every deal so far, by its terms, with what it has left behind among those who took it. */
  deals?: Map<string, { deal: Deal; aftermath: Aftermath }>;
}

export function tradeOf({ demand }: World, agents: number): Trade {
  return {
    ...demand.reputation,
    usualSales: demand.market.level,
    usualMarkups: demand.lines.usualMarkups,
    peoplePerAgent: peoplePerAgent(demand.customers, agents),
  };
}

/** The shop as the demand model sees it. Every effect that is the same for all shoppers is worked out here, once. */
export class Market {
  readonly shop: Shop;
  readonly #slopes: Slopes;
  readonly #pulling: Pulling;
  readonly #display: Display;
  readonly #deals: NonNullable<MarketState["deals"]>;
  /** By round, the trade up to its end. */
  readonly #clock = [0];

  constructor(
    private readonly world: World,
    private readonly scenario: Scenario,
    superstars: Int32Array,
    saved?: MarketState,
  ) {
    this.shop = new Shop(world, scenario, superstars, tradeOf(world, scenario.agents), saved?.shop);
    this.#display = new Display(world, scenario, this.shop);
    this.#slopes = slopesFor(world.demand, scenario);
    this.#pulling = new Pulling(world.demand, this.#slopes, saved?.aftermath);
    this.#deals = saved?.deals ?? new Map();
  }

  get state(): MarketState {
    return { shop: this.shop.state, aftermath: this.#pulling.aftermath, deals: this.#deals };
  }

  /** Rounds are opened in order, each once. */
  open(round: number): MarketView {
    const view = this.shop.open(round);
    const span = spanOfRound(this.scenario, round);
    const offered = { ...view, ...this.#display.since(view) };
    const tradeIn = (round: number): number[] =>
      tradeByDay(this.world.demand.market, spanOfRound(this.scenario, round));
    while (this.#clock.length <= round) this.#clock.push(this.#clock.at(-1)! + tradeIn(this.#clock.length).at(-1)!);
    return {
      ...view,
      clock: { first: this.#clock[round - 1] ?? 0, end: this.#clock[round] },
      days: span && { first: Math.floor(span.first), totals: tradeIn(round) },
      believedStars: offered.believedStars,
      dealPulls: this.#dealPulls(view.deals, offered, span),
      ...this.#pulling.next(offered, span),
    };
  }

  /** To those who take it, a deal is a price cut. A new one starts from what the shelf prices have left behind. */
  #dealPulls(open: Deal[], offered: Offered, span: Span | null): MarketView["dealPulls"] {
    for (const past of this.#deals.values()) past.deal = { ...past.deal, off: 0 };
    for (const deal of open) {
      const terms = JSON.stringify([deal.covered.join(""), deal.segment, deal.minOrderCents, deal.bundle]);
      const known = this.#deals.getOrInsert(terms, { deal, aftermath: this.#pulling.aftermath });
      if (deal.off > known.deal.off) known.deal = deal;
    }
    return Array.from(this.#deals.values(), (known) => {
      const pulling = new Pulling(this.world.demand, this.#slopes, known.aftermath);
      const pulls = pulling.next({ ...offered, priceFactor: withDeal(offered.priceFactor, known.deal) }, span);
      known.aftermath = pulling.aftermath;
      return { ...known.deal, ...pulls };
    }).sort((a, b) => b.off - a.off);
  }
}

/** Price factors, less a deal. */
export function withDeal(priceFactor: Float64Array, { covered, off }: Deal): Float64Array {
  return priceFactor.map((factor, product) => factor * (1 - off * covered[product]));
}
