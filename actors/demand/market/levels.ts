import { WEEK_DAYS } from "../../../world/calendar.ts";
import { groupCount } from "../kinds.ts";
import { sumsBy } from "./offers.ts";
import type { Past } from "./weeks.ts";

/** How much a product's log level may vary from one week to the next, as a variance. The orders choose among these. */
const DRIFTS = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.08];
/** A kind's drift, as a share of a product's. */
const KIND_DRIFT = 1 / 6;
/** A product that has stopped selling has little evidence to lose, so all evidence also fades by this many drifts. */
const FADING = 6;
/** The squared relative error of one week's sales, beyond luck. */
const WEEKLY_NOISE = 0.05;
/** Before its first week a product is believed to be average, as firmly as after this many sales. */
const PRIOR_SALES = 0.3;
/** The orders choose among these how quickly the whole shop's level forgets. */
const HALF_LIVES_WEEKS = [16, 8, 4, 2];
/** A choice is judged by how well it foresaw this many weeks, from each of the latest so many. */
const TRIAL = { horizon: 4, origins: 26 };

/** Where sales stand at the end of the orders, with every effect of offers and seasons taken out. */
export interface Levels {
  /** By product, its lines on an average day. */
  level: Float32Array;
  /** By product, the squared relative error of that. */
  levelVariance: Float32Array;
  /** What each further week adds to it. */
  drift: number;
  /** How many orders those lines come in, for each of them. */
  ordersPerLine: number;
}

/** Follows some rates through weekly counts. Each is believed to be gamma, with so many sales in so much exposure. */
class Tracker {
  readonly sales: Float64Array;
  readonly exposure: Float64Array;

  constructor(count: number, rate: number, sales: number, private readonly drift: number) {
    this.sales = new Float64Array(count).fill(sales);
    this.exposure = new Float64Array(count).fill(sales / rate);
  }

  rate(at: number): number {
    return this.sales[at] / this.exposure[at];
  }

  /** Old evidence counts for less, the more of it there is: a best seller's level follows its latest weeks. */
  observe(at: number, count: number, exposure: number): void {
    const kept = 1 / (1 + this.drift * (this.sales[at] + FADING));
    const weight = 1 / (1 + WEEKLY_NOISE * exposure * this.rate(at));
    this.sales[at] = Math.max(0.01, kept * this.sales[at] + weight * count);
    this.exposure[at] = kept * this.exposure[at] + weight * exposure;
  }
}

/**
 * @param pulls By week and product: the factor by which that week's offers and season moved its sales.
 * @param trade By week: the part of that which is the whole shop's season.
 */
export function fitLevels(past: Past, kind: Int32Array, pulls: Float32Array[], trade: number[]): Levels {
  const tracks = DRIFTS.map((drift) => track(past, kind, pulls, drift));
  const { shares, totals, levelVariance, drift } = tracks.reduce((best, each) => each.loss < best.loss ? each : best);
  const exposures = past.weeks.map(({ exposure }) => exposure);
  const halfLife = bestHalfLife(totals, exposures);
  const recent = (valueOf: (week: number) => number): number =>
    fadingMean(exposures, exposures.length, halfLife, valueOf);
  const usualLines = recent((week) => totals[week]);
  const [orders, lines] = [recent((week) => past.weeks[week].orders), recent((week) => sumOf(past.weeks[week].lines))];
  // Past offers and seasons brought some of the orders, which `trafficOf` will bring again.
  const seasonal = recent((week) => past.weeks[week].exposure * trade[week]);
  let ordersPerLine = orders / lines;
  for (let step = 0; step < 10; step++) {
    const traffic = trafficOf(lines / seasonal / usualLines, ordersPerLine);
    ordersPerLine = Math.min(1, Math.sqrt(ordersPerLine * orders / seasonal / traffic / usualLines));
  }
  return { level: shares.map((share) => share * usualLines / WEEK_DAYS), levelVariance, drift, ordersPerLine };
}

/**
 * The factor on visits where offers move all lines by `pull`. One line of an order is the reason for the visit; the
 * others join an order that would have been made anyway.
 */
export function trafficOf(pull: number, ordersPerLine: number): number {
  return 1 + (Math.max(0.05, pull) - 1) * ordersPerLine;
}

