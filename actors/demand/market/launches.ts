import { inverse, Matrix } from "ml-matrix";
import { median } from "simple-statistics";
import { NONE, type Product } from "../../../world/catalogue.ts";
import { SIMILAR_COUNT } from "../../../world/text/meaning.ts";
import { type Estimate, estimateOf } from "../estimate.ts";
import { sumOf } from "./levels.ts";
import type { Past } from "./weeks.ts";

/** How many of the products most like it a new one borrows from, and takes sales from. */
export const HOST_COUNT = 16;

/** A launch is judged by its first so many weeks, and its neighbours by as many before them. */
const WINDOW_WEEKS = 4;
/** Each falls by a factor of e for this much less cosine between two products' texts. */
const COSINE_SCALE = { weight: 0.1, likeness: 0.15, relevance: 0.07 };
/** Below this cosine with everything that the shop sells, a product is out of place in it. */
const IN_PLACE_COSINE = 0.5;
/** Neighbours that sell nothing count as selling this share of the average product. */
const LEAST_NEIGHBOURS = 0.1;
/** The squared relative error of one launch's sales, which differ widely. */
export const LAUNCH_DISPERSION = 1;
const STEPS = 12;

/** The log of a launch's sales over the average product's is a sum of these. The priors are assumed. */
const TERMS = [
  { prior: Math.log(0.6), deviation: 0.7, feature: () => 1 },
  { prior: 0.7, deviation: 0.3, feature: ({ neighbours }) => Math.log(neighbours + LEAST_NEIGHBOURS) },
  { prior: -0.3, deviation: 0.3, feature: ({ dearness }) => dearness },
] satisfies { prior: number; deviation: number; feature(prospect: Prospect): number }[];

/** What each product that has never sold would sell, were it launched. Arrays are by product. */
export interface Launches {
  /** Its lines on an average day; 0 for a product that has sold. */
  level: Float32Array;
  /** From 0 to 1 for a copy: how like it is to what the shop sells. */
  likeness: Float32Array;
  /** Products × `HOST_COUNT`: the products most like it, padded with NONE, and how near each is. */
  hosts: Int32Array;
  nearness: Float32Array;
  /** The log of what a launch sells here, over the average product. */
  size: Estimate;
  /** How many of the shop's own launches it was learnt from. */
  past: number;
}

export interface LaunchSetting {
  products: Product[];
  /** As in `Meaning`. */
  similar: Int32Array;
  cosine(a: number, b: number): number;
  /** By product: its past lines, its lines on an average day, and its response to price. */
  sales: Float32Array;
  level: Float32Array;
  priceSlopes: Float32Array;
}

/** What is known of a product before it sells. */
interface Prospect {
  hosts: number[];
  nearness: number[];
  likeness: number;
  /** What its hosts sell, over the average product. */
  neighbours: number;
  /** The log of its price over the shop's median. */
  dearness: number;
  /** The factor for being out of place, and for being cheaper or dearer than what it copies. */
  handicap: number;
}

/** Learns from the shop's past launches how a new product's sales follow from its neighbours' and from its price. */
export function fitLaunches(setting: LaunchSetting, past?: Past): Launches {
  const { products, sales, level } = setting;
  const prospectOf = prospects(setting);
  const examples = past ? examplesOf(past, prospectOf) : [];
  const { weights, error } = regress(examples);
  const launches = {
    level: new Float32Array(products.length),
    likeness: new Float32Array(products.length),
    hosts: new Int32Array(products.length * HOST_COUNT).fill(NONE),
    nearness: new Float32Array(products.length * HOST_COUNT),
    size: estimateOf(weights[0], error, { value: TERMS[0].prior, error: TERMS[0].deviation, source: "assumed" }),
    past: examples.length,
  };
  const selling = level.filter((_, product) => sales[product] > 0);
  const average = sumOf(selling) / selling.length;
  for (const product of selling.length ? products.keys() : []) {
    if (sales[product] > 0) continue;
    const prospect = prospectOf(product, (other) => sales[other] > 0 ? level[other] / average : undefined);
    launches.level[product] = average * expected(prospect, weights);
    launches.likeness[product] = prospect.likeness;
    launches.hosts.set(prospect.hosts, product * HOST_COUNT);
    launches.nearness.set(prospect.nearness, product * HOST_COUNT);
  }
  return launches;
}

/** @param salesOf A product's sales over the average product's; undefined if it is not on sale yet. */
type ProspectOf = (product: number, salesOf: (other: number) => number | undefined) => Prospect;

