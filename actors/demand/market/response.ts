import { Matrix } from "ml-matrix";
import { WEEK_DAYS } from "../../../world/calendar.ts";
import { type Estimate, estimateOf } from "../estimate.ts";
import type { Kinds } from "../kinds.ts";
import { type JointError, pooledError, priorError } from "./doubt.ts";
import {
  ALL_EFFECTS,
  type Effect,
  type EffectName,
  EFFECTS,
  factorsOf,
  QUANTITY_EFFECTS,
  type Slopes,
} from "./effects.ts";
import { Offers, type Scene } from "./offers.ts";
import { pool, type Pooled, type Tier } from "./pooling.ts";
import { weigh } from "./regression.ts";
import type { Past, Week } from "./weeks.ts";

const STEPS = 7;
/** The best sellers hold most of the evidence. Other products take their kind's slopes. */
const MOST_PRODUCTS = 2500;
/** The spread in the table of effects counts as this many measured gaps between a group and its parent. */
const SPREAD_PRIOR = 3;
/** Holds a slope at its prior. */
const PINNED = 1e-4;
/** A scaled elasticity must be above zero. */
const LEAST_PRICE_SLOPE = 0.01;

/** How a shop's sales respond to its offers. */
export interface Response {
  slopes: Slopes;
  /** Of each slope, its standard error. */
  errors: Slopes;
  /** How those errors go together: for the effects on lines, and for those on quantities. */
  jointErrors: JointError[];
  /** The shop's own slopes, to which those of its aisles, kinds and products are drawn. */
  estimates: Record<EffectName, Estimate>;
  /** The squared relative error of a week's sales, beyond luck. */
  dispersion: number;
}

type Effects = Record<string, Effect>;

/** The response of a shop whose files show nothing of it. */
export function priorResponse(products: number): Response {
  const each = <T>(valueOf: (effect: Effect) => T): Record<EffectName, T> =>
    Object.fromEntries(Object.entries(ALL_EFFECTS).map(([name, effect]) => [name, valueOf(effect)])) as never;
  return {
    slopes: each(({ prior }) => new Float32Array(products).fill(prior)),
    errors: each(({ deviation }) => new Float32Array(products).fill(deviation)),
    estimates: each(({ prior, deviation, source }) => ({ value: prior, error: deviation, source })),
    jointErrors: [EFFECTS, QUANTITY_EFFECTS].map((effects: Effects) =>
      priorError(Object.keys(effects) as EffectName[], Object.values(effects).map(({ deviation }) => deviation))
    ),
    dispersion: 0.1,
  };
}

/** Learns each product's slopes from its weeks, drawing them towards its kind's, its aisle's and the shop's. */
export function fitResponse(past: Past, kinds: Kinds): Response {
  const { weeks, firstWeek, priced } = past;
  const response = priorResponse(priced.length);
  const sold = new Float32Array(priced.length);
  for (const { lines } of weeks) lines.forEach((count, product) => sold[product] += count);
  const hasOffers = weeks.some(({ logPrice, featured }) => logPrice.some(Boolean) || featured.some(Boolean));
  const learners = [...priced.keys()].filter((product) => hasOffers && priced[product] && sold[product] > 0)
    .sort((a, b) => sold[b] - sold[a]).slice(0, MOST_PRODUCTS);
  if (learners.length === 0) return response;

  const cells = (valueOf: (week: Week, product: number) => number): Float32Array =>
    Float32Array.from({ length: learners.length * weeks.length }, (_, cell) => {
      const [product, week] = [learners[Math.floor(cell / weeks.length)], cell % weeks.length];
      return week < firstWeek[product] ? 0 : valueOf(weeks[week], product);
    });
  const lines = cells((week, product) => week.lines[product]);
  const extraUnits = cells((week, product) => week.units[product] - week.lines[product]);
  const fits = [
    new SlopeFit(EFFECTS, lines, cells((week) => week.exposure), learners, kinds),
    new SlopeFit(QUANTITY_EFFECTS, extraUnits, lines, learners, kinds),
  ];
  let level = sold.map((count, product) => (count + 0.5) / (weeks.length - firstWeek[product] + 1));
  for (let step = 0; step < STEPS; step++) {
    // Rivals' lifts rest on the slopes and levels, so each step works them out again.
    const offers = new Offers(kinds, level, response.slopes);
    const exposure = new Float32Array(level.length).fill(1);
    weeks.forEach((offer, week) => {
      const scene = offers.next(offer, WEEK_DAYS);
      for (const fit of fits) fit.observe(scene, week);
      factorsOf(EFFECTS, response.slopes, scene).forEach((pull, product) => {
        if (week >= firstWeek[product]) exposure[product] += pull;
      });
    });
    level = sold.map((count, product) => (count + 0.5) / exposure[product]);
    for (const fit of fits) fit.improve(response, step);
  }
  return { ...response, jointErrors: fits.map((fit) => fit.jointError), dispersion: fits[0].dispersion };
}

