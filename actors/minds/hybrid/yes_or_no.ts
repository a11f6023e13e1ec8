// An action's own question, as the crowd learns it: log-odds of yes = shift + slope × the log-odds of its `chance`.
// The shift says how much readier the model is to say yes, and the slope how far it heeds what that chance depends on.
import type { Prior } from "../../demand/logit.ts";
import type { Question } from "../../mind.ts";

/** What the fit files such a question under. The mark keeps it apart from the turn's own questions. */
export type YesOrNoName = `${string}?`;

/** Of the shift and the slope. Their means leave the chance as it is. */
export const YES_OR_NO_PRIORS: Prior[] = [{ mean: 0, deviation: 4 }, { mean: 1, deviation: 1 }];

/** A chance of 0 or 1 has no log-odds, and the panel must be able to overrule it. */
const LEAST_CHANCE = 0.001;

export function nameInFit({ name }: Question): YesOrNoName {
  return `${name}?`;
}

export function isYesOrNo(name: string): name is YesOrNoName {
  return name.endsWith("?");
}

/** The features of no, and then of yes. */
export function yesOrNoRows({ chance }: Question): Float32Array {
  return Float32Array.of(0, 0, 1, logOdds(chance));
}

export function fittedChance({ chance }: Question, weights: Float64Array): number {
  return 1 / (1 + Math.exp(-weights[0] - weights[1] * logOdds(chance)));
}

function logOdds(chance: number): number {
  return Math.log(Math.max(LEAST_CHANCE, chance) / Math.max(LEAST_CHANCE, 1 - chance));
}