function prospects({ products, similar, cosine, priceSlopes }: LaunchSetting): ProspectOf {
  const prices = products.flatMap(({ priceCents }) => priceCents || []);
  const usualCents = prices.length ? median(prices) : 1;
  const dearnessOf = (product: number): number => Math.log((products[product].priceCents || usualCents) / usualCents);
  return (product, salesOf) => {
    const hosts = [...similar.subarray(product * SIMILAR_COUNT, (product + 1) * SIMILAR_COUNT)]
      .filter((other) => other !== NONE && salesOf(other) !== undefined).slice(0, HOST_COUNT);
    const cosines = hosts.map((other) =>
      Math.max(cosine(product, other), titleCosine(products[product], products[other]))
    );
    const nearness = cosines.map((each) => Math.exp((each - 1) / COSINE_SCALE.weight));
    const mean = (valueOf: (host: number) => number): number =>
      sumOf(hosts.map((host, at) => nearness[at] * valueOf(host))) / sumOf(nearness);
    const dearness = dearnessOf(product);
    // Where all its neighbours are new too, it is of a whole new range, and nothing speaks for or against it.
    if (hosts.length === 0) return { hosts, nearness, likeness: 0, neighbours: 1, dearness, handicap: 1 };
    const nearest = Math.min(1, Math.max(...cosines));
    const likeness = Math.exp((nearest - 1) / COSINE_SCALE.likeness);
    // Shoppers choose between a copy and its original by price. Of unlike products, a dearer one may be the better.
    const share = 1 / (1 + Math.exp(likeness * mean((host) => priceSlopes[host]) * (dearness - mean(dearnessOf))));
    const relevance = Math.min(1, Math.exp((nearest - IN_PLACE_COSINE) / COSINE_SCALE.relevance));
    const neighbours = mean((host) => salesOf(host)!);
    return { hosts, nearness, likeness, neighbours, dearness, handicap: 2 * share * relevance };
  };
}

/** A draft has often no more than a title, which its original's description would keep from looking the same. */
function titleCosine(...pair: Product[]): number {
  const [own, other] = pair.map(({ title }) => new Set(title.toLowerCase().match(/[\p{L}\d]+/gu)));
  return own.intersection(other).size / Math.sqrt(own.size * other.size) || 0;
}

function expected(prospect: Prospect, weights: number[]): number {
  return prospect.handicap * Math.exp(sumOf(TERMS.map(({ feature }, at) => weights[at] * feature(prospect))));
}

/** A past launch: its lines, and those of the average product in the same weeks. */
interface Example {
  prospect: Prospect;
  lines: number;
  averageLines: number;
}

function examplesOf({ weeks, firstWeek }: Past, prospectOf: ProspectOf): Example[] {
  const totals = weeks.map(({ lines }) => sumOf(lines));
  const isJudged = (product: number): boolean => firstWeek[product] > 1 && firstWeek[product] < weeks.length - 1;
  return [...Map.groupBy(firstWeek.keys().filter(isJudged), (product) => firstWeek[product])].flatMap(
    ([week, launched]) => {
      const [start, end] = [Math.max(0, week - WINDOW_WEEKS), week + 1 + WINDOW_WEEKS];
      const linesIn = (product: number, first: number, end: number): number =>
        sumOf(weeks.slice(first, end).map(({ lines }) => lines[product]));
      const established = firstWeek.filter((first) => first < week).length;
      const before = sumOf(totals.slice(start, week)) / established;
      // A launch falls, on average, in the middle of its first week.
      const averageLines = (sumOf(totals.slice(week, end)) - totals[week] / 2) / established;
      const salesOf = (other: number): number | undefined =>
        firstWeek[other] < week ? linesIn(other, start, week) / before : undefined;
      return before > 0
        ? launched.map((product) => (
          { prospect: prospectOf(product, salesOf), lines: linesIn(product, week, end), averageLines }
        ))
        : [];
    },
  );
}

/** A negative binomial regression, by Newton's method. `error` is that of the first weight. */
function regress(examples: Example[]): { weights: number[]; error: number } {
  let weights = TERMS.map(({ prior }) => prior);
  let covariance = Matrix.diag(TERMS.map(({ deviation }) => deviation ** 2));
  for (let step = 0; step < STEPS && examples.length > 0; step++) {
    const curvature = Matrix.diag(TERMS.map(({ deviation }) => deviation ** -2));
    const gradient = Matrix.columnVector(
      TERMS.map(({ prior, deviation }, at) => (prior - weights[at]) / deviation ** 2),
    );
    for (const { prospect, lines, averageLines } of examples) {
      const mean = averageLines * expected(prospect, weights);
      const features = Matrix.columnVector(TERMS.map(({ feature }) => feature(prospect)));
      const trust = 1 / (1 + LAUNCH_DISPERSION * mean);
      gradient.add(Matrix.mul(features, trust * (lines - mean)));
      // With the larger of the two, a launch far above its guess cannot make a step overshoot.
      curvature.add(features.mmul(features.transpose()).mul(trust * Math.max(mean, lines)));
    }
    covariance = inverse(curvature);
    weights = covariance.mmul(gradient).add(Matrix.columnVector(weights)).to1DArray();
  }
  return { weights, error: Math.sqrt(covariance.get(0, 0)) };
}
