import type { Estimate } from "../estimate.ts";
import type { Scene } from "./offers.ts";

/** One way in which an offer moves a product's sales: their log rises by its slope times its feature. */
export interface Effect {
  /** The slope until the orders say otherwise. */
  prior: number;
  /** How far the shop's slope may lie from that, as a standard deviation. */
  deviation: number;
  /** How far a group's slope is expected to lie from its parent's. The orders correct this too. */
  spread: number;
  /** Of the prior. */
  source: Estimate["source"];
  /** It is an elasticity, and grows with `assumptions.elasticity`. */
  ofPrice?: boolean;
  /** It makes the product itself more attractive, and so moves its rivals and complements too. */
  own?: boolean;
  feature(scene: Scene, product: number): number;
}

const BORROWED = "borrowed";
const ASSUMED = "assumed";

/**
 * What moves the lines that a product sells. To add an effect, add a row. No slope is ever below zero.
 *
 * The elasticity is the mean of 1,851 estimates (Bijmolt, van Heerde and Pieters 2005). A promotion takes about a third
 * of its extra sales from rivals, and a third from other weeks (van Heerde, Leeflang and Wittink 2004).
 */
export const EFFECTS = {
  price: {
    ...{ prior: 2.62, deviation: 1.5, spread: 0.35, source: BORROWED, ofPrice: true, own: true },
    feature: ({ logPrice }, product) => -logPrice[product],
  },
  featured: {
    ...{ prior: 0.2, deviation: 0.3, spread: 0.1, source: ASSUMED, own: true },
    feature: ({ featured }, product) => featured[product],
  },
  // A sale on most of a brand's range draws the eye to the rest of it.
  range: {
    ...{ prior: 0, deviation: 0.4, spread: 0.15, source: ASSUMED, ofPrice: true },
    feature: ({ rangePrice }, product) => -rangePrice[product],
  },
  nearRivals: {
    ...{ prior: 1 / 6, deviation: 0.2, spread: 0.07, source: BORROWED },
    feature: ({ nearLift }, product) => -nearLift[product],
  },
  kindRivals: {
    ...{ prior: 1 / 6, deviation: 0.2, spread: 0.07, source: BORROWED },
    feature: ({ kindLift, kind }, product) => -kindLift[kind[product]],
  },
  aisleRivals: {
    ...{ prior: 0, deviation: 0.1, spread: 0.05, source: ASSUMED },
    feature: ({ aisleLift, aisle }, product) => -aisleLift[aisle[product]],
  },
  complements: {
    ...{ prior: 0.5, deviation: 0.4, spread: 0.2, source: ASSUMED },
    feature: ({ complementLift, kind }, product) => complementLift[kind[product]],
  },
  stockingUp: {
    ...{ prior: 1 / 3, deviation: 0.2, spread: 0.07, source: BORROWED },
    feature: ({ earlierLift, kind }, product) => -earlierLift[kind[product]],
  },
  afterOwnSale: {
    ...{ prior: 0, deviation: 0.4, spread: 0.15, source: ASSUMED, ofPrice: true },
    feature: ({ earlierPrice }, product) => earlierPrice[product],
  },
} satisfies Record<string, Effect>;

/** What moves the units of a line beyond its first. */
export const QUANTITY_EFFECTS = {
  quantityPrice: { ...EFFECTS.price, prior: 0, deviation: 1, source: ASSUMED },
  quantityFeatured: { ...EFFECTS.featured, prior: 0, deviation: 0.2 },
} satisfies Record<string, Effect>;

export type EffectName = keyof typeof EFFECTS | keyof typeof QUANTITY_EFFECTS;

export const ALL_EFFECTS: Record<EffectName, Effect> = { ...EFFECTS, ...QUANTITY_EFFECTS };

/** By effect, and then by product. */
export type Slopes = Record<EffectName, Float32Array>;

/** By product: the factor by which some effects move its sales. */
export function factorsOf(effects: Record<string, Effect>, slopes: Slopes, scene: Scene): Float32Array {
  const sums = new Float32Array(scene.kind.length);
  for (const [name, { feature }] of Object.entries(effects)) {
    const own = slopes[name as EffectName];
    for (let product = 0; product < sums.length; product++) sums[product] += own[product] * feature(scene, product);
  }
  for (let product = 0; product < sums.length; product++) sums[product] = Math.exp(sums[product]);
  return sums;
}
