import { type Span, spanOfRound } from "../../../world/calendar.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import { Shop, type ShopState, type Trade } from "../../../world/shop/shop.ts";
import type { ShopView } from "../../../world/shop/shop_view.ts";
import type { World } from "../../world.ts";
import { peoplePerAgent } from "../customers.ts";
import { slopesFor } from "../elasticity.ts";
import { type DealHistory, dealPullsOf, type SegmentDeals } from "./deal_pulls.ts";
import { Display } from "./display.ts";
import type { Slopes } from "./effects.ts";
import type { Aftermath } from "./offers.ts";
import { Pulling, type Pulls } from "./pulls.ts";
import { tradeByDay } from "./seasons.ts";

/** A round's shop, with what its offers do to demand. Arrays are by product. */
export interface MarketView extends ShopView, Pulls {
  /** How much usual trade has passed before the round, and by its end. An average day, or an undated round, is 1. */
  clock: Span;
  /** The round's first day and, for each of its days, the trade up to that day's end. Null without dates. */
  days: { first: number; totals: number[] } | null;
  /** The stars that shoppers believe a product deserves. */
  believedStars: Float32Array;
  /** By segment, or NONE for the rest. Empty while there has been no deal. */
  dealPulls: Map<number, SegmentDeals>;
}

/** All that the market must keep between rounds. */
export interface MarketState {
  shop: ShopState;
  aftermath?: Aftermath;
  deals?: DealHistory;
}

export function tradeOf({ demand }: World, agents: number): Trade {
  return {
    ...demand.reputation,
    usualSales: demand.market.level,
    usualMarkups: demand.lines.usualMarkups,
    regular: demand.market.regular,
    peoplePerAgent: peoplePerAgent(demand.customers, agents),
  };
}

/** The shop as the demand model sees it. Every effect that is the same for all shoppers is worked out here, once. */
export class Market {
  readonly shop: Shop;
  readonly #slopes: Slopes;
  readonly #pulling: Pulling;
  readonly #display: Display;
  readonly #deals: DealHistory;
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
    this.#deals = saved?.deals ?? { deals: new Map(), aftermaths: new Map() };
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
      dealPulls: dealPullsOf(
        offered,
        span,
        this.#deals,
        (aftermath) => new Pulling(this.world.demand, this.#slopes, aftermath ?? this.#pulling.aftermath),
      ),
      ...this.#pulling.next(offered, span),
    };
  }
}
