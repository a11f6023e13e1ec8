import { join } from "node:path";
import type { World } from "../../actors/world.ts";
import { fingerprintOf } from "../../analysis/experiment/folder.ts";
import { type Forecast, playForecast } from "../../analysis/forecast/forecast.ts";
import type { Limited } from "../../analysis/forecast/size_limit.ts";
import { toCsv } from "../../analysis/tables/csv.ts";
import { requireReplaceable } from "../../analysis/tables/output_file.ts";
import { prepareWorld } from "../../workers/prepare/prepare_world.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { writeWhole } from "../../workers/store/files.ts";
import { WEEK_DAYS, YEAR_WEEKS } from "../../world/calendar.ts";
import { InputError } from "../../world/errors.ts";
import { type Draft, resolvePaths } from "../../world/import/load_scenario.ts";
import { parseScenario, type ScenarioInput } from "../../world/settings/scenario.ts";

export interface ForecastOptions extends RunOptions, Limited {
  /** A CSV file for the rows. Only an earlier forecast is overwritten. */
  out?: string;
}

interface Named {
  product_id: string;
  title: string;
  /** Over all the weeks. */
  units: number;
}

export interface ForecastResult extends Forecast {
  out?: string;
  currency: string | null;
  /** The products whose units differ most from `before`: those of as many last weeks of the orders. */
  movers: (Named & { before: number })[];
  /** The products whose demand exceeds their stock, and the week in which it runs out. Soonest first. */
  shortages: (Named & { stock: number; date: string })[];
}

const COLUMNS = ["product_id", "date", "lines", "units", "revenue", "low", "high"];
const DEFAULT_WEEKS = 4;
const MOVERS = 10;

/** What the shop will sell, by product and week, under its price plan and the scenario's interventions. */
export async function forecast(
  scenario: ScenarioInput | Draft = {},
  options: ForecastOptions = {},
): Promise<ForecastResult> {
  const settings = parseScenario(resolvePaths(scenario, "."));
  const { weeks = DEFAULT_WEEKS } = settings;
  if (weeks > YEAR_WEEKS) throw new InputError(`Cannot forecast ${weeks} weeks: the limit is ${YEAR_WEEKS}.`);
  const { out, ...runOptions } = options;
  if (out) requireReplaceable(out, `${COLUMNS.join()}\n`);
  const world = options.world ?? await prepareWorld({ ...settings, weeks }, options);
  // A model's answers are paid for, so that run stays, and the same forecast goes on with it.
  const keep = settings.mind.kind === "local" ? undefined : join(
    "runs",
    `forecast-${fingerprintOf([{ ...settings, weeks, budget: null }, world.products, world.orders, world.prices])}`,
  );
  const played = await playForecast(world, { ...settings, weeks }, { ...runOptions, keep });
  if (out) writeWhole(out, toCsv(COLUMNS, played.rows.map((row) => ({ ...row }))));
  const before = lastUnits(world, weeks);
  const products = world.products.map(({ id, title, stock }, product) => {
    const rows = played.rows.slice(product * weeks, (product + 1) * weeks);
    let units = 0;
    const runsOut = rows.filter((row) => (units += row.units) > (stock ?? Infinity))[0];
    return {
      named: { product_id: id, title, units: Number(units.toFixed(1)) },
      before: before[product],
      stock,
      runsOut,
    };
  });
  return {
    ...played,
    out,
    currency: world.currency ?? null,
    movers: products.map(({ named, before }) => ({ ...named, before }))
      .sort((a, b) => Math.abs(b.units - b.before) - Math.abs(a.units - a.before)).slice(0, MOVERS),
    shortages: products.flatMap(({ named, stock, runsOut }) =>
      runsOut ? { ...named, stock: stock!, date: runsOut.date } : []
    )
      .sort((a, b) => a.date.localeCompare(b.date) || b.units - b.stock - (a.units - a.stock)),
  };
}

/** By product, over the last weeks of the orders. Where these are fewer, at their pace. */
function lastUnits({ products, orders, demand: { market: { span } } }: World, weeks: number): number[] {
  const days = Math.min(weeks * WEEK_DAYS, span!.end - span!.first);
  const units = products.map(() => 0);
  orders.product.forEach((product, line) => {
    if (orders.day[line] >= span!.end - days) units[product] += orders.quantity[line];
  });
  return units.map((sum) => Math.round(sum * weeks * WEEK_DAYS / days));
}
