// What a shop shows and sells moves how soon a shopper comes back. The average shopper of the shop as it stands has
// a satisfaction of 0, so only a change moves demand.
import type { Agent } from "../agent.ts";

/** What each visit leaves of the satisfaction from before it. */
const KEPT = 0.8;
/** A star more than was expected of a purchase pleases as much as this many finds on a page. */
const STAR = 0.25;
/** Even the most disappointed shopper has needs. */
const LEAST_VISITS = 0.2;

/** @param finds How many recommended products it liked enough to open. */
export function weighVisit({ state, stage }: Agent, finds: number): void {
  state.satisfaction = KEPT * state.satisfaction + finds - stage.world.demand.calibration.finds;
}

export function weighPurchase({ state, shop }: Agent, product: number, stars: number): void {
  state.satisfaction += STAR * (stars - shop.view.believedStars[product]);
}

/** The factor on an agent's visits. */
export function eagerness({ state, stage }: Agent): number {
  return Math.max(LEAST_VISITS, 1 + stage.scenario.assumptions.satisfaction * state.satisfaction);
}
