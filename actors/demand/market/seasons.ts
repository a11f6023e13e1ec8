import { mean, median, variance } from "simple-statistics";
import { modulo, type Span, WEEK_DAYS, weekdayOf, YEAR_WEEKS } from "../../../world/calendar.ts";
import { sumOf } from "./levels.ts";
import { sumsBy } from "./offers.ts";
import type { Past } from "./weeks.ts";

/** Growth is told from season by the weeks that the orders hold twice. */
const LEAST_WEEKS = YEAR_WEEKS + 4;
/** A week's season is read from it and its neighbours, with these weights. */
const SMOOTHING = { shop: [1, 4, 1], kind: [1, 2, 3, 2, 1] };
/** One in ten: no week is expected to be deader than this. */
const LEAST_FACTOR = 0.1;

/** Factors on sales, by week of the year. */
export interface Seasons {
  /** A day on which the first of these weeks begins. */
  firstDay: number;
  shop: number[];
  /** By kind, on top of the shop's. */
  kinds: number[][];
}

export function weekOfYear({ firstDay }: Seasons, day: number): number {
  return modulo(Math.floor((day - firstDay) / WEEK_DAYS), YEAR_WEEKS);
}

/**
 * Null with a year of orders or less.
 * @param pulls By week and product: the factor by which that week's offers moved its sales.
 */
export function findSeasons({ weeks }: Past, kind: Int32Array, pulls: Float32Array[]): Seasons | null {
  if (weeks.length < LEAST_WEEKS) return null;
  const sold = weeks.map(({ lines }, week) =>
    sumsBy(kind, lines.map((count, product) => count / pulls[week][product]))
  );
  const totals = sold.map(sumOf);
  return {
    firstDay: weeks[0].firstDay,
    shop: seasonOf(totals, weeks.map(({ exposure }) => exposure), SMOOTHING.shop),
    kinds: Array.from(sold[0], (_, at) => seasonOf(sold.map((byKind) => byKind[at]), totals, SMOOTHING.kind)),
  };
}

/** Sales over exposure by week of the year, without growth, and drawn towards 1 as far as it may be noise. */
function seasonOf(sold: number[], exposures: number[], smoothing: number[]): number[] {
  const flat = Array<number>(YEAR_WEEKS).fill(1);
  // The time before its first sale is no dead season.
  const first = sold.findIndex(Boolean);
  if (first < 0 || sold.length - first < LEAST_WEEKS) return flat;
  const rateOf = (from: number, to: number): number =>
    (sumOf(sold.slice(from, to)) + 1) / sumOf(exposures.slice(from, to));
  const growth = rateOf(first + YEAR_WEEKS, sold.length) / rateOf(first, sold.length - YEAR_WEEKS);
  if (!(growth > 0 && growth < Infinity)) return flat;
  const trend = exposures.map((exposure, week) => week < first ? 0 : exposure * growth ** (week / YEAR_WEEKS));
  const expected = trend.map((value) => value * sumOf(sold) / sumOf(trend));
  // Neighbouring weeks share their season, so what they differ by is noise. The median leaves out the few true peaks.
  const steps = sold.flatMap((count, week) =>
    expected[week] && expected[week - 1]
      ? (count / expected[week] - sold[week - 1] / expected[week - 1]) ** 2 /
        (1 / expected[week] + 1 / expected[week - 1])
      : []
  );
  const noiseFactor = Math.max(1, steps.length && median(steps) / 0.455);
  const readings = flat.map((_, own) => {
    let [seen, usual, squares] = [0, 0, 0];
    smoothing.forEach((weight, at) => {
      for (let week = modulo(own + at - (smoothing.length >> 1), YEAR_WEEKS); week < sold.length; week += YEAR_WEEKS) {
        seen += weight * sold[week];
        usual += weight * expected[week];
        squares += weight ** 2 * expected[week];
      }
    });
    return usual ? { ratio: seen / usual, noise: noiseFactor * squares / usual ** 2 } : { ratio: 1, noise: 0 };
  });
  const signal = variance(readings.map(({ ratio }) => ratio)) - 1.5 * mean(readings.map(({ noise }) => noise));
  if (signal <= 0) return flat;
  return readings.map(({ ratio, noise }) => Math.max(LEAST_FACTOR, 1 + (ratio - 1) * signal / (signal + noise)));
}

/** The orders that a day usually brings, over those of an average day. */
export function tradeOn({ weekdays, seasons }: { weekdays: number[]; seasons: Seasons | null }, day: number): number {
  return weekdays[weekdayOf(day)] * (seasons?.shop[weekOfYear(seasons, day)] ?? 1);
}

/** For each day of a round, the trade up to its end. A round without dates is one average day. */
export function tradeByDay(market: Parameters<typeof tradeOn>[0], span: Span | null): number[] {
  const { first, end } = span ?? { first: 0, end: 1 };
  const totals: number[] = [];
  for (let day = Math.floor(first); day < end; day++) {
    const share = Math.min(end, day + 1) - Math.max(first, day);
    totals.push((totals.at(-1) ?? 0) + share * tradeOn(market, day));
  }
  return totals;
}