export function sumOf(values: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return sum;
}

/** Each product's share of sales at the end, and by week the shop's lines had there been no offer and no season. */
function track({ weeks, firstWeek }: Past, kind: Int32Array, pulls: Float32Array[], drift: number) {
  const count = kind.length;
  const mean = weeks.reduce((sum, { lines }) => sum + sumOf(lines), 1) / weeks.length / count;
  const products = new Tracker(count, mean, PRIOR_SALES, drift);
  const kinds = new Tracker(groupCount(kind), 1, 1 / drift, KIND_DRIFT * drift);
  const rates = new Float32Array(count);
  const totals: number[] = [];
  let loss = 0;
  weeks.forEach(({ lines }, week) => {
    // A product's first week says nothing of how the shop or its kind did.
    const known = lines.map((sold, product) => week > firstWeek[product] ? sold : 0);
    const expected = rates.map((rate, product) => rate * pulls[week][product]);
    const trade = week === 0 ? weeks[0].exposure : (sumOf(known) + 1) / (sumOf(expected) + 1);
    const [soldByKind, expectedByKind] = [sumsBy(kind, known), sumsBy(kind, expected)];
    soldByKind.forEach((sold, at) => kinds.observe(at, sold, trade * expectedByKind[at] / kinds.rate(at)));
    let pulled = 0;
    for (let product = 0; product < count; product++) {
      if (week < firstWeek[product]) continue;
      products.observe(product, lines[product], trade * pulls[week][product] * kinds.rate(kind[product]));
      rates[product] = products.rate(product) * kinds.rate(kind[product]);
      pulled += rates[product] * pulls[week][product];
    }
    totals.push(pulled && sumOf(lines) * sumOf(rates) / pulled);
    if (week >= weeks.length - TRIAL.origins) {
      loss += errorAhead(rates, weeks.slice(week + 1, week + 1 + TRIAL.horizon), pulls.slice(week + 1));
    }
  });
  const total = sumOf(rates);
  return {
    drift,
    loss,
    totals,
    // A product that has not been on sale has no sales to go by, and must still have some weight among its rivals.
    shares: rates.map((rate) => Math.max(rate / total, 1e-9)),
    levelVariance: Float32Array.from(products.sales, (sales) => 1 / sales),
  };
}

/** How far these rates are from what was sold in some later weeks, were each week's total known (Hellinger). */
function errorAhead(rates: Float32Array, weeks: Past["weeks"], pulls: Float32Array[]): number {
  const [expected, sold] = [new Float32Array(rates.length), new Float32Array(rates.length)];
  weeks.forEach(({ lines }, week) => {
    let [seen, foreseen] = [0, 0];
    for (let product = 0; product < rates.length; product++) {
      if (rates[product] > 0) seen += lines[product];
      foreseen += rates[product] * pulls[week][product];
    }
    for (let product = 0; product < rates.length; product++) {
      expected[product] += rates[product] && rates[product] * pulls[week][product] * seen / foreseen;
      sold[product] += rates[product] && lines[product];
    }
  });
  return sumOf(expected.map((mean, product) => (Math.sqrt(mean + 0.375) - Math.sqrt(sold[product] + 0.375)) ** 2));
}

/** The mean for a whole week, over the weeks before `end`. A week counts half as much for each half-life since. */
function fadingMean(exposures: number[], end: number, halfLife: number, valueOf: (week: number) => number): number {
  let [sum, weights] = [0, 0];
  for (let week = 0; week < end; week++) {
    const weight = 0.5 ** ((end - week) / halfLife);
    sum += weight * valueOf(week);
    weights += weight * exposures[week];
  }
  return sum / weights;
}

function bestHalfLife(totals: number[], exposures: number[]): number {
  const errors = HALF_LIVES_WEEKS.map((halfLife) => {
    let error = 0;
    for (let end = Math.max(1, totals.length - TRIAL.origins); end < totals.length; end++) {
      const [sold, exposure] = [totals, exposures].map((each) => sumOf(each.slice(end, end + TRIAL.horizon)));
      error += Math.abs(exposure * fadingMean(exposures, end, halfLife, (week) => totals[week]) - sold);
    }
    return error;
  });
  return HALF_LIVES_WEEKS[errors.indexOf(Math.min(...errors))];
}
