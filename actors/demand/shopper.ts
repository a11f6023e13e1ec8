import { historyOf, NONE } from "../../world/catalogue.ts";
import { prefetch } from "../../world/prefetch.ts";
import { Purpose, type Random } from "../../world/random.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { Agent } from "../agent.ts";
import type { World } from "../world.ts";
import { beliefIn } from "./belief.ts";
import { CANDIDATE_COUNT, Candidates } from "./candidates.ts";
import { pullsOn } from "./deals.ts";
import { slopesFor } from "./elasticity.ts";
import type { Pulls } from "./market/pulls.ts";
import { TEXT_DIMENSIONS } from "./taste/product_profiles.ts";
import { TEXT } from "./taste/product_rows.ts";
import { Scorer } from "./taste/scorer.ts";
import { fillPairings } from "./wants.ts";

/** How much of a product's utility counts when it is put before a shopper who did not come for it. */
export const UNPLANNED_TASTE = 0.5;
/** Taste drifts towards so many of the latest purchases. */
const DRIFT_LINES = 4;
/** So that an absurd basket or price cannot hang a round. */
const MOST_NEEDS = 2000;

/** By product, in the order that they came to mind: how many usual lines of it a shopper wants. */
export type ShoppingList = Map<number, number>;

/** One shopper at a time: what each product is worth to it, what it comes for, and what tempts it. */
export class Shopper {
  readonly scorer: Scorer;
  /** By product, how much more often it was picked than its chances foretold. A calibration sets this, and reads it. */
  luck?: Float64Array;
  readonly #candidates: Candidates;
  readonly #priceSlopes: Float32Array;
  readonly #taste: number;
  readonly #drift: number;
  /** The direction, among products' texts, of what the agent has lately bought. */
  readonly #drifted = new Float64Array(TEXT_DIMENSIONS);
  readonly #odds = new Float64Array(CANDIDATE_COUNT);
  /** By product: the number of the last list for which it was a usual pick. */
  readonly #pickedFor: Int32Array;
  #lists = 0;
  /** By group of categories. */
  readonly #paired: Float32Array;
  #isPaired = false;
  #agent?: Agent;
  /** By that agent, whose history grows with each. */
  #linesReceived = 0;

  constructor(private readonly world: World, scenario: Scenario) {
    const { demand } = world;
    this.scorer = new Scorer(demand.taste, demand.kinds);
    this.#candidates = new Candidates(demand, this.scorer);
    this.#priceSlopes = slopesFor(demand, scenario).price;
    this.#taste = scenario.assumptions.taste;
    this.#drift = scenario.assumptions.drift;
    this.#paired = new Float32Array(Math.sqrt(demand.calibration.wants.pairings.length));
    this.#pickedFor = new Int32Array(world.products.length);
  }

