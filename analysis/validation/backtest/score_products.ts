import { sumOf } from "../../../actors/demand/market/levels.ts";
import type { Product } from "../../../world/catalogue.ts";
import type { ForecastRow } from "../../forecast/forecast.ts";
import type { Backtest, ForecastScores } from "./result.ts";

const PRODUCTS_KEPT = 500;

export interface Sales {
  lines: number;
  units: number;
}

/** One week of a product that had sold before the cut. */
export interface ProductWeek {
  /** As the shop stood at the cut. */
  product: number;
  week: number;
  real: Sales;
  /** By method, the mind's first. */
  forecasts: Sales[];
  interval: Pick<ForecastRow, "low" | "high">;
}

export function wapesOf(cells: ProductWeek[], method: number): Pick<ForecastScores, "unitsWape" | "linesWape"> {
  const wape = (groups: ProductWeek[][], field: keyof Sales): number => {
    const errors = groups.map((own) => sumOf(own.map(({ real, forecasts }) => forecasts[method][field] - real[field])));
    return 100 * sumOf(errors.map(Math.abs)) / sumOf(cells.map(({ real }) => real[field]));
  };
  return { unitsWape: wape(cells.map((cell) => [cell]), "units"), linesWape: wape(byProduct(cells), "lines") };
}

export function coveredPercentOf(cells: ProductWeek[]): number {
  const covered = cells.filter(({ real: { units }, interval: { low, high } }) => low <= units && units <= high);
  return 100 * covered.length / cells.length;
}

/** Ranking by real units alone would show only the products that did better than forecast. */
export function largestProducts(cells: ProductWeek[], products: Product[]): Backtest["products"] {
  const totals = byProduct(cells).map((own) => ({
    product_id: products[own[0].product].id,
    title: products[own[0].product].title,
    forecast: Number(unitsOf(own, 0).toFixed(1)),
    real: unitsOf(own),
  }));
  return totals.sort((a, b) => b.forecast + b.real - a.forecast - a.real).slice(0, PRODUCTS_KEPT);
}

/** The units that a method forecast or, without one, the real ones. */
export function unitsOf(cells: ProductWeek[], method?: number): number {
  return sumOf(cells.map(({ real, forecasts }) => (method === undefined ? real : forecasts[method]).units));
}

function byProduct(cells: ProductWeek[]): ProductWeek[][] {
  return [...Map.groupBy(cells, ({ product }) => product).values()];
}
