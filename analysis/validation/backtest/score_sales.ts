import { sumOf } from "../../../actors/demand/market/levels.ts";
import { dateOf, type Span, spanOf, WEEK_DAYS } from "../../../world/calendar.ts";
import type { ShopData } from "../../../world/catalogue.ts";
import type { Forecast } from "../../forecast/forecast.ts";
import { weekIn } from "./held_out_weeks.ts";
import { scorePriceCuts } from "./price_cuts.ts";
import type { Backtest, Figures, WeekTotals } from "./result.ts";
import { coveredPercentOf, largestProducts, type ProductWeek, unitsOf, wapesOf } from "./score_products.ts";
import { fading, type Tally, tallyOf, within } from "./tally.ts";

const HALF_LIFE_DAYS = 14;
const PAST_WEEKS_SHOWN = 12;

/** Each is of a whole period, and spread evenly over its weeks. */
type Baselines = Record<"repeated" | "faded", Tally>;

export function baselinesOf(earlier: ShopData, { first, end }: Span): Baselines {
  const tally = tallyOf(earlier);
  const past = { first: spanOf(earlier.orders)!.first, end: first };
  return {
    repeated: tally(within({ first: first - (end - first), end: first })),
    faded: tally(fading(past, HALF_LIFE_DAYS, end - first)),
  };
}

/** Sets a forecast and the baselines against what `shop` really sold. `earlier` is that shop as it stood at the cut. */
export function scoreSales(
  shop: ShopData,
  earlier: ShopData,
  period: Span,
  forecast: Forecast & { method: string },
  { repeated, faded }: Baselines,
): Omit<Backtest, "period" | "weeks" | "agents" | "currency" | "pricing" | "nextOrders"> {
  const { weeks, rows } = forecast;
  const tally = tallyOf(shop);
  const { totals } = tally(within(period));
  const realWeeks = Array.from({ length: weeks }, (_, week) => tally(within(weekIn(period, week))));
  const pastUnits = new Float64Array(earlier.products.length);
  earlier.orders.product.forEach((product, line) => pastUnits[product] += earlier.orders.quantity[line]);
  const indexOf = new Map(shop.products.map(({ id }, product) => [id, product]));
  const cells = earlier.products.flatMap(({ id }, product) => {
    if (pastUnits[product] === 0) return [];
    const usual = [repeated, faded].map(({ lines, units }) => (
      { lines: lines[product] / weeks, units: units[product] / weeks }
    ));
    // A product whose every sale was later returned is in the earlier catalogue alone.
    const later = indexOf.get(id) ?? -1;
    return realWeeks.map(({ lines, units }, week): ProductWeek => {
      const row = rows[product * weeks + week];
      const real = { lines: lines[later] ?? 0, units: units[later] ?? 0 };
      return { product, week, real, forecasts: [row, ...usual], interval: row };
    });
  });
  const methods = {
    [forecast.method]: figuresOf(forecast.totals),
    "repeat the last weeks": figuresOf(repeated.totals),
    // Buyers do not add up over days, so they have no weighted mean.
    "fading mean": { ...figuresOf(faded.totals), buyers: null },
  };
  const shown = Math.min(PAST_WEEKS_SHOWN, Math.floor((period.first - spanOf(earlier.orders)!.first) / WEEK_DAYS));
  return {
    real: figuresOf(totals),
    methods: Object.entries(methods).map(([method, totals], at) => ({ method, ...wapesOf(cells, at), totals })),
    coveredPercent: coveredPercentOf(cells),
    unknownPercent: 100 * (1 - unitsOf(cells) / totals.units),
    priceCuts: scorePriceCuts(earlier, period, cells, pastUnits),
    weekly: Array.from({ length: shown + weeks }, (_, at) => {
      const days = weekIn(period, at - shown);
      return weekTotals(dateOf(days.first), tally(within(days)), forecast);
    }),
    products: largestProducts(cells, earlier.products),
  };
}

function figuresOf(totals: Tally["totals"]): Figures {
  const { revenue, lines, orders } = totals;
  return { ...totals, revenue: revenue || null, linesPerOrder: orders ? lines / orders : null };
}

function weekTotals(date: string, { totals: { units, revenue } }: Tally, { rows }: Forecast): WeekTotals {
  const own = rows.filter((row) => row.date === date);
  const sum = (field: "units" | "revenue"): number => sumOf(own.map((row) => row[field] ?? 0));
  return {
    date,
    real: { units, revenue },
    forecast: own.length ? { units: sum("units"), revenue: sum("revenue") } : null,
  };
}
