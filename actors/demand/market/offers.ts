import { NONE } from "../../../world/catalogue.ts";
import { COMPLEMENT_COUNT, groupCount, type Kinds, RIVAL_COUNT } from "../kinds.ts";
import { type Effect, EFFECTS, factorsOf, type Slopes } from "./effects.ts";

/** What is bought in a sale lasts at home: half of it is left after this many days. */
const STOCK_HALF_LIFE_DAYS = 7;
/** With all of a group off sale there is nothing to divide among its members, and its log must stay finite. */
const LEAST_ATTRACTION = 0.02;
const OWN_EFFECTS = Object.fromEntries(Object.entries<Effect>(EFFECTS).filter(([, { own }]) => own));

/** What the shop offers for some days. Arrays are by product. */
export interface Offer {
  /** The log of the price over the list price. */
  logPrice: Float32Array;
  featured: Float32Array;
  /** 1 where it is off sale. */
  withheld?: Uint8Array;
  /** The factor by which what is said of it has made it more attractive. */
  regard?: Float32Array;
}

/** What earlier offers have left behind: means over the days before, in which the latest count most. */
export interface Aftermath {
  /** By kind, of `kindLift`. */
  earlierLift: Float32Array;
  /** By product, of `logPrice`. */
  earlierPrice: Float32Array;
}

/** An offer, and what follows from it. A group's lift is the log of how much more attractive it is than usual. */
export interface Scene extends Offer, Aftermath, Pick<Kinds, "kind" | "aisle"> {
  /** By product: the log prices of the rest of its range, each weighted by its share of the range's sales. */
  rangePrice: Float32Array;
  /** By product: the lift of itself with its nearest rivals. */
  nearLift: Float32Array;
  kindLift: Float32Array;
  aisleLift: Float32Array;
  /** By kind: the lifts of its complements, each weighted by its attachment. */
  complementLift: Float32Array;
}

/** Follows a shop's offers through time. The fit plays the past through it, and a run the future. */
export class Offers {
  /** @param level By product, its usual sales, which weigh it within its groups. */
  constructor(
    private readonly kinds: Kinds,
    private readonly level: Float32Array,
    private readonly slopes: Slopes,
    public aftermath: Aftermath = {
      earlierLift: new Float32Array(groupCount(kinds.kind)),
      earlierPrice: new Float32Array(level.length),
    },
  ) {}

  /** The scene of the next `days` days. */
  next({ logPrice, featured, withheld, regard }: Offer, days: number): Scene {
    const { kinds: { kind, aisle, range }, level, aftermath } = this;
    const own = factorsOf(OWN_EFFECTS, this.slopes, { logPrice, featured, kind } as Scene);
    withheld?.forEach((off, product) => own[product] *= 1 - off);
    regard?.forEach((factor, product) => own[product] *= factor);
    const liftsOf = (groups: Int32Array): Float32Array => meansBy(groups, own, level).map(logOfAttraction);
    const kindLift = liftsOf(kind);
    const [rangeLevels, rangePrices] = [sumsBy(range, level), meansBy(range, logPrice, level)];
    const kept = 0.5 ** (days / STOCK_HALF_LIFE_DAYS);
    this.aftermath = {
      earlierLift: aftermath.earlierLift.map((lift, at) => kept * lift + (1 - kept) * kindLift[at]),
      earlierPrice: aftermath.earlierPrice.map((price, at) => kept * price + (1 - kept) * logPrice[at]),
    };
    return {
      logPrice,
      featured,
      kind,
      aisle,
      earlierLift: aftermath.earlierLift,
      earlierPrice: aftermath.earlierPrice,
      rangePrice: logPrice.map((price, at) => rangePrices[range[at]] - price * level[at] / rangeLevels[range[at]]),
      nearLift: nearMeans(this.kinds, own, level).map(logOfAttraction),
      kindLift,
      aisleLift: liftsOf(aisle),
      complementLift: complementLifts(this.kinds, kindLift),
    };
  }
}

function logOfAttraction(attraction: number): number {
  return Math.log(Math.max(LEAST_ATTRACTION, attraction));
}

/** By group, the sum of its products' values. */
export function sumsBy(groups: Int32Array, values: ArrayLike<number>): Float64Array {
  const sums = new Float64Array(groupCount(groups));
  for (let product = 0; product < groups.length; product++) sums[groups[product]] += values[product];
  return sums;
}

function meansBy(groups: Int32Array, values: Float32Array, level: Float32Array): Float32Array {
  const levels = sumsBy(groups, level);
  const sums = sumsBy(groups, Float64Array.from(values).map((value, product) => value * level[product]));
  return new Float32Array(sums.map((sum, group) => sum / levels[group]));
}

/** By product: the mean of the values of itself and its rivals, each weighted by its sales and its closeness. */
function nearMeans({ rivals, closeness }: Kinds, values: Float32Array, level: Float32Array): Float32Array {
  return values.map((value, product) => {
    let [sum, weights] = [value * level[product], level[product]];
    for (let slot = product * RIVAL_COUNT; slot < (product + 1) * RIVAL_COUNT && rivals[slot] !== NONE; slot++) {
      const weight = closeness[slot] * level[rivals[slot]];
      sum += weight * values[rivals[slot]];
      weights += weight;
    }
    return sum / weights;
  });
}

/** By product: its share of the sales of itself and its nearest rivals. */
export function nearShares(kinds: Kinds, level: Float32Array): Float32Array {
  return level.map((own, product) => {
    let total = own;
    for (let slot = product * RIVAL_COUNT; slot < (product + 1) * RIVAL_COUNT && kinds.rivals[slot] !== NONE; slot++) {
      total += kinds.closeness[slot] * level[kinds.rivals[slot]];
    }
    return own / total;
  });
}

function complementLifts({ complements, attachments }: Kinds, kindLift: Float32Array): Float32Array {
  return kindLift.map((_, kind) => {
    let sum = 0;
    for (let slot = kind * COMPLEMENT_COUNT; slot < (kind + 1) * COMPLEMENT_COUNT; slot++) {
      if (complements[slot] !== NONE) sum += attachments[slot] * kindLift[complements[slot]];
    }
    return sum;
  });
}
