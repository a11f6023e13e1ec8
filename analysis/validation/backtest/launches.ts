import { sampleRankCorrelation } from "simple-statistics";
import { Expectation } from "../../../actors/demand/market/expectation.ts";
import { sumOf } from "../../../actors/demand/market/levels.ts";
import type { World } from "../../../actors/world.ts";
import { completeScenario } from "../../../workers/prepare/prepare_world.ts";
import type { Span } from "../../../world/calendar.ts";
import type { Product, ShopData } from "../../../world/catalogue.ts";
import type { Settings } from "../../../world/settings/scenario.ts";
import type { Unscored } from "../result.ts";
import type { LaunchScores } from "./result.ts";
import { tallyOf, within } from "./tally.ts";

export const LEAST_LAUNCHES = 3;

/** The products launched in a period, each with its day. Where no product has an `available_from`, that is its first sale. */
export function launchesIn({ products, orders }: ShopData, { first, end }: Span): Product[] {
  const firstSale = new Float64Array(products.length).fill(Infinity);
  orders.product.forEach((product, line) => firstSale[product] = Math.min(firstSale[product], orders.day[line]));
  const areDated = products.some(({ availableFrom }) => availableFrom !== undefined);
  return products.flatMap((product, at) => {
    const day = Math.floor(areDated ? product.availableFrom! : firstSale[at]);
    return first <= day && day < end && firstSale[at] >= first ? { ...product, availableFrom: day } : [];
  });
}

/**
 * Sets the lines that the model expects of some launches, up to the end of a period, against the real ones.
 * @param world The shop as it stood before the period, with those products in it.
 */
export function scoreLaunches(
  shop: ShopData,
  world: World,
  launched: Product[],
  plan: Settings,
  period: Span,
): LaunchScores | Unscored {
  if (launched.length < LEAST_LAUNCHES) {
    return { message: `It needs ${LEAST_LAUNCHES} products that were launched in these weeks.` };
  }
  const days = new Map(launched.map(({ id, availableFrom }) => [id, availableFrom]));
  const products = world.products.map((each) =>
    days.has(each.id) ? { ...each, availableFrom: days.get(each.id) } : each
  );
  const launching = { ...world, products };
  const scenario = completeScenario({ ...plan, daysPerRound: 1, interventions: [] }, launching);
  const expectation = new Expectation(launching);
  const expected = new Float64Array(products.length);
  for (const { lines } of expectation.of(scenario)(expectation.models(scenario).next().value!)) {
    lines.forEach((own, product) => expected[product] += own);
  }
  const ofLaunched = ({ products }: ShopData, lines: Float64Array): number[] => {
    const byId = new Map(products.map(({ id }, at) => [id, lines[at]]));
    return launched.map(({ id }) => byId.get(id)!);
  };
  const [forecast, real] = [ofLaunched(world, expected), ofLaunched(shop, tallyOf(shop)(within(period)).lines)];
  return {
    products: launched.length,
    realLines: sumOf(real),
    forecastLines: sumOf(forecast),
    rankCorrelation: sampleRankCorrelation(forecast, real) || 0,
    allAlikeCorrelation:
      sampleRankCorrelation(launched.map(({ availableFrom }) => period.end - availableFrom!), real) || 0,
  };
}