  /**
   * Turns to an agent. Its taste is its real customer's, and drifts only a little towards what it buys in the run: the
   * loyalty that buying breeds is in the shop's levels already. Where customers seldom buy a product twice, neither does it.
   */
  attend(agent: Agent): this {
    if (agent === this.#agent && agent.linesReceived === this.#linesReceived) return this;
    this.#agent = agent;
    this.#linesReceived = agent.linesReceived;
    const { orders, demand: { taste: { weights } } } = this.world;
    const { customer, history } = agent.state;
    this.scorer.attend(customer === NONE ? history : historyOf(orders, customer));
    if (weights.boughtBefore < 0) {
      for (let line = 0; line < history.length; line++) this.scorer.own(history[line]);
    }
    const latest = Math.min(agent.state.linesBought, DRIFT_LINES);
    this.#drifted.fill(0);
    for (let age = 1; age <= latest; age++) {
      this.scorer.rows.addTo(this.#drifted, history[history.length - age], TEXT, this.#drift / DRIFT_LINES);
    }
    this.#isPaired = false;
    return this;
  }

  /** Says which products will be weighed next. It only saves time. */
  expect(products: Int32Array, count: number): void {
    this.scorer.rows.expectToScore(products, count);
    prefetch(this.world.demand.calibration.appeal, 1, products, 0, count);
  }

  /** What a product is worth to it under the usual offer, in log-odds. */
  utility(product: number): number {
    const { appeal } = this.world.demand.calibration;
    const drift = this.scorer.rows.dot(product, TEXT, this.#drifted);
    return appeal[product] + this.#taste * this.scorer.affinity(product) + drift;
  }

  /**
   * What it comes for. An order is a chain of needs, each with a usual pick that the next ones go with. Today's offer
   * then drops some picks and adds others, so that each product's sales move by exactly its pull.
   * @param traffic The part of the pull that has brought the shopper here, and must not count again.
   * @param topUps Needs beyond those that it came with.
   */
  drawList(visit: number, pulls: Pulls, traffic: number, topUps: number): ShoppingList {
    const agent = this.#agent!;
    const random = agent.random(Purpose.needs).branch(visit);
    const further = (agent.state.basket - 1) * this.world.demand.calibration.basket;
    const needs = 1 + topUps +
      Math.min(MOST_NEEDS, Math.floor(Math.log(random.next()) / Math.log(further / (1 + further))));
    const list: ShoppingList = new Map();
    this.#lists++;
    for (let need = 0; need < needs; need++) {
      const usual = this.#pick(random);
      if (usual === NONE) continue;
      this.#respond(usual, pulls, traffic, list, agent.random(Purpose.response).branch(visit).branch(need));
      this.#pickedFor[usual] = this.#lists;
      if (need + 1 < needs) this.scorer.putInBasket(usual);
    }
    this.scorer.emptyBasket();
    return list;
  }

  /** The usual pick for one need, or NONE. It leaves each candidate's chance of being that in `#odds`. */
  #pick(random: Random): number {
    const { products, chances } = this.#candidates;
    const odds = this.#odds;
    this.#candidates.draw(random);
    let total = 0;
    for (let at = 0; at < CANDIDATE_COUNT; at++) {
      const isPicked = this.#pickedFor[products[at]] === this.#lists;
      total += odds[at] = isPicked ? 0 : Math.exp(this.utilityForNeed(products[at])) / chances[at];
    }
    let usual = NONE;
    let left = random.next();
    for (let at = 0; at < CANDIDATE_COUNT && total > 0; at++) {
      odds[at] /= total;
      if (left >= 0 && (left -= odds[at]) < 0) usual = products[at];
      if (this.luck) this.luck[products[at]] -= odds[at];
    }
    if (this.luck && usual !== NONE) this.luck[usual]++;
    return usual;
  }

  /** The log-odds that it picks a product for a need: its utility, and how much it is out to buy that sort. */
  utilityForNeed(product: number): number {
    const { wants, wants: { kinds, groupOf } } = this.world.demand.calibration;
    if (!this.#isPaired) fillPairings(this.#paired, wants, this.#agent!.state.history);
    this.#isPaired = true;
    return this.utility(product) + kinds[this.scorer.rows.kind(product)] +
      (groupOf[product] === NONE ? 0 : this.#paired[groupOf[product]]);
  }

  #respond(usual: number, { pull, debuts }: Pulls, traffic: number, list: ShoppingList, random: Random): void {
    const agent = this.#agent!;
    const want = (product: number, expected: number, draw: number): void => {
      const times = Math.min(MOST_NEEDS, Math.floor(expected + random.at(draw)));
      if (times > 0) list.set(product, (list.get(product) ?? 0) + times);
    };
    // A belief moves the odds of a pick, so the firmest makes it certain and no larger.
    const believed = (product: number, chance: number): number => {
      const belief = beliefIn(agent, product);
      return (belief === 0 ? 1 : 1 / (chance + (1 - chance) * Math.exp(-belief))) / traffic;
    };
    want(usual, Math.min(1, pull[usual] * believed(usual, 0)), NONE);
    for (let at = 0; at < CANDIDATE_COUNT; at++) {
      const product = this.#candidates.products[at];
      const gain = pull[product] * believed(product, this.#odds[at]) - 1;
      if (gain <= 0) continue;
      // The gain goes to shoppers who did not pick it, as far as there are any. For the others it is no further line.
      const picked = this.#chanceOfPicking(product);
      const toOthers = Math.min(gain, (1 - picked) / picked);
      want(
        product,
        this.#odds[at] * (gain - toOthers + (product === usual || !toOthers ? 0 : toOthers / (1 - picked))),
        at,
      );
    }
    if (debuts.size === 0) return;
    // The last turn is that of the whole shop, which any need is of.
    for (let at = 0; at <= CANDIDATE_COUNT; at++) {
      for (const { product, ratio } of debuts.get(this.#candidates.products[at] ?? NONE) ?? []) {
        const chance = (this.#odds[at] ?? 1) * ratio;
        want(product, chance * believed(product, Math.min(1, chance)), (product + 1) * (CANDIDATE_COUNT + 1) + at);
      }
    }
  }

  /** A product can be drawn as a candidate more than once. */
  #chanceOfPicking(product: number): number {
    let chance = 0;
    for (let at = 0; at < CANDIDATE_COUNT; at++) {
      if (this.#candidates.products[at] === product) chance += this.#odds[at];
    }
    return Math.min(1, chance);
  }

  /** How many times one look at a product that it did not come for would end in buying it. It is seldom near 1. */
  temptation(product: number, discount = 0): number {
    const agent = this.#agent!;
    const { pull, traffic } = pullsOn(agent);
    const { calibration, launches, market: { level } } = this.world.demand;
    const { newProducts } = agent.shop.view;
    // A new product's own level is next to nothing, and would keep it from selling on a page or in a stream.
    const isNew = newProducts.size > 0 && newProducts.has(product) && launches.level[product] > level[product];
    const novelty = isNew ? Math.log(launches.level[product] / level[product]) : 0;
    const liking = UNPLANNED_TASTE * (this.utility(product) + novelty);
    return calibration.impulse * pull[product] / traffic *
      Math.exp(liking + beliefIn(agent, product) + this.discountLift(product, discount));
  }

  /** What a discount for this shopper alone adds to a product, in log-odds. */
  discountLift(product: number, discount: number): number {
    return discount && -this.#priceSlopes[product] * Math.log(1 - discount);
  }
}