/** The slopes of some effects on one count, step by step. */
class SlopeFit {
  dispersion = 0.1;
  readonly #names: EffectName[];
  readonly #effects: Effect[];
  readonly #weeks: number;
  readonly #features: Float32Array;
  readonly #tiers: Tier[];
  /** The effects that the orders would have below zero. They are left out, or they would distort the others. */
  readonly #absent = new Set<number>();
  #pooled?: Pooled;

  constructor(
    effects: Effects,
    private readonly counts: Float32Array,
    private readonly exposures: Float32Array,
    private readonly learners: number[],
    { aisle, kind }: Kinds,
  ) {
    this.#names = Object.keys(effects) as EffectName[];
    this.#effects = Object.values(effects);
    this.#weeks = counts.length / learners.length;
    this.#features = new Float32Array(counts.length * this.#names.length);
    const spreads = this.#effects.map(({ spread }) => spread);
    this.#tiers = [aisle, kind, kind.map((_, product) => product)].map((groups) => ({ groups, spreads }));
  }

  /** As of the last step. */
  get jointError(): JointError {
    return pooledError(this.#names, this.#pooled!, this.#tiers);
  }

  observe(scene: Scene, week: number): void {
    const width = this.#names.length;
    this.#effects.forEach(({ feature }, at) => {
      this.learners.forEach((product, row) =>
        this.#features[(row * this.#weeks + week) * width + at] = feature(scene, product)
      );
    });
  }

  /** One step, whose result goes into `response`. */
  improve(response: Response, step: number): void {
    const { counts, exposures, learners } = this;
    const slopes = learners.map((product) => this.#names.map((name) => response.slopes[name][product]));
    const weighed = weigh({ weeks: this.#weeks, counts, exposures, features: this.#features, slopes }, this.dispersion);
    this.dispersion = weighed.dispersion;
    const isAbsent = (at: number): boolean => this.#absent.has(at);
    const prior = {
      mean: Matrix.columnVector(this.#effects.map(({ prior }, at) => isAbsent(at) ? 0 : prior)),
      covariance: Matrix.diag(this.#effects.map(({ deviation }, at) => (isAbsent(at) ? PINNED : deviation) ** 2)),
    };
    const pooled = pool(new Map(learners.map((product, row) => [product, weighed.evidence[row]])), prior, this.#tiers);
    this.#pooled = pooled;
    this.#adopt(pooled, response);
    // The first steps are still far from the answer.
    if (step < 2) return;
    this.#effects.forEach(({ own }, at) => !own && pooled.shop.mean.get(at, 0) < 0 && this.#absent.add(at));
    this.#tiers.forEach((tier, depth) => {
      tier.spreads = pooled.gaps[depth].map(({ squares, count }, at) => {
        const variance = (squares + SPREAD_PRIOR * this.#effects[at].spread ** 2) / (count + SPREAD_PRIOR);
        return isAbsent(at) ? PINNED : Math.sqrt(variance);
      });
    });
  }

  #adopt({ shop, tiers }: Pooled, { slopes, errors, estimates }: Response): void {
    this.#names.forEach((name, at) => {
      if (this.#absent.has(at)) return void slopes[name].fill(0);
      const { prior, deviation, source } = this.#effects[at];
      const error = Math.sqrt(shop.covariance.get(at, at));
      estimates[name] = estimateOf(Math.max(0, shop.mean.get(at, 0)), error, {
        value: prior,
        error: deviation,
        source,
      });
      slopes[name].forEach((_, product) => {
        let [belief, unexplained] = [shop, 0];
        this.#tiers.forEach(({ groups, spreads }, depth) => {
          const own = tiers[depth].get(groups[product]);
          if (own) belief = own;
          else unexplained += spreads[at] ** 2;
        });
        slopes[name][product] = Math.max(name === "price" ? LEAST_PRICE_SLOPE : 0, belief.mean.get(at, 0));
        errors[name][product] = Math.sqrt(belief.covariance.get(at, at) + unexplained);
      });
    });
  }
}
