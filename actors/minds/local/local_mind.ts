import { isHearsay, isTip } from "../../../memory/agent_memory.ts";
import { BANK } from "../../../memory/bank.ts";
import type { Impression, Memory, Observation } from "../../../memory/records.ts";
import { NONE } from "../../../world/catalogue.ts";
import { Purpose, type Random } from "../../../world/random.ts";
import { findProducts } from "../../../world/shop/interventions.ts";
import { recent } from "../../../world/shop/recommenders.ts";
import { WEEK_DAYS } from "../../../world/calendar.ts";
import type { Agent } from "../../agent.ts";
import { byChance } from "../../asking.ts";
import type { Message } from "../../messages.ts";
import type {
  Answer,
  Errand,
  Goal,
  Mind,
  MindContext,
  Move,
  Occasion,
  Opinion,
  Page,
  Plan,
  Question,
  Reflection,
  Speech,
  Verdict,
  Viewing,
  YesOrNo,
} from "../../mind.ts";
import { beliefIn, experienceOf, persuasion } from "../../demand/belief.ts";
import { UNDATED_RATE } from "../../demand/customers.ts";
import { type Cause, listFor } from "../../demand/deals.ts";
import { pickPurchases } from "../../demand/picks.ts";
import { Shopper } from "../../demand/shopper.ts";
import { CONVERSION, drawVisits, hasVisits } from "../../demand/visits.ts";
import { COMMENTS, PHRASES, PITCHES, REPLIES, SMALL_TALK } from "./phrases.ts";

/**
 * Chances that order files cannot reveal. Those for a leaning are at the leaning's full strength, and those of speaking
 * are for a week.
 */
const CHANCE = { chat: 0.5, post: 0.2, stream: 0.4, tip: 0.7, next: 0.6, watch: 0.18, comment: 0.3, review: 0.6 };
/** For each product that tempts a shopper into buying, it takes a closer look at so many. */
const LOOKS_PER_PURCHASE = 4;
/** The weight of talking about an earlier purchase, beside the importance of what it remembers. */
const OLD_PURCHASE = 7;

/** Answers at once, by the demand model and by lot. It is not a language model: its words are templates. */
export class LocalMind implements Mind {
  protected name = "local";
  readonly shopper: Shopper;
  /** A round's share of a week, up to all of it. */
  readonly #weekShare: number;
  readonly #talk: number;
  /** Where the scenario limits what is spoken of. */
  readonly #topics?: Set<number>;
  /** The average customer's orders in a week, over those for which a look's chance of selling was set. */
  readonly #need: number;

  constructor({ world, scenario }: MindContext) {
    const { daysPerRound } = scenario;
    this.shopper = new Shopper(world, scenario);
    this.#weekShare = Math.min(1, (daysPerRound ?? WEEK_DAYS) / WEEK_DAYS);
    this.#talk = this.#weekShare * scenario.assumptions.talk;
    const { topics } = scenario.social;
    this.#topics = topics && new Set(findProducts(world.products, { products: topics, categories: [] }));
    this.#need = world.demand.customers.meanRate * (daysPerRound ? WEEK_DAYS : 1) / UNDATED_RATE;
  }

  nameFor(_agent: Agent): string {
    return this.name;
  }

  /** Shopping is drawn first, so that switching social contact off gives nobody more time to shop. */
  plan(agent: Agent, goals: Goal[]): Answer<Plan> {
    const mind = this.name;
    const visits = drawVisits(agent);
    if (hasVisits(visits)) {
      return {
        mind,
        reason: visits.first + visits.regular ? "I have something in mind." : "I feel like shopping.",
        goal: "shop",
      };
    }
    const { state } = agent;
    const random = agent.random(Purpose.plan);
    const chat = goals.includes("chat") ? this.#talk * CHANCE.chat * state.leaning("chat") : 0;
    const post = goals.includes("post") ? this.#talk * CHANCE.post * state.leaning("post") : 0;
    const draw = random.next() * Math.max(1, chat + post);
    const goal = goals.includes("stream") && random.next() < this.#weekShare * CHANCE.stream
      ? "stream"
      : draw < chat
      ? "chat"
      : draw < chat + post
      ? "post"
      : "rest";
    return { mind, reason: goal === "rest" ? "I need nothing just now." : "I feel like talking.", goal };
  }

  /** In each visit it fetches what it came for, perhaps looks up a tip, and glances at the recommendations. */
  errands(agent: Agent, { query }: Plan): Errand[][] {
    const { first, regular, idle, tempted } = drawVisits(agent);
    const random = agent.random(Purpose.plan).branch(0);
    const isDue = first + regular + idle + tempted > 0;
    // A subclass may plan to shop when no visit is due. That visit is like any other.
    const planned = isDue ? first + regular : Number(random.next() < CONVERSION);
    const usual = isDue ? planned + idle : 1;
    const tip = query ?? this.#followTip(agent, random.next());
    return Array.from({ length: usual + tempted }, (_, visit) => {
      const cause = visit < first ? "first" : visit < planned ? "regular" : visit < usual ? undefined : "tempted";
      const errands = cause ? this.#fetching(agent, visit, cause) : [];
      if (cause === "tempted" && errands.length === 0) return errands;
      if (tip && visit === 0) errands.push(tip);
      errands.push(undefined);
      return errands;
    });
  }

