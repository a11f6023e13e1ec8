import type { World } from "../../../actors/world.ts";
import { prepareShop } from "../../../workers/prepare/prepare_world.ts";
import type { RunOptions } from "../../../workers/run/run.ts";
import { dateOf, type Span, spanOf, WEEK_DAYS } from "../../../world/calendar.ts";
import type { Product } from "../../../world/catalogue.ts";
import { InputError } from "../../../world/errors.ts";
import { type LoadedShop, loadShop } from "../../../world/import/load_shop.ts";
import { mindName } from "../../../world/settings/mind.ts";
import type { Settings } from "../../../world/settings/scenario.ts";
import { PriceList } from "../../../world/shop/price_list.ts";
import { playForecast } from "../../forecast/forecast.ts";
import type { Limited } from "../../forecast/size_limit.ts";
import { isScored, type Unscored } from "../result.ts";
import { NOTHING_SPENT, type Spending, whyUnplayed } from "../spending.ts";
import { heldOutWeeks } from "./held_out_weeks.ts";
import { launchesIn, LEAST_LAUNCHES, scoreLaunches } from "./launches.ts";
import { agentsFavourites, findReturns, scoreNextOrders } from "./next_orders.ts";
import type { Backtest } from "./result.ts";
import { baselinesOf, scoreSales } from "./score_sales.ts";
import { tallyOf, within } from "./tally.ts";

/** On each side of the cut. */
const LEAST_LINES = 50;

/**
 * Forecasts the last weeks of a shop's orders from the earlier ones, and scores that.
 * @param shop As `settings` loads it.
 * @param folder Where a society that asks a model is kept, so that it can go on unpaid.
 */
export async function testForecast(
  shop: LoadedShop,
  settings: Settings,
  folder: string,
  options: RunOptions & Limited,
): Promise<{ backtest: Backtest | Unscored; model: Spending }> {
  let model = NOTHING_SPENT;
  const period = heldOutWeeks(shop.orders, settings);
  if (!isScored(period)) return { backtest: period, model };
  const earlier = whyUnplayed(settings) ?? await loadEarlier(shop, settings, period);
  if (!isScored(earlier)) return { backtest: earlier, model };

  const worldWith = (later: Product[]): Promise<World> =>
    prepareShop(
      { ...earlier, products: [...earlier.products, ...later].map((each) => asAtCut(each, period)) },
      options,
    );
  const world = await worldWith([]);
  const plan = {
    ...settings,
    from: dateOf(period.first),
    weeks: (period.end - period.first) / WEEK_DAYS,
    // Today's stock, and what is unreleased today, say nothing of those weeks.
    shop: { ...settings.shop, stock: "unlimited" as const, unreleased: [] },
  };
  const returns = findReturns(earlier, shop, period.first);
  const mind = { method: `${mindName(settings)} mind`, favourites: new Map() };
  const keep = settings.mind.kind === "local" ? undefined : folder;
  const forecast = await playForecast(world, plan, { ...options, keep }, async (tables) => {
    mind.favourites = await agentsFavourites(tables, world, returns, period);
    model = tables.run.manifest.model;
  });
  const baselines = baselinesOf(world, period);
  const launched = launchesIn(shop, period);
  // A catalogue that is made from the orders lacks what had not sold by then, and the forecast above must not see it.
  const known = new Set(earlier.products.map(({ id }) => id));
  const unknown = launched.filter(({ id }) => !known.has(id));
  const launching = unknown.length > 0 && launched.length >= LEAST_LAUNCHES ? await worldWith(unknown) : world;
  const backtest = {
    period: forecast.period,
    weeks: forecast.weeks,
    agents: forecast.agents,
    currency: shop.currency ?? null,
    pricing: describePricing(world, period),
    nextOrders: scoreNextOrders(world, returns, mind, baselines.faded.lines),
    launches: scoreLaunches(shop, launching, launched, plan, period),
    ...scoreSales(shop, world, period, { ...forecast, method: mind.method }, baselines),
  };
  return { backtest, model };
}

/** The files are read again, since later rows also shape earlier ones: a return, or the catalogue made from them. */
async function loadEarlier(shop: LoadedShop, settings: Settings, period: Span): Promise<LoadedShop | Unscored> {
  const from = dateOf(period.first);
  const earlier = await loadShop({ ...settings, from }).catch((error: Error): Unscored => {
    if (error instanceof InputError) return { message: error.message };
    throw error;
  });
  if (!isScored(earlier)) return earlier;
  if (!spanOf(earlier.orders)) return { message: `It needs dated orders on two days or more before ${from}.` };
  const known = new Set(Array.from(earlier.orders.product, (product) => earlier.products[product].id));
  const before = earlier.orders.product.length;
  const after = tallyOf(shop)(within(period)).lines
    .reduce((sum, lines, product) => sum + (known.has(shop.products[product].id) ? lines : 0), 0);
  if (Math.min(before, after) >= LEAST_LINES) return earlier;
  const found = `the shop has ${before} and ${after}`;
  return {
    message: `It needs ${LEAST_LINES} order lines before ${from}, and as many of those products since; ${found}.`,
  };
}

/** A products file is of today: its counts and ratings hold the later sales, and its launches were still to come. */
function asAtCut({ sold: _sold, rating: _rating, reviews: _reviews, ...product }: Product, period: Span): Product {
  return product.availableFrom! >= period.first ? { ...product, availableFrom: period.end } : product;
}

function describePricing(world: World, { end }: Span): string {
  const { length } = world.products;
  const unplanned = new PriceList(world).firstDay.filter((day) => day >= end).length;
  if (unplanned === 0) return "The weeks are forecast at the prices of the calendar.";
  const which = unplanned === length
    ? "No product has a price calendar, so all"
    : `${unplanned} of ${length} products have no price calendar, and`;
  return `${which} are forecast at their usual terms: the prices paid would give away what sold.`;
}
