// What a shop's files leave unknown of its demand, as draws of the whole model that they would fit about as well.
import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { Purpose, Random } from "../../../world/random.ts";
import type { Demand } from "../demand.ts";
import { ALL_EFFECTS, type EffectName, type Slopes } from "./effects.ts";
import { LAUNCH_DISPERSION } from "./launches.ts";
import type { Pooled, Tier } from "./pooling.ts";

/** A level is taken to have drifted for this many weeks: the middle of a month's run. */
const DRIFT_WEEKS = 2;
/** Of a product that has hardly sold, next to nothing is known, and more doubt would only push its draws to zero. */
const MOST_VARIANCE = 1;

/** A group's errors are `inherited` times its parent's, plus `root` times standard normals. Both are square, by row. */
interface Link {
  inherited: Float32Array;
  root: Float32Array;
}

/** The joint error of some slopes, down the tree from the shop to each product. */
export interface JointError {
  names: EffectName[];
  shop: Link;
  /** A group with no evidence of its own is linked by `unknown`. */
  tiers: { groups: Int32Array; links: Map<number, Link>; unknown: Link }[];
}

function linkOf(inherited: Matrix, covariance: Matrix): Link {
  const { lowerTriangularMatrix } = new CholeskyDecomposition(covariance.transpose().add(covariance).div(2));
  return {
    inherited: new Float32Array(inherited.to1DArray()),
    root: new Float32Array(lowerTriangularMatrix.to1DArray()),
  };
}

function independent(deviations: number[]): Link {
  return linkOf(Matrix.eye(deviations.length), Matrix.diag(deviations.map((deviation) => deviation ** 2)));
}

export function priorError(names: EffectName[], deviations: number[]): JointError {
  return { names, shop: independent(deviations), tiers: [] };
}

export function pooledError(names: EffectName[], pooled: Pooled, tiers: Tier[]): JointError {
  return {
    names,
    shop: linkOf(Matrix.eye(names.length), pooled.shop.covariance),
    tiers: tiers.map(({ groups, spreads }, depth) => ({
      groups,
      links: new Map(
        pooled.tiers[depth].entries().map((
          [group, { inherited, conditional }],
        ) => [group, linkOf(inherited, conditional)]),
      ),
      unknown: independent(spreads),
    })),
  };
}

/** One model that the files allow. */
export interface Draw {
  demand: Demand;
  slopes: Slopes;
  /** By product, the factor on its level. */
  levels: Float32Array;
}

/**
 * The nth pair of draws around these slopes. The second mirrors the first, which steadies their spread.
 * @param fixed The slopes that are assumed, and so are no estimates.
 */
export function drawModels(demand: Demand, slopes: Slopes, fixed: string[], pair: number): Draw[] {
  const { jointErrors, levelVariance } = demand.market;
  const random = new Random(0, Purpose.fit, pair, 7);
  const errors = jointErrors.map((joint) => errorsOf(joint, levelVariance.length, random));
  return [1, -1].map((sign) => modelWith(demand, slopes, fixed, errors, sign, new Random(0, Purpose.fit, pair, 8)));
}

/** @param sign Multiplies every error. */
function modelWith(
  demand: Demand,
  slopes: Slopes,
  fixed: string[],
  errors: Float32Array[],
  sign: number,
  random: Random,
): Draw {
  const { market: { jointErrors, levelVariance, drift }, launches } = demand;
  const factor = (variance: number): number => Math.exp(Math.sqrt(variance) * sign * random.normal() - variance / 2);
  const drawn = { ...slopes };
  for (const [joint, { names }] of jointErrors.entries()) {
    names.forEach((name, at) => {
      if (fixed.includes(name)) return;
      // A lower price never puts buyers off, so an error downwards shrinks a product's own slope by a share.
      const { own } = ALL_EFFECTS[name];
      drawn[name] = slopes[name].map((slope, product) => {
        const error = sign * errors[joint][product * names.length + at];
        return own && error < 0 ? slope * Math.exp(error / slope) : slope + error;
      });
    });
  }
  // Nor does a whole aisle sell less for staying cheaper: rivals and later weeks cannot lose more than is gained.
  drawn.afterOwnSale = drawn.afterOwnSale.map((slope, product) =>
    slope + Math.min(0, lastingResponse(drawn, product) - Math.min(0, lastingResponse(slopes, product)))
  );
  const ofLaunches = factor(launches.size.error ** 2);
  const level = launches.level.map((own) => own && own * ofLaunches * factor(Math.log(1 + LAUNCH_DISPERSION)));
  return {
    demand: { ...demand, launches: { ...launches, level } },
    slopes: drawn,
    levels: levelVariance.map((variance) => factor(Math.min(MOST_VARIANCE, variance + DRIFT_WEEKS * drift))),
  };
}

/** A product's percent more lines, in the long run, for 1% off all of its aisle. */
function lastingResponse(slopes: Slopes, at: number): number {
  const taken = slopes.nearRivals[at] + slopes.kindRivals[at] + slopes.aisleRivals[at] + slopes.stockingUp[at];
  return slopes.price[at] * (1 - taken) - slopes.afterOwnSale[at];
}

/** Products × slopes. */
function errorsOf({ names: { length }, shop, tiers }: JointError, products: number, random: Random): Float32Array {
  /** Fills an empty row of `own` from the same row of `parents`. */
  const inherit = (own: Float32Array, parents: Float32Array, start: number, { inherited, root }: Link): void => {
    for (let column = 0; column < length; column++) {
      const parent = parents[start + column];
      const noise = random.normal();
      for (let row = 0; row < length; row++) {
        own[start + row] += inherited[row * length + column] * parent + root[row * length + column] * noise;
      }
    }
  };
  let errors = new Float32Array(products * length);
  const whole = { groups: new Int32Array(products), links: new Map<number, Link>(), unknown: shop };
  for (const { groups, links, unknown } of [whole, ...tiers]) {
    const parents = errors;
    errors = new Float32Array(parents.length);
    const firstOf = new Map<number, number>();
    for (let product = 0; product < products; product++) {
      const first = firstOf.getOrInsert(groups[product], product);
      if (first === product) inherit(errors, parents, product * length, links.get(groups[product]) ?? unknown);
      else for (let at = 0; at < length; at++) errors[product * length + at] = errors[first * length + at];
    }
  }
  return errors;
}
