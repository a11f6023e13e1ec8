import { NONE } from "../../world/catalogue.ts";
import type { Fit } from "./fit.ts";
import { Scorer } from "./scorer.ts";
import type { Habits } from "./habits.ts";

/** How many of the latest purchases draw a shopper to the categories that go with theirs. */
const PAIRED_PURCHASES = 3;

/** What a product on a page is worth to one shopper at a time: the fitted scorer, corrected by the shop's habits. */
export class Taste {
  readonly #scorer: Scorer;
  /** By group of categories. */
  readonly #pull: Float32Array;
  #history!: Int32Array;

  constructor(fit: Fit, private readonly habits: Habits) {
    this.#scorer = new Scorer(fit);
    this.#pull = new Float32Array(Math.sqrt(habits.pairings.length));
  }

  attend(history: Int32Array): void {
    const { groupOf, pairings } = this.habits;
    const pull = this.#pull.fill(0);
    this.#scorer.attend(this.#history = history, history.length);
    for (let line = Math.max(0, history.length - PAIRED_PURCHASES); line < history.length; line++) {
      const group = groupOf[history[line]];
      if (group === NONE) continue;
      for (let other = 0; other < pull.length; other++) pull[other] += pairings[group * pull.length + other];
    }
  }

  utility(product: number): number {
    const { tasteWeight, constants, repeatConstant, groupOf } = this.habits;
    const paired = groupOf[product] === NONE ? 0 : this.#pull[groupOf[product]];
    const again = this.#history.includes(product) ? repeatConstant : 0;
    return tasteWeight * this.#scorer.affinity(product) + constants[product] + paired + again;
  }
}
