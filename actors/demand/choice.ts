import { isHearsay } from "../../memory/agent_memory.ts";
import type { Memory } from "../../memory/records.ts";
import { Purpose, type Random } from "../../world/random.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { Agent } from "../agent.ts";
import type { World } from "../world.ts";
import { Taste } from "./taste.ts";

/** Used where the orders hold no two prices for one product. */
export const DEFAULT_ELASTICITY = 1.5;
/** The stars that shoppers expect of a product, and how many reviews that expectation is worth. */
export const EXPECTED_STARS = 4.1;
const EXPECTATION_REVIEWS = 3;
/** A post to everybody counts this much of a word meant for one. */
const POST_SWAY = 0.7;

/** What each consideration adds to a product's utility, in log-odds. */
export interface ChoiceWeights {
  elasticity: number;
  friends: number;
  streams: number;
  reviews: number;
}

export function assumedWeights({ assumptions }: Scenario, { fit }: World): ChoiceWeights {
  return { ...assumptions, elasticity: assumptions.elasticity ?? fit.elasticity ?? DEFAULT_ELASTICITY };
}

/**
 * The random-utility model: taste, price, rating and hearsay, plus a whim. The whim is keyed by agent, round and
 * product, so an agent has the same whims in every arm of an experiment.
 */
export class ChoiceModel {
  readonly #taste: Taste;
  readonly #response: number;
  #agent?: Agent;
  #whims!: Random;

  constructor(world: World, readonly weights: ChoiceWeights) {
    this.#taste = new Taste(world.fit, world.habits);
    this.#response = world.habits.response;
  }

  /** Turns to an agent. Goods arrive after the last choice of a round, so its history holds while it chooses. */
  attend(agent: Agent): this {
    if (agent === this.#agent) return this;
    this.#taste.attend(agent.state.history);
    this.#agent = agent;
    this.#whims = agent.random(Purpose.choice);
    return this;
  }

  utility(product: number, discount = 0): number {
    return this.#taste.utility(product) + this.#price(product, discount) + this.#rating(product) +
      this.#hearsay(product) + this.#whims.gumbelAt(product);
  }

  /** The consideration that did most for a product, as a reason. */
  reasonFor(product: number): string {
    const [hearsay, price, rating] = [this.#hearsay(product), this.#price(product, 0), this.#rating(product)];
    const most = Math.max(hearsay, price, rating);
    if (most < 0.25) return "It suits my taste.";
    return most === hearsay
      ? "I heard good things about it."
      : most === price
      ? "Its price is down."
      : "It is well rated.";
  }

  /** How far a memory of what others said moves its product, for or against. */
  sway(agent: Agent, memory: Memory): number {
    if (!isHearsay(memory)) return 0;
    const { friends, streams } = this.weights;
    const weight = memory.kind === "stream" ? streams : memory.kind === "post" ? POST_SWAY * friends : friends;
    return weight * memory.stance / 2 * (1 + memory.reinforcements / 3) * agent.memory.recency(memory);
  }

  /** Many voices count no more than one warm word, or a product that is talked about would sweep the society. */
  #hearsay(product: number): number {
    let total = 0;
    for (const memory of this.#agent!.recall()) {
      if (memory.product === product) total += this.sway(this.#agent!, memory);
    }
    const most = Math.max(this.weights.friends, this.weights.streams);
    return Math.max(-most, Math.min(most, total));
  }

  /**
   * Only a change of price counts here: what the list price does is part of the fitted taste. It is scaled so that a
   * factor f moves demand, and not just the odds, by about f to the minus elasticity.
   */
  #price(product: number, discount: number): number {
    const factor = this.#agent!.shop.view.priceFactor[product] * (1 - discount);
    return factor === 1 ? 0 : -this.weights.elasticity * Math.log(factor) / this.#response;
  }

  #rating(product: number): number {
    const { starTotal, reviewCount } = this.#agent!.shop.view;
    const count = reviewCount[product];
    return this.weights.reviews * (starTotal[product] - EXPECTED_STARS * count) / (count + EXPECTATION_REVIEWS);
  }
}
