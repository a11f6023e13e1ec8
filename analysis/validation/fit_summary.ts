import { timingOf } from "../../actors/demand/timing.ts";
import type { World } from "../../actors/world.ts";
import type { FitSummary } from "./result.ts";

export function summariseFit({ fit, habits, orders }: World, days?: number): FitSummary {
  const { daysPerRound, purchaseRate } = timingOf(orders, days);
  const { repeatShare, tasteWeight } = habits;
  return { weights: fit.weights, elasticity: fit.elasticity, daysPerRound, purchaseRate, repeatShare, tasteWeight };
}
