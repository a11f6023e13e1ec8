import type { Impression, Memory, Observation } from "../../../memory/records.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Decision } from "../../../world/events.ts";
import type { PromptName } from "../../../world/settings/mind.ts";
import type { Query, Storefront } from "../../../world/shop/storefront.ts";
import type { Agent } from "../../agent.ts";
import type { Message } from "../../messages.ts";
import type {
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
import { LocalMind } from "../local/local_mind.ts";
import type { Field } from "../model.ts";
import {
  bullets,
  describeDetails,
  describeExperience,
  describeListing,
  describeMessage,
  describeMoney,
  describeObservation,
  describeOffer,
  describePersona,
  describeReviews,
  describeTitles,
  nameOf,
  titleOf,
} from "./descriptions.ts";
import { Dialogue, GIST, type Menu, REASON, STARS, SUMMARY, words } from "./dialogue.ts";
import { pickFrom } from "./picking.ts";
import { compress, drawInsight, reflectOn } from "./remembering.ts";
import { LONGEST_QUESTION, quote, type Slots, Wording } from "./wording.ts";

const mind = "llm";
const QUERY = words(5);
const MESSAGE = words(22);
/** A decision within a turn sees the memories closest to it. The plan has already seen more. */
const MEMORIES_AT_HAND = 2;
/** The cosine under which a memory has nothing to do with a product. */
const RELATED = 0.3;
const MEMORIES_IN_INTERVIEW = 10;

/** Decides where the model's answer stayed invalid, and says so on every event. */
class FallbackMind extends LocalMind {
  protected override name = "fallback";
}

/** The paper's agent: a language model makes every decision and writes every word. */
export class LlmMind implements Mind {
  readonly #fallback: Mind;
  readonly #wording: Wording;
  readonly #extended: boolean;
  /** A storefront lasts one round, and these go with it. */
  readonly #dialogues = new WeakMap<Storefront, Map<number, Dialogue>>();

  constructor(private readonly context: MindContext) {
    this.#fallback = new FallbackMind(context);
    this.#wording = new Wording(context.scenario.mind.prompts);
    this.#extended = context.scenario.memory.fast === "extended";
  }

  #dialogueOf(agent: Agent): Dialogue {
    const dialogues = this.#dialogues.getOrInsertComputed(agent.shop, () => new Map());
    const dialogue = dialogues.getOrInsertComputed(agent.id, () => this.#newDialogue(agent));
    dialogue.agent = agent;
    return dialogue;
  }

  #newDialogue(agent: Agent): Dialogue {
    return new Dialogue(this.context, this.#wording, agent);
  }

  nameFor(_agent: Agent): string {
    return mind;
  }

  async plan(agent: Agent, goals: Goal[]): Promise<Plan> {
    const dialogue = this.#dialogueOf(agent);
    const answer = await dialogue.ask("plan", {
      persona: await dialogue.persona(),
      money: describeMoney(agent),
      memories: dialogue.describe(dialogue.recall([agent.state.latest])),
    }, { matters: SUMMARY, goal: dialogue.choice([...goals, "search"]), query: QUERY });
    if (!answer) return this.#fallback.plan(agent, goals);
    const { matters: reason, goal } = answer;
    if (this.#extended && this.context.scenario.mind.selfConsistency) dialogue.summary = reason;
    if (goal !== "search") return { mind, reason, goal: goal as Goal };
    return { mind, reason, goal: "shop", query: await searchFor(dialogue, answer.query || reason) };
  }

  async browse(agent: Agent, page: Page): Promise<Move> {
    const dialogue = this.#dialogueOf(agent);
    if (dialogue.move) return dialogue.move;
    const { products, query, last } = page;
    const seen = { kind: query ? "search" : "page", product: NONE, source: NONE, stance: 0, products } as const;
    const self = await dialogue.focus(() => describeObservation(agent, { ...seen, text: query?.text }));
    const menu = dialogue.list(products, (product) => dialogue.pictured(product, describeOffer(agent, product)));
    const action = dialogue.choice(last ? ["leave"] : ["next", "search", "leave"], menu.labels);
    const answer = await dialogue.ask("browse", {
      ...situation(dialogue, self, products),
      query: query ? quote(query.text, 2 * QUERY.maxLength) : "",
      products: menu.parts,
    }, { reason: REASON, action, query: QUERY });
    if (!answer) return this.#fallback.browse(agent, page);
    const { reason } = answer;
    const product = menu.itemAt(answer.action);
    if (product !== undefined) return { mind, reason, action: "view", product };
    if (answer.action !== "search") return { mind, reason, action: answer.action as "next" | "leave" };
    return { mind, reason, action: "search", query: await searchFor(dialogue, answer.query || reason) };
  }

  async consider(agent: Agent, product: number): Promise<Verdict> {
    const dialogue = this.#dialogueOf(agent);
    const self = await dialogue.focus(() =>
      describeObservation(agent, { kind: "details", product, source: NONE, stance: 0 })
    );
    const answer = await dialogue.ask("consider", {
      ...situation(dialogue, self, [product]),
      product: dialogue.pictured(product, describeDetails(agent, product)),
      reviews: describeReviews(agent, product),
    }, { reason: REASON, action: dialogue.choice(["buy", "more", "back", "leave"]), ...quantityField(agent, product) });
    if (!answer) return this.#fallback.consider(agent, product);
    const { reason, action, quantity = 1 } = answer;
    if (action === "leave") dialogue.move = { mind, reason, action };
    return { mind, reason, buy: action === "buy" || action === "more", quantity, more: action === "more" };
  }

  async judge(agent: Agent, bought: number): Promise<Opinion> {
    const dialogue = this.#dialogueOf(agent);
    const details = describeDetails(agent, bought);
    const slots = {
      self: await dialogue.focus(() => details),
      product: dialogue.pictured(bought, details),
      experience: describeExperience(agent, bought),
    };
    // The review is the buyer's reason for its stars, whether or not it is published.
    const fields = { review: MESSAGE, stars: STARS, publish: dialogue.choice(["yes", "no"]) };
    const { answer, impression } = await this.#askWithGist(dialogue, "review", slots, fields);
    dialogue.impression = impression;
    if (!answer) return this.#fallback.judge(agent, bought);
    const { review: text, stars, publish } = answer;
    return { mind, reason: text, stars, review: publish === "yes" ? { text } : undefined };
  }

  async speak(agent: Agent, occasion: Occasion): Promise<Speech> {
    const dialogue = this.#dialogueOf(agent);
    const { latest, history } = agent.state;
    const otherwise = () => this.#fallback.speak(agent, occasion);
    if (occasion.kind === "stream") {
      const { products, discount } = occasion;
      const self = await dialogue.focus(() => `You are live with ${describeTitles(agent, Int32Array.from(products))}`);
      const menu = dialogue.menu(products, (each) => dialogue.pictured(each, describeOffer(agent, each, discount)));
      const slots = { self, products: menu.parts, discount: discount ? `${Math.round(100 * discount)}%` : "" };
      return await this.#say(dialogue, "stream", slots, products[0]) ?? otherwise();
    }
    const memories = dialogue.recall([latest], MEMORIES_AT_HAND);
    const self = await dialogue.focus(() => `You want to ${occasion.kind}.${dialogue.describe(memories)}`);
    const topics = new Set([...memories.map(({ product }) => product), ...history.subarray(-2)]);
    topics.delete(NONE);
    const menu = dialogue.menu([...topics], (product) => titleOf(agent, product));
    const friend = occasion.kind === "chat" ? nameOf(agent, occasion.to) : "";
    const slots = { self, memories: dialogue.describe(memories), products: menu.parts, friend };
    return await this.#say(dialogue, occasion.kind, slots, menu) ?? otherwise();
  }

  async reply(agent: Agent, chat: Message): Promise<Speech> {
    const dialogue = this.#dialogueOf(agent);
    const message = describeMessage(agent, chat);
    // The chat itself has just been remembered, and is shown in full.
    const known = dialogue.recall(chat.product === NONE ? [] : [chat.product], Infinity, RELATED)
      .filter(({ source, round }) => source !== chat.from || round !== agent.round).slice(0, MEMORIES_AT_HAND);
    const slots = { self: await dialogue.focus(() => message), memories: dialogue.describe(known), message };
    return await this.#say(dialogue, "reply", slots, chat.product) ?? this.#fallback.reply(agent, chat);
  }

  /** @param topic The product that is spoken of, or those to choose from. */
  async #say(dialogue: Dialogue, purpose: PromptName, slots: Slots, topic: number | Menu<number>) {
    const free = typeof topic !== "number";
    const about = free && { product: dialogue.choice(["none"], topic.labels) };
    const fields = { reason: REASON, ...about as { product: Field }, stars: STARS, message: MESSAGE };
    const { answer, impression } = await this.#askWithGist(dialogue, purpose, slots, fields);
    if (!answer) return null;
    const product = free ? topic.itemAt(answer.product) ?? NONE : topic;
    const stance = product === NONE ? 0 : answer.stars - 3;
    return { mind, reason: answer.reason, product, stance, words: { text: answer.message, impression } };
  }

  /** With extended fast memory, the call that decides also says how it will be remembered, once for everyone. */
  async #askWithGist<Fields extends Record<string, Field>>(
    dialogue: Dialogue,
    purpose: PromptName,
    slots: Slots,
    fields: Fields,
  ) {
    if (!this.#extended) return { answer: await dialogue.ask(purpose, slots, fields) };
    const answer = await dialogue.ask(purpose, slots, { ...fields, ...GIST }, "gist");
    const { gist, importance } = (answer ?? {}) as { gist: string; importance: number };
    return { answer, impression: answer ? await dialogue.impressionOf(gist, importance) : undefined };
  }

  async watch(agent: Agent, stream: Message, offered: number[]): Promise<Viewing> {
    const dialogue = this.#dialogueOf(agent);
    const message = describeMessage(agent, stream);
    const self = await dialogue.focus(() => message);
    const { discount, products } = stream.words;
    const menu = dialogue.menu(offered, (each) => dialogue.pictured(each, describeOffer(agent, each, discount)));
    const answer = await dialogue.ask("watch", {
      ...situation(dialogue, self, products!),
      message,
      products: menu.parts,
    }, {
      reason: REASON,
      action: dialogue.choice(["skip", "watch", "comment"], menu.labels),
      comment: words(10),
    });
    if (!answer) return this.#fallback.watch(agent, stream, offered);
    const { reason, action, comment: text } = answer;
    const comment = action === "comment" && text ? { text } : undefined;
    return { mind, reason, watch: action !== "skip", comment, buy: menu.itemAt(action) ?? NONE };
  }

  async perceive(agent: Agent, observation: Observation): Promise<Impression> {
    return await compress(this.#dialogueOf(agent), observation, this.context.scenario.memory.fast) ??
      this.#fallback.perceive(agent, observation);
  }

  async conclude(agent: Agent, memory: Memory): Promise<Impression> {
    return await drawInsight(this.#dialogueOf(agent), memory) ?? this.#fallback.conclude(agent, memory);
  }

  async reflect(agent: Agent, recent: Memory[]): Promise<Reflection> {
    return await reflectOn(this.#dialogueOf(agent), recent) ?? this.#fallback.reflect(agent, recent);
  }

  /** Answers an interviewer, from the agent's memories and `deeds`. Null where the model's answer stayed invalid. */
  async interview(agent: Agent, question: string, deeds: string[]): Promise<string | null> {
    const dialogue = this.#newDialogue(agent);
    const answer = await dialogue.ask("interview", {
      persona: describePersona(agent),
      money: describeMoney(agent),
      purchases: describeTitles(agent, agent.state.owned),
      memories: dialogue.describe(dialogue.recall(await dialogue.embed(question), MEMORIES_IN_INTERVIEW)),
      deeds: bullets(deeds),
      question: quote(question, LONGEST_QUESTION),
    }, { answer: words(80) });
    return answer?.answer ?? null;
  }

  /** Which `count` of these products the agent would buy next. Null where the model's answer stayed invalid. */
  async pick(agent: Agent, products: number[], count: number): Promise<Decision & { products: number[] } | null> {
    const dialogue = this.#newDialogue(agent);
    const purchases = describeTitles(agent, agent.state.owned);
    const self = await dialogue.focus(() => `You are shopping, having bought ${purchases || "nothing yet"}`);
    return pickFrom(dialogue, "pick", { self, purchases }, products, count, (each) => describeListing(agent, each));
  }

  /** The control for `pick`: the model is shown the products alone. The agent lends only its seed and its shop. */
  pickUnaided(agent: Agent, products: number[], count: number): Promise<Decision & { products: number[] } | null> {
    return pickFrom(
      this.#newDialogue(agent),
      "pickUnaided",
      {},
      products,
      count,
      (each) => describeListing(agent, each),
    );
  }
}

/** What every decision about some products is told first. */
function situation(dialogue: Dialogue, self: string, products: number[]): Slots {
  const memories = dialogue.describe(dialogue.recall(products, MEMORIES_AT_HAND, RELATED));
  return { self, money: describeMoney(dialogue.agent), memories };
}

/** A buyer is asked how many only of a product that customers take several of, and may take as many as they have. */
function quantityField({ stage }: Agent, product: number): { quantity: Field & { type: "integer" } } {
  const { extraUnits, offsets } = stage.world.demand.lines;
  const maximum = 1 + Math.round(Math.max(0, ...extraUnits.subarray(offsets[product], offsets[product + 1])));
  return (maximum > 1 ? { quantity: { type: "integer", minimum: 1, maximum } } : {}) as ReturnType<
    typeof quantityField
  >;
}

async function searchFor(dialogue: Dialogue, text: string): Promise<Query> {
  return { text, vector: await dialogue.embed(text) };
}