  #fetching(agent: Agent, visit: number, cause: Cause): Errand[] {
    const [list, { bulk }] = listFor(this.shopper, agent, visit, cause);
    const errands: Errand[] = [];
    for (const [product, wanted] of list) {
      errands.push({ text: agent.shop.products[product].title, product, wanted, bulk: bulk[product] });
    }
    return errands;
  }

  /** Looks up the product that it heard the most good of; the stronger that was, the likelier. */
  #followTip(agent: Agent, draw: number): Errand {
    let product = NONE;
    let strongest = 0;
    for (const memory of agent.recall()) {
      const strength = memory.product !== NONE && isTip(memory) ? beliefIn(agent, memory.product) : 0;
      if (strength <= strongest) continue;
      product = memory.product;
      strongest = strength;
    }
    if (draw >= CHANCE.tip * 2 * agent.state.leaning("search") * (1 - Math.exp(-strongest))) return;
    return { text: agent.shop.products[product].title, product };
  }

  browse(agent: Agent, { products, shown, query, last }: Page): Answer<Move> {
    const mind = this.name;
    const sought = query && "product" in query ? query.product : NONE;
    if (sought !== NONE) {
      if (!products.includes(sought)) return { mind, reason: "I have seen what I came for.", action: "leave" };
      return { mind, reason: "It is what I was looking for.", action: "view", product: sought };
    }
    const { glance } = agent.stage.scenario.assumptions;
    const glances = agent.random(Purpose.position);
    const product = products.find((each) =>
      glances.at(each) < (shown.indexOf(each) + 1) ** -glance && this.#urge(agent, each) * LOOKS_PER_PURCHASE > 1
    );
    if (product !== undefined) return { mind, reason: reasonFor(agent, product), action: "view", product };
    if (last) return { mind, reason: "I have looked for long enough.", action: "leave" };
    const goesOn = agent.random(Purpose.step).at(shown[0]) < CHANCE.next * agent.state.leaning("browse");
    return { mind, reason: "Nothing here appeals to me.", action: goesOn ? "next" : "leave" };
  }

  /**
   * Over 1, a product that it did not come for is bought. The luck in it is keyed by agent, round and product, so it
   * lasts from the page to the verdict, and is the same in every arm of an experiment.
   */
  #urge(agent: Agent, product: number, discount = 0): number {
    return this.shopper.attend(agent).temptation(product, discount) /
      -Math.log(agent.random(Purpose.choice).at(product));
  }

  consider(agent: Agent, product: number): Answer<Verdict> {
    if (agent.errand?.wanted) return { mind: this.name, reason: "I came for it.", buy: true };
    const buy = this.#urge(agent, product) > 1;
    return { mind: this.name, reason: buy ? reasonFor(agent, product) : "It is not quite worth it.", buy };
  }

  /** By the utilities with which it fills its lists. */
  pick(agent: Agent, products: number[], count: number): Answer<{ products: number[] } | null> {
    const shopper = this.shopper.attend(agent);
    const { popularity } = agent.stage.world.demand.taste;
    return { products: pickPurchases((product) => shopper.utilityForNeed(product), popularity, products, count) };
  }

  judge(agent: Agent, bought: number): Answer<Opinion> {
    const random = agent.random(Purpose.review).branch(bought);
    const criticise = agent.state.leaning("criticise");
    const stars = experienceOf(agent, bought);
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
      if (this.#topics?.has(product) === false || !agent.state.owned.includes(product)) {
        return { mind, reason: "I have no news.", product: NONE, stance: 0, words: SMALL_TALK };
      }
      const stance = experienceOf(agent, product) - 3;
      return {
        mind,
        reason: "I have had it for a while.",
        product,
        stance,
        words: random.pick(PHRASES.own[stance + 2]),
      };
    }
    const { product, stance } = memory;
    const words = random.pick(PHRASES[isHearsay(memory) ? "heard" : "own"][stance + 2]);
    return { mind, reason: "It is on my mind.", product, stance, words };
  }

  /** A memory with an opinion in it, by lot: the fresher and more important, the likelier. */
  #topic(agent: Agent, random: Random): Memory | undefined {
    let topic: Memory | undefined;
    let total = this.#topics ? 0 : OLD_PURCHASE;
    const { retelling, voices } = agent.stage.scenario.assumptions;
    for (const memory of agent.recall()) {
      if (memory.product === NONE || (memory.stance === 0 && memory.kind !== "purchase")) continue;
      if (this.#topics?.has(memory.product) === false) continue;
      const conviction = isHearsay(memory) ? retelling * persuasion(1 + (memory.echoes ?? 0), voices) : 1;
      const weight = memory.importance * agent.memory.recency(memory) * conviction;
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
    // A viewer did not come to shop, so it buys in proportion to its need.
    const lift = Math.exp(agent.stage.scenario.assumptions.streams * stance / 2) *
      Math.min(1, this.#need * agent.state.pace);
    const buy = offered.find((product) => lift * this.#urge(agent, product, words.discount) > 1) ?? NONE;
    return {
      mind,
      reason: buy === NONE ? "I enjoy this streamer." : "The pitch won me over.",
      watch: true,
      comment,
      buy,
    };
  }

  yesOrNo(agent: Agent, question: Question): Answer<YesOrNo> {
    return byChance(agent, question, this.name);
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

/** The consideration that did most for a product. */
function reasonFor(agent: Agent, product: number): string {
  const [heard, offer] = [beliefIn(agent, product), Math.log(agent.shop.view.pull[product])];
  if (Math.max(heard, offer) < 0.15) return "It suits my taste.";
  if (heard > offer) return "I heard good things about it.";
  return agent.shop.view.priceFactor[product] < 1 ? "Its price is down." : "It is much in demand.";
}
