import type { Scenario } from "../../world/settings/scenario.ts";
import type { Demand } from "./demand.ts";
import type { Estimate } from "./estimate.ts";
import { ALL_EFFECTS, type EffectName, EFFECTS, type Slopes } from "./market/effects.ts";
import { sumOf } from "./market/levels.ts";
import { nearShares, sumsBy } from "./market/offers.ts";

/** By product: the percent more units that it sells at once for 1% off its own price alone. */
export function productElasticities({ kinds, market: { slopes, level }, lines }: Demand): Float32Array {
  const [ofKind, ofAisle] = [kinds.kind, kinds.aisle].map((groups) => sumsBy(groups, level));
  const near = nearShares(kinds, level);
  return level.map((own, product) => {
    // A product is a part of each group that it competes in, so it takes some of its gain from itself.
    const fromItself = slopes.nearRivals[product] * near[product] +
      slopes.kindRivals[product] * own / ofKind[kinds.kind[product]] +
      slopes.aisleRivals[product] * own / ofAisle[kinds.aisle[product]];
    const extras = lines.extraUnits.subarray(lines.offsets[product], lines.offsets[product + 1]);
    const shareOfExtras = sumOf(extras) / (sumOf(extras) + extras.length || 1);
    return slopes.price[product] * Math.max(0.1, 1 - fromItself) + slopes.quantityPrice[product] * shareOfExtras;
  });
}

function meanElasticity(demand: Demand): number {
  const { level } = demand.market;
  return sumOf(productElasticities(demand).map((own, product) => own * level[product])) / sumOf(level);
}

/** The products' mean elasticity, by sales. Where the files show too little change of price, it is the published one. */
export function elasticityOf(demand: Demand): Estimate {
  const { price } = demand.market.estimates;
  if (price.source === "measured") return { ...price, value: meanElasticity(demand) };
  return { ...price, value: EFFECTS.price.prior };
}

/** The slopes that a run uses: those of price are scaled so that the mean elasticity is the scenario's. */
export function slopesFor(demand: Demand, { assumptions }: Pick<Scenario, "assumptions">): Slopes {
  const scale = (assumptions.elasticity ?? elasticityOf(demand).value) / meanElasticity(demand);
  const slopes = { ...demand.market.slopes };
  for (const name of priceEffects()) slopes[name] = slopes[name].map((slope) => slope * scale);
  return slopes;
}

/** The effects whose slopes grow with the elasticity. */
export function priceEffects(): EffectName[] {
  return Object.entries(ALL_EFFECTS).flatMap(([name, { ofPrice }]) => ofPrice ? name as EffectName : []);
}
