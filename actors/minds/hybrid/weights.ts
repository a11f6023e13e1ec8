import { NONE } from "../../../world/catalogue.ts";
import type { Random } from "../../../world/random.ts";
import type { Agent } from "../../agent.ts";
import type { Prior } from "../../demand/logit.ts";
import { CHANGING_COUNT, FIXED_COUNT, type ProductFeatures } from "./product_features.ts";
import { type Option, type QuestionName, QUESTIONS, type Situation } from "./questions.ts";

// A question's weights: for each action but the first, a constant and one for each circumstance; then the products'.

const CONSTANT: Prior = { mean: 0, deviation: 4 };
const CIRCUMSTANCE: Prior = { mean: 0, deviation: 0.7 };

/** Where a question's weights for products begin. */
export function productStart(question: QuestionName): number {
  const { actions, circumstances } = QUESTIONS[question];
  return (actions.length - 1) * (1 + circumstances);
}

/** Negative for the action that has no weights. */
function actionStart(question: QuestionName, action: string): number {
  const { actions, circumstances } = QUESTIONS[question];
  return (actions.indexOf(action) - 1) * (1 + circumstances);
}

export function priorsOf(question: QuestionName, products: Prior[]): Prior[] {
  const asked = QUESTIONS[question];
  const ofActions = asked.actions.slice(1).flatMap(() => [CONSTANT, ...Array(asked.circumstances).fill(CIRCUMSTANCE)]);
  if (!("productPrior" in asked)) return ofActions;
  return [...ofActions, ...products.map(({ mean, deviation }) => ({ mean: asked.productPrior * mean, deviation }))];
}

/** A row of features for each option, as the fit needs them. */
export function rowsOf(agent: Agent, situation: Situation, features: ProductFeatures): Float32Array {
  const { question, circumstances, options, discount = 0 } = situation;
  const start = productStart(question);
  const width = start + ("productPrior" in QUESTIONS[question] ? CHANGING_COUNT + FIXED_COUNT : 0);
  const rows = new Float32Array(options.length * width);
  options.forEach(({ action, product, scale }, index) => {
    const row = rows.subarray(index * width);
    if (actionStart(question, action) >= 0) row.set([1, ...circumstances], actionStart(question, action));
    if (product === NONE) return;
    const ofProduct = [...features.changing(agent, product, discount), ...features.fixed(product)];
    row.set(ofProduct.map((value) => scale * value), start);
  });
  return rows;
}

/** One question's fitted logit, ready for many draws. It gives what `rowsOf` times the weights would, sooner. */
export class FittedChoice {
  /** By product, the utility of its fixed features; NaN until it is needed. */
  readonly #fixed: Float64Array;

  constructor(private readonly weights: Float64Array, private readonly features: ProductFeatures, products: number) {
    this.#fixed = new Float64Array(products).fill(NaN);
  }

  /** The option of highest utility plus whim. The whims are the agent's own, so shared weights make no herd. */
  draw(agent: Agent, situation: Situation, random: Random): Option {
    const { weights } = this;
    const { question, circumstances, options } = situation;
    let best = options[0];
    let highest = -Infinity;
    for (const option of options) {
      const start = actionStart(question, option.action);
      // Keyed by what the option is and not by its place, so that the arms of an experiment share their luck.
      let utility = random.gumbelAt(64 * option.product + start);
      if (start >= 0) {
        utility += weights[start];
        for (let at = 0; at < circumstances.length; at++) utility += weights[start + 1 + at] * circumstances[at];
      }
      if (option.product !== NONE) utility += option.scale * this.#appeal(agent, situation, option.product);
      if (utility <= highest) continue;
      best = option;
      highest = utility;
    }
    return best;
  }

  #appeal(agent: Agent, { question, discount = 0 }: Situation, product: number): number {
    const start = productStart(question);
    if (Number.isNaN(this.#fixed[product])) {
      this.#fixed[product] = this.#weigh(this.features.fixed(product), start + CHANGING_COUNT);
    }
    return this.#fixed[product] + this.#weigh(this.features.changing(agent, product, discount), start);
  }

  #weigh(features: Float64Array, start: number): number {
    let total = 0;
    for (let at = 0; at < features.length; at++) total += this.weights[start + at] * features[at];
    return total;
  }
}
