// An experiment's figures in words. It imports only types, so that the report and the web page can use it too.
import type { Assumption, Comparison, Effect, Metric, PriceCurve, Sensitivity, Source, Verdict } from "./result.ts";

const VERDICTS: Record<Verdict, string> = {
  higher: "higher",
  lower: "lower",
  unclear: "cannot be told from zero",
  same: "no change seen",
};

export const ASSUMPTIONS: Record<Assumption, string> = {
  elasticity: "the price elasticity",
  friends: "the weight of friends",
  streams: "the weight of streams",
  reviews: "the weight of reviews",
  voices: "the number of voices that persuade",
  talk: "the amount of talk",
  retelling: "the rate of retelling",
  badge: "the weight of a badge",
  counts: "the weight of sales counts",
  position: "the weight of position",
  glance: "the pull of a page's first place",
  satisfaction: "the weight of satisfaction",
  drift: "the drift of tastes",
  taste: "the weight of personal taste",
};

export const SOURCE_NAMES: Record<Source, string> = {
  own: "the products themselves",
  substitutes: "their substitutes",
  complements: "their complements",
  others: "other products",
  after: "the time after",
};

const METRIC_NAMES = new Map([
  ["target_purchases", "purchases of these products"],
  ["target_revenue", "revenue of these products"],
  ["other_purchases", "purchases of other products"],
  ["campaign_purchases", "purchases from the streams"],
  ["conversion", "visits that buy"],
  ["sales_gini", "Gini of sales"],
  ["return_visits", "visitors who return"],
  ["click_rate", "click rate"],
  ["click_conversion", "clicks that buy"],
  ["page_diversity", "diversity of a page"],
  ["shopper_diversity", "diversity for a shopper"],
  ["concentration", "share of the top ten"],
]);

/** A built-in metric in plain words. A user's own keeps its name. */
export function metricText(name: string): string {
  return METRIC_NAMES.get(name) ?? name.replace(/^click_rate_(\d+)$/, "click rate in place $1");
}

export function verdictText(verdict: Verdict): string {
  return VERDICTS[verdict];
}

/** Whole from 100 up, and three significant digits below. */
export function figure(value: number, signed = false): string {
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en-US", { ...digits, signDisplay: signed ? "exceptZero" : "negative" });
}

export function levelText(value: number, unit: Metric["unit"]): string {
  return unit === "share" ? `${figure(100 * value)}%` : figure(value);
}

/** Such as "+12 (+3.1 to +20.9)". A share's difference is in percentage points. */
export function differenceText({ difference, low, high }: Comparison, unit: Metric["unit"]): string {
  const [mean, from, to] = [difference, low, high].map((value) => figure(unit === "share" ? 100 * value : value, true));
  return `${mean}${unit === "share" ? " points" : ""} (${from} to ${to})`;
}

export function liftText({ lift }: Comparison): string {
  if (!lift) return "";
  const [mean, from, to] = [lift.percent, lift.low, lift.high].map((value) => figure(Number(value.toFixed(1)), true));
  return `${mean}% (${from}% to ${to}%)`;
}

export function moneyText(value: number, currency?: string, signed = false): string {
  return `${figure(value, signed)}${currency ? ` ${currency}` : ""}`;
}

/** Such as "7.20 EUR" or, for several products, "10% off". */
export function pricePointText({ factor, price }: PriceCurve["points"][number], currency?: string): string {
  if (price !== undefined) return `${price.toFixed(2)}${currency ? ` ${currency}` : ""}`;
  const percent = Math.round(100 * (factor - 1));
  return percent === 0 ? "the regular price" : percent < 0 ? `${-percent}% off` : `${percent}% more`;
}

/** One effect, then a line for each assumption that it rests on. */
export function headlineOf(effect: Effect, metric: Metric, sensitivities: Sensitivity[]): string[] {
  const name = metricText(effect.metric).replace(/^./, (letter) => letter.toUpperCase());
  const size = effect.verdict === "same" ? "" : `, ${liftText(effect) || differenceText(effect, metric.unit)}`;
  return [`${name}: ${VERDICTS[effect.verdict]}${size}.`, ...sensitivityLines(metric, sensitivities)];
}

/** An indented line for each assumption that moves an effect: its size at the other values that were tried. */
export function sensitivityLines({ name, unit }: Metric, sensitivities: Sensitivity[]): string[] {
  return sensitivities.filter(({ points }) => points.some(({ verdict }) => verdict !== "same")).map((sensitivity) => {
    const { assumption, own, points } = sensitivity;
    const others = points.filter(({ value }) => value !== own);
    const verdicts = new Set(points.map(({ verdict }) => verdict));
    const turn = verdicts.has("higher") && verdicts.has("lower") ? " That turns the answer round." : "";
    const sizes = others.map((point) => `${differenceText(point, unit)} at ${figure(point.value)}`);
    return `  Were ${ASSUMPTIONS[assumption]} not ${figure(own)}, the change in ${metricText(name)} would be ${
      sizes.join(", and ")
    }.${turn}`;
  });
}
