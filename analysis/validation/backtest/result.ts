import type { Totals } from "../../forecast/forecast.ts";
import type { Score, Unscored } from "../result.ts";

/** Of the whole shop and period. A figure is null where there are no prices, or the method cannot give it. */
export type Figures = Record<keyof Totals | "linesPerOrder", number | null>;

/** WAPE is the summed absolute error over the real total, in percent, of the products that had sold before the cut. */
export interface ForecastScores {
  /** The mind under test comes first. */
  method: string;
  /** By product and week. */
  unitsWape: number;
  /** By product, over the whole period. */
  linesWape: number;
  totals: Figures;
}

export const WEEK_KINDS = {
  cutOver30: "cuts over 30%",
  cut15To30: "cuts of 15-30%",
  cut5To15: "cuts of 5-15%",
  fullPrice: "full price",
  rivalsOnSale: "full price, rivals on sale",
};
export type WeekKind = keyof typeof WEEK_KINDS;

/** A kind of product-week that sold too little is left out. */
export interface PriceCuts {
  /** `ratios` are forecast over real units, in the order of `Backtest.methods`. */
  kinds: { kind: WeekKind; productWeeks: number; realUnits: number; ratios: number[] }[];
}

/** Of the `picks` products that a method names for a customer, the percent that the customer really bought. */
export interface NextOrders {
  /** Those who ordered both before and after the cut, and have an agent. */
  customers: number;
  picks: number;
  methods: { method: string; precision: Score }[];
}

/** The products that were launched after the cut, from their first days to the end of the period. */
export interface LaunchScores {
  products: number;
  realLines: number;
  forecastLines: number;
  /** Spearman's, by product. The second is of giving every launch the same lines a day. */
  rankCorrelation: number;
  allAlikeCorrelation: number;
}

export function describeLaunches(scores: LaunchScores): string {
  const [real, forecast] = [scores.realLines, scores.forecastLines].map((lines) =>
    Math.round(lines).toLocaleString("en-US")
  );
  const [own, alike] = [scores.rankCorrelation, scores.allAlikeCorrelation].map((rho) => rho.toFixed(2));
  return `${scores.products} new products sold ${real} lines, and the local mind expected ${forecast}. ` +
    `The rank correlation by product is ${own}; giving all the same lines a day has ${alike}.`;
}

export interface WeekTotals {
  /** The week's first day. */
  date: string;
  real: Pick<Totals, "units" | "revenue">;
  /** Null before the cut. */
  forecast: WeekTotals["real"] | null;
}

/** A forecast of the last weeks of the orders, from those before them. */
export interface Backtest {
  /** The first and the last day held out. The first is the cut. */
  period: { from: string; to: string };
  weeks: number;
  agents: number;
  currency: string | null;
  real: Figures;
  methods: ForecastScores[];
  /** The percent of product-weeks whose real units lie in the mind's 90% interval. */
  coveredPercent: number;
  /** The percent of real units that were of products with no sale before the cut. */
  unknownPercent: number;
  priceCuts: PriceCuts | Unscored;
  nextOrders: NextOrders | Unscored;
  launches?: LaunchScores | Unscored;
  /** Some weeks before the cut, and those after it. */
  weekly: WeekTotals[];
  /** Units over the whole period, of the largest products by either figure. */
  products: { product_id: string; title: string; forecast: number; real: number }[];
  /** At which prices the weeks were forecast. */
  pricing: string;
}
