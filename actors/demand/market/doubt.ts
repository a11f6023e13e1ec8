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
 * The nth draw around these slopes. Each odd one mirrors the one before, which steadies their spread.
 * @param fixed The slopes that are assumed, and so are no estimates.
 */
export function drawModel(demand: Demand, slopes: Slopes, fixed: string[], draw: number): Draw {
  const { market: { jointErrors, levelVariance, drift }, launches } = demand;
  const random = new Random(0, Purpose.fit, draw >> 1, 7);
  const normal = (): number => draw % 2 ? -random.normal() : random.normal();
  const factor = (variance: number): number => Math.exp(Math.sqrt(variance) * normal() - variance / 2);
  const drawn = { ...slopes };
  for (const joint of jointErrors) {
    const errors = errorsOf(joint, levelVariance.length, normal);
    joint.names.forEach((name, at) => {
      if (fixed.includes(name)) return;
      // A lower price never puts buyers off, so an error downwards shrinks a product's own slope by a share.
      const { own } = ALL_EFFECTS[name];
      drawn[name] = slopes[name].map((slope, product) => {
        const error = errors[product][at];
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

/** By product, and then by slope. */
function errorsOf(
  { names: { length }, shop, tiers }: JointError,
  products: number,
  normal: () => number,
): Float32Array[] {
  const below = (parent: Float32Array, { inherited, root }: Link): Float32Array => {
    const own = new Float32Array(length);
    for (let column = 0; column < length; column++) {
      const noise = normal();
      for (let row = 0; row < length; row++) {
        own[row] += inherited[row * length + column] * parent[column] + root[row * length + column] * noise;
      }
    }
    return own;
  };
  let errors = Array<Float32Array>(products).fill(below(new Float32Array(length), shop));
  for (const { groups, links, unknown } of tiers) {
    const drawn = new Map<number, Float32Array>();
    errors = errors.map((parent, product) =>
      drawn.getOrInsertComputed(groups[product], (group) => below(parent, links.get(group) ?? unknown))
    );
  }
  return errors;
}
