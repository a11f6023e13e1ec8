import { isHearsay } from "../../../memory/agent_memory.ts";
import { BANK } from "../../../memory/bank.ts";
import type { Impression, Memory, Observation } from "../../../memory/records.ts";
import { NONE } from "../../../world/catalogue.ts";
import { Purpose, type Random } from "../../../world/random.ts";
import { recent } from "../../../world/shop/recommenders.ts";
import type { Query } from "../../../world/shop/storefront.ts";
import type { Agent } from "../../agent.ts";
import type { Message } from "../../messages.ts";
import type {
  Answer,
  Goal,
  Mind,
  MindContext,
  Move,
  Occasion,
  Opinion,
  Page,
  Plan,
  Reflection,
  Speech,
  Verdict,
  Viewing,
} from "../../mind.ts";
import { assumedWeights, ChoiceModel, EXPECTED_STARS } from "../../demand/choice.ts";
import { CONVERSION, type Habits } from "../../demand/habits.ts";
import { COMMENTS, PHRASES, PITCHES, REPLIES } from "./phrases.ts";
import { needOf, type Timing, timingOf, USUAL_RATE } from "../../demand/timing.ts";

/** Chances that order files cannot reveal. Those for a leaning are at the leaning's full strength. */
const CHANCE = { chat: 0.5, post: 0.25, stream: 0.4, search: 0.3, tip: 0.7, watch: 0.18, comment: 0.3, review: 0.6 };
/** A product this close to being worth buying is worth a closer look. */
const CURIOSITY = 0.7;
/** How readily hearsay is passed on, beside an opinion of its own. Much more, and rumours crowd out experience. */
const RETELLING = 0.1;
/** What a pitch must make up for before a viewer buys as readily as a visitor. */
const VIEWER_RELUCTANCE = 1.7;

/** The chance that a visit starts with a search for one of the shopper's own products, or for more of its kind. */
export function searchChance(leaning: number, repeatShare: number): number {
  return CHANCE.search * leaning + repeatShare;
}

/** The utility at which a visit ends in a purchase with this chance, up to a constant. */
function utilityForChance(chance: number): number {
  return Math.log(-Math.log(1 - chance));
}

/** Answers at once, by the choice model and by lot. It is not a language model: its words are templates. */
export class LocalMind implements Mind {
  protected name = "local";
  protected readonly choice: ChoiceModel;
  protected readonly habits: Habits;
  readonly #timing: Timing;

  constructor({ world, scenario }: MindContext) {
    this.choice = new ChoiceModel(world, assumedWeights(scenario, world));
    this.habits = world.habits;
    this.#timing = timingOf(world.orders, scenario.daysPerRound);
  }

  #need({ state }: Agent): number {
    return needOf(state.pace, this.#timing);
  }

