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

/**
 * Follows a shop's offers through time. The fit plays the past through it, and a run the future. An interval plays
 * hundreds of futures, so what goes by product is in plain loops, which are several times faster than `map`.
 */
export class Offers {
  /** By group, its usual sales. */
  readonly #levels: Record<"kind" | "aisle" | "range", Float64Array>;

  /** @param level By product, its usual sales, which weigh it within its groups. */
  constructor(
    private readonly kinds: Kinds,
    private readonly level: Float32Array,
    private readonly slopes: Slopes,
    public aftermath: Aftermath = {
      earlierLift: new Float32Array(groupCount(kinds.kind)),
      earlierPrice: new Float32Array(level.length),
    },
  ) {
    this.#levels = {
      kind: sumsBy(kinds.kind, level),
      aisle: sumsBy(kinds.aisle, level),
      range: sumsBy(kinds.range, level),
    };
  }

  /** The scene of the next `days` days. */
  next({ logPrice, featured, withheld, regard }: Offer, days: number): Scene {
    const { kinds: { kind, aisle, range }, level, aftermath } = this;
    const own = factorsOf(OWN_EFFECTS, this.slopes, { logPrice, featured, kind } as Scene);
    const [rangeLevels, rangePrices] = [this.#levels.range, this.#meansBy("range", logPrice)];
    const [rangePrice, earlierPrice] = [new Float32Array(level.length), new Float32Array(level.length)];
    const kept = 0.5 ** (days / STOCK_HALF_LIFE_DAYS);
    for (let at = 0; at < level.length; at++) {
      own[at] *= withheld?.[at] ? 0 : regard?.[at] ?? 1;
      rangePrice[at] = rangePrices[range[at]] - logPrice[at] * level[at] / rangeLevels[range[at]];
      earlierPrice[at] = kept * aftermath.earlierPrice[at] + (1 - kept) * logPrice[at];
    }
    const kindLift = this.#meansBy("kind", own).map(logOfAttraction);
    this.aftermath = {
      earlierLift: aftermath.earlierLift.map((lift, at) => kept * lift + (1 - kept) * kindLift[at]),
      earlierPrice,
    };
    return {
      logPrice,
      featured,
      kind,
      aisle,
      earlierLift: aftermath.earlierLift,
      earlierPrice: aftermath.earlierPrice,
      rangePrice,
      nearLift: nearLifts(this.kinds, own, level),
      kindLift,
      aisleLift: this.#meansBy("aisle", own).map(logOfAttraction),
      complementLift: complementLifts(this.kinds, kindLift),
    };
  }

  /** By group, the mean of its products' values, each weighted by its sales. */
  #meansBy(grouping: "kind" | "aisle" | "range", values: Float32Array): Float32Array {
    const [groups, levels] = [this.kinds[grouping], this.#levels[grouping]];
    const sums = new Float64Array(levels.length);
    for (let at = 0; at < groups.length; at++) sums[groups[at]] += values[at] * this.level[at];
    for (let group = 0; group < sums.length; group++) sums[group] /= levels[group];
    return new Float32Array(sums);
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

/** By product: the lift of itself and its rivals, each weighted by its sales and its closeness. */
function nearLifts({ rivals, closeness }: Kinds, values: Float32Array, level: Float32Array): Float32Array {
  const lifts = new Float32Array(values.length);
  for (let product = 0; product < values.length; product++) {
    let sum = values[product] * level[product];
    let weights = level[product];
    for (let slot = product * RIVAL_COUNT; slot < (product + 1) * RIVAL_COUNT && rivals[slot] !== NONE; slot++) {
      const weight = closeness[slot] * level[rivals[slot]];
      sum += weight * values[rivals[slot]];
      weights += weight;
    }
    lifts[product] = logOfAttraction(sum / weights);
  }
  return lifts;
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
