import type { Impression, Memory, Observation } from "../../../memory/records.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Decision } from "../../../world/events.ts";
import type { Query, Storefront } from "../../../world/shop/storefront.ts";
import type { Agent } from "../../agent.ts";
import type { Message } from "../../messages.ts";
import type {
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
import { LocalMind } from "../local/local_mind.ts";
import type { Field } from "../model.ts";
import {
  bullets,
  describeDays,
  describeDetails,
  describeExperience,
  describeListing,
  describeMessage,
  describeMoney,
  describeObservation,
  describeOffer,
  describeReviews,
  describeTitles,
  roundDays,
} from "./descriptions.ts";
import { choice, Dialogue, MEMORIES_AT_HAND, MESSAGE, REASON, RELATED, STARS, SUMMARY, words } from "./dialogue.ts";
import { pickFrom } from "./picking.ts";
import { describeHistory } from "./portrait.ts";
import { compress, drawInsight, reflectOn } from "./remembering.ts";
import { askForList, errandsOf } from "./shopping_list.ts";
import { pitch, replyTo, tell } from "./speaking.ts";
import { LONGEST_QUESTION, quote, type Slots, Wording } from "./wording.ts";
import { askYesOrNo } from "./yes_or_no.ts";

const mind = "llm";
const QUERY = words(5);
const MEMORIES_IN_PLAN = 4;
const MEMORIES_IN_INTERVIEW = 10;
const BASKET_SHOWN = 3;
/** What a model writes where a schema demands a text and it has none. */
const NOTHING = /^[\p{P}\s]*(none|null|n\/?a|no|empty|no (query|comment))?[\p{P}\s]*$/iu;

/** Decides where the model's answer stayed invalid, and says so on every event. */
class FallbackMind extends LocalMind {
  protected override name = "fallback";
}

/** The paper's agent: a language model makes every decision and writes every word. */
export class LlmMind implements Mind {
  readonly #fallback: LocalMind;
  readonly #wording: Wording;
  /** A storefront lasts one round, and these go with it. */
  readonly #dialogues = new WeakMap<Storefront, Map<number, Dialogue>>();

  constructor(private readonly context: MindContext) {
    this.#fallback = new FallbackMind(context);
    this.#wording = new Wording(context.scenario.mind.prompts);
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
    const options = [...goals, "search" as const];
    const answer = await dialogue.ask("plan", {
      persona: await dialogue.persona(),
      money: describeMoney(agent),
      memories: dialogue.describe(dialogue.recall([agent.state.latest], MEMORIES_IN_PLAN)),
      period: describeDays(roundDays(agent)),
      options: dialogue.explain("plan", options),
    }, { matters: SUMMARY, goal: choice(options), query: QUERY });
    if (!answer) return this.#fallback.plan(agent, goals);
    const { matters: reason, goal } = answer;
    if (goal !== "search" && goal !== "shop") return { mind, reason, goal: goal as Goal };
    const query = await searchFor(dialogue, stated(answer.query) ?? (goal === "search" ? reason : ""));
    return { mind, reason, goal: "shop", query, list: await askForList(dialogue) };
  }

  errands(agent: Agent, plan: Plan): Errand[][] {
    return errandsOf(agent, plan);
  }

  async browse(agent: Agent, page: Page): Promise<Move> {
    // The model has chosen what is on its list, and fetching that takes no further call.
    if (agent.errand?.wanted) return { ...await this.#fallback.browse(agent, page), mind };
    const dialogue = this.#dialogueOf(agent);
    if (dialogue.move) return dialogue.move;
    const { products, query, last } = page;
    const seen = { kind: query ? "search" : "page", product: NONE, source: NONE, stance: 0, products } as const;
    const self = await dialogue.focus(() => describeObservation(agent, { ...seen, text: query?.text }));
    const menu = dialogue.list(products, (product) => dialogue.pictured(product, describeOffer(agent, product)));
    const options = last ? ["leave" as const] : ["next" as const, "search" as const, "leave" as const];
    const answer = await dialogue.ask("browse", {
      ...situation(dialogue, self, products),
      query: query ? quote(query.text, 2 * QUERY.maxLength) : "",
      products: menu.parts,
      options: dialogue.explain("browse", options),
    }, { reason: REASON, action: choice([...menu.labels, ...options]), query: QUERY });
    if (!answer) return this.#fallback.browse(agent, page);
    const { reason, action } = answer;
    const product = menu.itemAt(action);
    if (product !== undefined) return { mind, reason, action: "view", product };
    const next = action === "search" && await searchFor(dialogue, stated(answer.query) ?? reason);
    return next
      ? { mind, reason, action, query: next }
      : { mind, reason, action: action === "leave" ? action : "next" };
  }

  async consider(agent: Agent, product: number): Promise<Verdict> {
    const dialogue = this.#dialogueOf(agent);
    const verdict = agent.errand?.wanted
      ? { mind, reason: "It is on my list.", buy: true }
      : await this.#weigh(dialogue, product);
    if (verdict.buy) dialogue.basket.push(product);
    return verdict;
  }

  async #weigh(dialogue: Dialogue, product: number): Promise<Verdict> {
    const { agent } = dialogue;
    const self = await dialogue.focus(() =>
      describeObservation(agent, { kind: "details", product, source: NONE, stance: 0 })
    );
    const options = ["buy" as const, "more" as const, "back" as const, "leave" as const];
    const answer = await dialogue.ask("consider", {
      ...situation(dialogue, self, [product]),
      product: dialogue.pictured(product, describeDetails(agent, product)),
      reviews: describeReviews(agent, product),
      options: dialogue.explain("consider", options),
    }, { reason: REASON, action: choice(options), ...quantityField(agent, product) });
    if (!answer) return this.#fallback.consider(agent, product);
    const { reason, action, quantity = 1 } = answer;
    if (action === "leave") dialogue.move = { mind, reason, action };
    return { mind, reason, buy: action === "buy" || action === "more", quantity, more: action === "more" };
  }

  async judge(agent: Agent, bought: number): Promise<Opinion> {
    const dialogue = this.#dialogueOf(agent);
    const listing = describeListing(agent, bought);
    const slots = {
      self: await dialogue.focus(() => listing),
      product: dialogue.pictured(bought, listing),
      experience: describeExperience(agent, bought),
    };
    // The review is the buyer's reason for its stars, whether or not it is published.
    const fields = { review: MESSAGE, stars: STARS, publish: choice(["yes", "no"]) };
    const { answer, impression } = await dialogue.askWithGist("review", slots, fields);
    dialogue.impression = impression;
    if (!answer) return this.#fallback.judge(agent, bought);
    const { review: text, stars, publish } = answer;
    return { mind, reason: text, stars, review: publish === "yes" ? { text } : undefined };
  }

  async speak(agent: Agent, occasion: Occasion): Promise<Speech> {
    const dialogue = this.#dialogueOf(agent);
    return await (occasion.kind === "stream" ? pitch(dialogue, occasion) : tell(dialogue, occasion)) ??
      this.#fallback.speak(agent, occasion);
  }

  async reply(agent: Agent, chat: Message): Promise<Speech> {
    return await replyTo(this.#dialogueOf(agent), chat) ?? this.#fallback.reply(agent, chat);
  }

  async watch(agent: Agent, stream: Message, offered: number[]): Promise<Viewing> {
    const dialogue = this.#dialogueOf(agent);
    const message = describeMessage(agent, stream);
    const self = await dialogue.focus(() => message);
    const { discount, products } = stream.words;
    const menu = dialogue.menu(offered, (each) => dialogue.pictured(each, describeOffer(agent, each, discount)));
    const options = ["skip" as const, "watch" as const, "comment" as const];
    const answer = await dialogue.ask("watch", {
      ...situation(dialogue, self, products!),
      message,
      products: menu.parts,
      options: dialogue.explain("watch", options),
    }, { reason: REASON, action: choice([...menu.labels, ...options]), comment: words(10) });
    if (!answer) return this.#fallback.watch(agent, stream, offered);
    const { reason, action } = answer;
    const text = action === "skip" ? undefined : stated(answer.comment);
    const comment = text === undefined ? undefined : { text };
    return { mind, reason, watch: action !== "skip", comment, buy: menu.itemAt(action) ?? NONE };
  }

  async yesOrNo(agent: Agent, question: Question): Promise<YesOrNo> {
    return await askYesOrNo(this.#dialogueOf(agent), question) ?? this.#fallback.yesOrNo(agent, question);
  }

  async perceive(agent: Agent, observation: Observation): Promise<Impression> {
    return await compress(this.#dialogueOf(agent), observation, this.context.scenario.memory.fast) ??
      this.#fallback.perceive(agent, observation);
  }

  async conclude(agent: Agent, memory: Memory): Promise<Impression> {
    return await drawInsight(this.#dialogueOf(agent), memory, this.context.scenario.memory.fast) ??
      this.#fallback.conclude(agent, memory);
  }

  async reflect(agent: Agent, recent: Memory[]): Promise<Reflection> {
    return await reflectOn(this.#dialogueOf(agent), recent) ?? this.#fallback.reflect(agent, recent);
  }

  /** Answers an interviewer, from the agent's memories and `deeds`. Null where the model's answer stayed invalid. */
  async interview(agent: Agent, question: string, deeds: string[]): Promise<string | null> {
    const dialogue = this.#newDialogue(agent);
    const answer = await dialogue.ask("interview", {
      persona: dialogue.portrait(["purchases"]),
      money: describeMoney(agent),
      purchases: describeHistory(agent, agent.state.owned),
      memories: dialogue.describe(dialogue.recall(await dialogue.embed(question), MEMORIES_IN_INTERVIEW)),
      deeds: bullets(deeds),
      question: quote(question, LONGEST_QUESTION),
    }, { answer: words(80) });
    return answer?.answer ?? null;
  }

  /** Which `count` of these products the agent would buy next. Null where the model's answer stayed invalid. */
  async pick(agent: Agent, products: number[], count: number): Promise<Decision & { products: number[] } | null> {
    const dialogue = this.#newDialogue(agent);
    const self = await dialogue.focus(() => "You are about to shop again.", ["purchases"]);
    const slots = { self, purchases: describeHistory(agent, agent.state.owned) };
    return pickFrom(dialogue, "pick", slots, products, count, (each) => describeOffer(agent, each));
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
  const { agent, basket } = dialogue;
  const memories = dialogue.describe(dialogue.recall(products, MEMORIES_AT_HAND, RELATED), products);
  const unnamed = basket.length > BASKET_SHOWN ? ` and ${basket.length - BASKET_SHOWN} more` : "";
  return { self, money: describeMoney(agent), memories, basket: describeTitles(agent, basket, BASKET_SHOWN) + unnamed };
}

function stated(text: string): string | undefined {
  return NOTHING.test(text) ? undefined : text;
}

/** A buyer is asked how many only of a product that customers take several of, and may take as many as they have. */
function quantityField({ stage }: Agent, product: number): { quantity: Field & { type: "integer" } } {
  const { extraUnits, offsets } = stage.world.demand.lines;
  const maximum = 1 + Math.round(Math.max(0, ...extraUnits.subarray(offsets[product], offsets[product + 1])));
  return (maximum > 1 ? { quantity: { type: "integer", minimum: 1, maximum } } : {}) as ReturnType<
    typeof quantityField
  >;
}

async function searchFor(dialogue: Dialogue, text: string): Promise<Query | undefined> {
  return text ? { text, vector: await dialogue.embed(text) } : undefined;
}
