import { inverse, Matrix } from "ml-matrix";

/** What one product's weeks say of its slopes θ: a log likelihood of gradient·θ − θ·curvature·θ / 2. */
export interface Evidence {
  gradient: Matrix;
  curvature: Matrix;
}

/** A normal belief about the slopes of the shop, of a group of products or of one product. */
export interface Belief {
  mean: Matrix;
  covariance: Matrix;
}

/** One level of the tree below the shop. */
export interface Tier {
  /** By product, its group at this level. */
  groups: Int32Array;
  /** By slope: how far a group's lies from its parent's, as a standard deviation. */
  spreads: number[];
}

/** Given its parent's slopes, a group's lie at `inherited` times those plus a constant, with the covariance `conditional`. */
interface GroupBelief extends Belief {
  inherited: Matrix;
  conditional: Matrix;
}

export interface Pooled {
  shop: Belief;
  /** For each tier, by group. Groups without evidence are left out, and have their parent's mean. */
  tiers: Map<number, GroupBelief>[];
  /** For each tier and slope: the squared gaps between groups and their parents, and how many gaps were measured. */
  gaps: { squares: number; count: number }[][];
}

interface Node {
  group: number;
  gradient: Matrix;
  /** Its covariance, were its parent's slopes known. */
  conditional: Matrix;
  children: Node[];
}

/**
 * Partial pooling: each group's slopes are drawn towards its parent's, and the shop's towards `prior`, the more the
 * less its own evidence says. Evidence is passed up the tree and beliefs down it, which is exact for normal errors.
 */
export function pool(evidence: Map<number, Evidence>, prior: Belief, tiers: Tier[]): Pooled {
  const size = prior.mean.rows;
  const precisions = tiers.map(({ spreads }) => Matrix.diag(spreads.map((spread) => spread ** -2)));

  function gather(products: number[], depth: number): Evidence & { children: Node[] } {
    if (depth === tiers.length) return { ...evidence.get(products[0])!, children: [] };
    const sum = { gradient: Matrix.zeros(size, 1), curvature: Matrix.zeros(size, size), children: [] as Node[] };
    for (const [group, members] of Map.groupBy(products, (product) => tiers[depth].groups[product])) {
      const { gradient, curvature, children } = gather(members, depth + 1);
      const conditional = inverse(Matrix.add(curvature, precisions[depth]));
      const passed = precisions[depth].mmul(conditional);
      sum.gradient.add(passed.mmul(gradient));
      sum.curvature.add(passed.mmul(curvature));
      sum.children.push({ group, gradient, conditional, children });
    }
    return sum;
  }

  const { gradient, curvature, children } = gather([...evidence.keys()], 0);
  const priorPrecision = inverse(prior.covariance);
  const covariance = inverse(curvature.add(priorPrecision));
  const pooled: Pooled = {
    shop: { mean: covariance.mmul(gradient.add(priorPrecision.mmul(prior.mean))), covariance },
    tiers: tiers.map(() => new Map()),
    gaps: tiers.map(({ spreads }) => spreads.map(() => ({ squares: 0, count: 0 }))),
  };

  function spread(nodes: Node[], parent: Belief, depth: number): void {
    for (const { group, gradient, conditional, children } of nodes) {
      const inherited = conditional.mmul(precisions[depth]);
      const mean = conditional.mmul(gradient).add(inherited.mmul(parent.mean));
      const belief = {
        mean,
        inherited,
        conditional,
        covariance: inherited.mmul(parent.covariance).mmul(inherited.transpose()).add(conditional),
      };
      pooled.tiers[depth].set(group, belief);
      pooled.gaps[depth].forEach((gap, slope) => {
        gap.squares += (mean.get(slope, 0) - parent.mean.get(slope, 0)) ** 2;
        gap.count += 1 - inherited.get(slope, slope);
      });
      spread(children, belief, depth + 1);
    }
  }

  spread(children, pooled.shop, 0);
  return pooled;
}