  /** What a product must beat. A heavy buyer, who cannot come more often than every round, is less choosy instead. */
  #reservation(agent: Agent): number {
    const { reservation, response } = this.habits;
    const need = this.#need(agent);
    if (need <= CONVERSION) return reservation;
    return reservation - (utilityForChance(need) - utilityForChance(CONVERSION)) / response;
  }

  nameFor(_agent: Agent): string {
    return this.name;
  }

  /** Shopping is drawn first, so that switching social contact off gives nobody more time to shop. */
  plan(agent: Agent, goals: Goal[]): Answer<Plan> {
    const mind = this.name;
    const { state } = agent;
    const random = agent.random(Purpose.plan);
    if (random.next() < this.#need(agent) / CONVERSION) {
      const query = this.#followTip(agent, random.next()) ?? this.#searchByTaste(agent, random, 1);
      return { mind, reason: query ? "I have something in mind." : "I feel like shopping.", goal: "shop", query };
    }
    const goal = goals.includes("stream") && random.next() < CHANCE.stream
      ? "stream"
      : goals.includes("chat") && random.next() < CHANCE.chat * state.leaning("chat")
      ? "chat"
      : goals.includes("post") && random.next() < CHANCE.post * state.leaning("post")
      ? "post"
      : "rest";
    return {
      mind,
      reason: goal === "rest" ? "I need nothing just now." : "I feel like talking.",
      goal,
      query: undefined,
    };
  }

  /** Looks up the product that it heard the most good of; the stronger that was, the likelier. */
  #followTip(agent: Agent, draw: number): Query | undefined {
    let product = NONE;
    let strongest = 0;
    for (const memory of agent.recall()) {
      const sway = memory.product === NONE ? 0 : this.choice.sway(agent, memory);
      if (sway <= strongest) continue;
      product = memory.product;
      strongest = sway;
    }
    if (draw >= CHANCE.tip * agent.state.leaning("search") * (1 - Math.exp(-strongest))) return;
    return { text: agent.shop.products[product].title, product };
  }

  /** Looks for more of a kind that it has bought or likes. */
  #searchByTaste(agent: Agent, random: Random, eagerness: number): Query | undefined {
    if (random.next() >= eagerness * searchChance(agent.state.leaning("search"), this.habits.repeatShare)) return;
    const product = recent(agent.state.history, random);
    return { text: agent.shop.products[product].title, product };
  }

  browse(agent: Agent, { products, last }: Page): Answer<Move> {
    const mind = this.name;
    const product = this.#best(agent, products, 0, this.#reservation(agent) - CURIOSITY);
    if (product !== NONE) return { mind, reason: this.choice.reasonFor(product), action: "view", product };
    const random = agent.random(Purpose.step).branch(products[0]);
    if (last) return { mind, reason: "I have looked for long enough.", action: "leave" };
    const reason = "Nothing here appeals to me.";
    if (random.next() < agent.state.leaning("browse")) return { mind, reason, action: "next" };
    const query = this.#searchByTaste(agent, random, 0.5);
    return query ? { mind, reason, action: "search", query } : { mind, reason, action: "leave" };
  }

  /** The product of highest utility, or NONE where none is above `floor`. */
  #best(agent: Agent, products: number[], discount: number, floor: number): number {
    const choice = this.choice.attend(agent);
    let best = NONE;
    for (const product of products) {
      const utility = choice.utility(product, discount);
      if (utility <= floor || !agent.canAfford(product, discount)) continue;
      best = product;
      floor = utility;
    }
    return best;
  }

  consider(agent: Agent, product: number): Answer<Verdict> {
    const reviews = agent.shop.reviews(product);
    // The few reviews that it reads count beside the average that it saw on the page.
    let surprise = 0;
    for (const { stars } of reviews) surprise += (stars - EXPECTED_STARS) / (reviews.length + 3);
    const utility = this.choice.attend(agent).utility(product) + this.choice.weights.reviews * surprise;
    const buy = utility > this.#reservation(agent);
    const doubt = surprise < -0.3 ? "The reviews put me off." : "It is not quite worth it.";
    return { mind: this.name, reason: buy ? this.choice.reasonFor(product) : doubt, buy };
  }

  /** Files say nothing of a product's true quality, so the stars are the buyer's temper and luck. */
  judge(agent: Agent, bought: number): Answer<Opinion> {
    const random = agent.random(Purpose.review).branch(bought);
    const criticise = agent.state.leaning("criticise");
    const stars = Math.max(1, Math.min(5, Math.round(EXPECTED_STARS + 0.15 + (1 - 2 * criticise) + random.normal())));
    const review = random.next() < CHANCE.review * criticise ? random.pick(PHRASES.review[stars - 1]) : undefined;
    return { mind: this.name, reason: "Others should know how it was.", stars, review };
  }

  speak(agent: Agent, occasion: Occasion): Answer<Speech> {
    const mind = this.name;
    const random = agent.random(Purpose.talk);
    if (occasion.kind === "stream") {
      const reason = "My fans may like these.";
      return { mind, reason, product: occasion.products[0], stance: 2, words: random.pick(PITCHES) };
    }
    const memory = this.#topic(agent, random);
    if (!memory) {
      const product = recent(agent.state.history, random);
      return { mind, reason: "It is an old favourite.", product, stance: 1, words: random.pick(PHRASES.own[3]) };
    }
    const { product, stance } = memory;
    const words = random.pick(PHRASES[isHearsay(memory) ? "heard" : "own"][stance + 2]);
    return { mind, reason: "It is on my mind.", product, stance, words };
  }

  /** A memory with an opinion in it, by lot: the fresher and more important, the likelier. */
  #topic(agent: Agent, random: Random): Memory | undefined {
    let topic: Memory | undefined;
    // The weight of talking about an old favourite instead.
    let total = 7;
    for (const memory of agent.recall()) {
      if (memory.product === NONE || (memory.stance === 0 && memory.kind !== "purchase")) continue;
      const weight = memory.importance * agent.memory.recency(memory) * (isHearsay(memory) ? RETELLING : 1);
      total += weight;
      if (random.next() * total < weight) topic = memory;
    }
    return topic;
  }

  /** Gives its own opinion if it remembers buying the product, and otherwise only answers politely. */
  reply(agent: Agent, { from, product }: Message): Answer<Speech> {
    const mind = this.name;
    const random = agent.random(Purpose.talk).branch(from);
    const own = agent.memory.latestAbout(product, ({ kind }) => kind === "purchase");
    if (!own) return { mind, reason: "A friend wrote to me.", product: NONE, stance: 0, words: random.pick(REPLIES) };
    const words = random.pick(PHRASES.own[own.stance + 2]);
    return { mind, reason: "I know this product.", product, stance: own.stance, words };
  }

  watch(agent: Agent, { from, stance, words }: Message, offered: number[]): Answer<Viewing> {
    const mind = this.name;
    const random = agent.random(Purpose.watch).branch(from);
    if (random.next() >= CHANCE.watch) {
      return { mind, reason: "I have no time for it.", watch: false, comment: undefined, buy: NONE };
    }
    const comment = random.next() < CHANCE.comment * agent.state.leaning("chat") ? random.pick(COMMENTS) : undefined;
    const pitch = this.choice.weights.streams * stance / 2;
    // A viewer did not come to shop, so it buys in proportion to its need, and is harder to win than a visitor.
    const floor = this.habits.reservation + VIEWER_RELUCTANCE - Math.log(this.#need(agent) / USUAL_RATE);
    const buy = this.#best(agent, offered, words.discount ?? 0, floor - pitch);
    return {
      mind,
      reason: buy === NONE ? "I enjoy this streamer." : "The pitch won me over.",
      watch: true,
      comment,
      buy,
    };
  }

  perceive(_agent: Agent, { kind, product, impression }: Observation): Answer<Impression> {
    // Small talk is as slight as one's own words.
    return impression ?? BANK[product === NONE ? "said" : kind];
  }

  conclude(_agent: Agent, { importance, note }: Memory): Answer<Impression> {
    return { importance: Math.min(10, importance + 1), note };
  }

  /** Dwells on what has mattered most lately. */
  reflect(agent: Agent, recent: Memory[]): Answer<Reflection> {
    const weightOf = (memory: Memory): number =>
      (memory.importance + memory.reinforcements) * agent.memory.recency(memory);
    const about = recent.reduce((most, memory) => weightOf(memory) > weightOf(most) ? memory : most);
    const insight = { importance: about.importance, note: about.note };
    return { mind: this.name, reason: "It has mattered most lately.", about, insight };
  }
}
