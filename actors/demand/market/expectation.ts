// What the local mind buys on average under some offers, worked out from the same pulls without playing its agents.
import { spanOfRound } from "../../../world/calendar.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import { Shop } from "../../../world/shop/shop.ts";
import type { World } from "../../world.ts";
import { peopleOf } from "../customers.ts";
import { elasticityOf, priceEffects, slopesFor } from "../elasticity.ts";
import { withDeals } from "./deal_pulls.ts";
import { type Draw, drawModels } from "./doubt.ts";
import { sumOf } from "./levels.ts";
import { tradeOf } from "./market.ts";
import { type Offered, Pulling } from "./pulls.ts";
import { tradeByDay } from "./seasons.ts";

/** A 95% interval needs at least 40 draws. Up to 200 are made while they stay within this many product-rounds. */
const DRAWS = { least: 40, most: 200, productRounds: 3_000_000 };

/** One round of the real shop. Arrays are by product. Profit is 0 for a product without a price or a cost. */
export interface ExpectedRound {
  round: number;
  lines: Float64Array;
  units: Float64Array;
  revenue: Float64Array;
  profit: Float64Array;
}

/** The interventions whose effects follow from the pulls alone. */
export function isExpectable(intervention: Scenario["interventions"][number]): boolean {
  const { price, discount, bundle, launch, withdraw, restore } = intervention;
  return Boolean(price ?? discount ?? bundle ?? launch ?? withdraw ?? restore);
}

/** What a scenario offers in each round. Every order is taken to get every deal, and stock not to run out. */
export function offersOf(world: World, scenario: Scenario): Offered[] {
  const priced = {
    ...scenario,
    shop: { ...scenario.shop, stock: "unlimited" as const },
    interventions: scenario.interventions.filter(isExpectable),
  };
  const shop = new Shop(world, priced, new Int32Array(), tradeOf(world, scenario.agents));
  return Array.from({ length: scenario.rounds }, (_, round) => {
    const { priceFactor, featured, withheld, newProducts, deals } = shop.open(round + 1);
    return { priceFactor: withDeals(priceFactor, deals), featured, withheld, newProducts };
  });
}

export class Expectation {
  /** By product, means over its usual lines: of the units beyond the first, of the markup, and of both multiplied. */
  readonly #terms: Record<"extras" | "markup" | "extraMarkup", Float64Array>;

  constructor(private readonly world: World) {
    const { offsets, extraUnits, markups } = world.demand.lines;
    const means = (values: Float32Array, otherwise: number): Float64Array =>
      Float64Array.from(world.products, (_, product) => {
        const own = values.subarray(offsets[product], offsets[product + 1]);
        return own.length ? sumOf(own) / own.length : otherwise;
      });
    this.#terms = {
      extras: means(extraUnits, 0),
      markup: means(markups, 1),
      extraMarkup: means(extraUnits.map((extra, line) => extra * markups[line]), 0),
    };
  }

  /** The model as it was fitted, and after it those that the shop's files allow too. */
  *models(scenario: Scenario): Generator<Draw> {
    const { demand, products } = this.world;
    const slopes = slopesFor(demand, scenario);
    yield { demand, slopes, levels: new Float32Array(products.length).fill(1) };
    // Where the files show no response to price, its side effects are assumptions, and only its size is an estimate.
    const assumed = elasticityOf(demand).source === "measured"
      ? []
      : Object.keys(slopes).filter((name) => name !== "price");
    const fixed = [...assumed, ...scenario.assumptions.elasticity === undefined ? [] : priceEffects()];
    const pairs = Math.floor(DRAWS.productRounds / products.length / scenario.rounds / 2);
    const draws = Math.max(DRAWS.least, Math.min(DRAWS.most, 2 * pairs));
    for (let pair = 0; pair < draws / 2; pair++) yield* drawModels(demand, slopes, fixed, pair);
  }

  /** The rounds of a scenario under any model. */
  of(scenario: Scenario): (model: Draw) => Generator<ExpectedRound> {
    const offers = offersOf(this.world, scenario);
    return (model) => this.#play(scenario, offers, model);
  }

  *#play(scenario: Scenario, offers: Offered[], model: Draw): Generator<ExpectedRound> {
    const { products, demand: { market, market: { level }, customers } } = this.world;
    const { extras, markup, extraMarkup } = this.#terms;
    const pulling = new Pulling(model.demand, model.slopes);
    // Without dates a level is a share of all lines, and the people's orders in a round say how many those are.
    const size = market.span
      ? 1
      : (peopleOf(customers) || scenario.agents) * customers.meanRate / market.ordersPerLine / sumOf(level);
    const [lines, units, revenue, profit] = Array.from({ length: 4 }, () => new Float64Array(products.length));
    for (const [at, offer] of offers.entries()) {
      const span = spanOfRound(scenario, at + 1);
      const { pull, bulk, debuts } = pulling.next(offer, span);
      const trade = size * tradeByDay(market, span).at(-1)!;
      for (let product = 0; product < lines.length; product++) {
        lines[product] = trade * level[product] * model.levels[product] * pull[product];
      }
      for (const [host, own] of debuts) {
        const hosted = trade * (host === NONE ? sumOf(level) : level[host]);
        for (const { product, ratio } of own) lines[product] += ratio * hosted;
      }
      for (let product = 0; product < lines.length; product++) {
        const { priceCents, costCents } = products[product];
        units[product] = lines[product] * (1 + extras[product] * bulk[product]);
        revenue[product] = lines[product] * (markup[product] + extraMarkup[product] * bulk[product]) *
          (priceCents ?? 0) * offer.priceFactor[product] / 100;
        profit[product] = priceCents === null || costCents === null
          ? 0
          : revenue[product] - units[product] * costCents / 100;
      }
      // The arrays are used again for the next round.
      yield { round: at + 1, lines, units, revenue, profit };
    }
  }
}
