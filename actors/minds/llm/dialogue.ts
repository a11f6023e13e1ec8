import type { Impression, Memory } from "../../../memory/records.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { PromptName } from "../../../world/settings/mind.ts";
import { Purpose } from "../../../world/random.ts";
import type { Agent } from "../../agent.ts";
import type { MindContext, Move } from "../../mind.ts";
import type { Field, PromptPart } from "../model.ts";
import { bullets, describeRecollection } from "./descriptions.ts";
import { isEcho } from "./junk.ts";
import { describeHistory, portraitOf } from "./portrait.ts";
import { OPTIONS } from "./prompts.ts";
import { quote, type Slots, type Wording } from "./wording.ts";

/** A text of about so many words. */
export function words(count: number): Field & { type: "text" } {
  return { type: "text", maxLength: 7 * count };
}

export function choice(options: string[]): Field & { type: "choice" } {
  return { type: "choice", options };
}

export const REASON = words(12);
export const SUMMARY = words(20);
const TASTES = words(25);
/** In how many rounds an agent is asked for its tastes before it goes without. */
const TASTE_TRIES = 3;
export const MESSAGE = words(22);
/** A decision within a turn sees the memories closest to it. The plan has already seen more. */
export const MEMORIES_AT_HAND = 2;
/** The cosine under which a memory has nothing to do with a product. */
export const RELATED = 0.45;
export const STARS = { type: "integer", minimum: 1, maximum: 5 } as const;
export const GIST = { gist: words(10), importance: { type: "integer", minimum: 1, maximum: 10 } } as const;

type Answers<Fields> = { [Name in keyof Fields]: Fields[Name] extends { type: "integer" } ? number : string };

/** Things to choose from, under slot labels. */
export interface Menu<Item> {
  labels: string[];
  parts: PromptPart[];
  /** Undefined for an answer that is not a label. */
  itemAt(label: string): Item | undefined;
}

/**
 * One agent's calls to the model in one round. Checkpoints fall between rounds and an agent never changes worker within
 * one, so what is kept here cannot depend on either.
 */
export class Dialogue {
  /** The latest answer to stage one, or the plan's. */
  #summary?: string;
  /** The memory line that came with the last decision, for the observation that follows it. */
  impression?: Impression;
  /** A move that came with the last decision. */
  move?: Move;
  /** What it has bought in this round's visit. */
  readonly basket: number[] = [];
  #calls = 0;
  #hasAskedTastes = false;

  constructor(private readonly context: MindContext, private readonly wording: Wording, public agent: Agent) {}

  /** Null where the model's answer stayed invalid. */
  ask<Fields extends Record<string, Field>>(
    purpose: PromptName,
    slots: Slots,
    fields: Fields,
    postscript?: PromptName,
  ): Promise<Answers<Fields> | null> {
    const { wording } = this;
    const user = [...wording.fill(purpose, slots), ...postscript ? [" ", ...wording.fill(postscript)] : []];
    return this.send(purpose, user, fields, purpose === "pickUnaided" ? "" : undefined);
  }

  /** Like `ask`, for a prompt that is filled in already. */
  async send<Fields extends Record<string, Field>>(
    purpose: string,
    user: PromptPart[],
    fields: Fields,
    system: string = this.wording.fill("system").join(""),
  ): Promise<Answers<Fields> | null> {
    const { id: agent, round, persona: { cohort } } = this.agent;
    const request = { purpose, round, agent, sequence: this.#calls++, system, user, fields, model: cohort?.model };
    const answer = await this.context.services.ask(request);
    if (!answer) return null;
    // Later prompts and searches rest on these, and a text that only repeats the prompt is worse than none.
    const own = (name: string): string => isEcho(request, name, answer[name]) ? "" : String(answer[name]);
    if ("matters" in answer && this.context.scenario.mind.selfConsistency) this.#summary = own("matters");
    for (const name of ["tastes", "query"]) if (name in answer) answer[name] = own(name);
    return answer as Answers<Fields>;
  }

  /** The whole shopper, with the tastes that the model infers the first time that they are needed, or in a later round. */
  async persona(without: string[] = []): Promise<string> {
    const { agent, agent: { persona: { history, likes } } } = this;
    if (!agent.tastes && !this.#hasAskedTastes && agent.timesAskedTastes < TASTE_TRIES) {
      this.#hasAskedTastes = true;
      const purchases = describeHistory(agent, history);
      const liked = describeHistory(agent, likes.filter((product) => agent.shop.isOnSale(product)));
      const slots = { persona: this.portrait(["purchases"]), purchases, likes: liked };
      agent.tastes = (await this.ask("preferences", slots, { tastes: TASTES }))?.tastes ?? "";
    }
    return this.portrait(without);
  }

  /** @param without The slots of the `shopper` prompt that a question can do without. */
  portrait(without: string[]): string {
    const blanks = Object.fromEntries(without.map((slot) => [slot, ""]));
    return this.wording.fill("shopper", { ...portraitOf(this.agent), ...blanks }).join("");
  }

  /** Stage one of self-consistency, before a decision. With extended fast memory, the turn's first answer stands. */
  async focus(observation: () => string, without?: string[]): Promise<string> {
    const { mind, memory } = this.context.scenario;
    if (mind.selfConsistency && (memory.fast !== "extended" || this.#summary === undefined)) {
      const slots = { persona: await this.persona(), observation: observation() };
      this.#summary = "";
      await this.ask("focus", slots, { matters: SUMMARY });
    }
    return this.self(without);
  }

  /** Who is asked: the whole shopper, and the latest summary. */
  async self(without?: string[]): Promise<string> {
    const persona = await this.persona(without);
    return this.#summary ? `${persona}\nOn your mind: ${quote(this.#summary, SUMMARY.maxLength)}` : persona;
  }

  /** The memories that score highest on similarity to these products or a text's vector, recency and importance. */
  recall(cue: number[] | Float32Array, count: number, leastSimilarity = -1): Memory[] {
    const { memory, stage: { memories: { space } } } = this.agent;
    const vectors = Array.isArray(cue) ? cue.map((product) => space.vector(product)) : [cue];
    const candidates = new Map<string, { memory: Memory; score: number }>();
    for (const vector of vectors) {
      for (const entry of memory.recall(vector)) {
        const { kind, product, source, note, importance } = entry;
        const similarity = Math.max(
          product === NONE ? 0 : space.relevance(vector, product),
          note ? note.vector.reduce((sum, value, at) => sum + value * vector[at], 0) : 0,
        );
        if (similarity < leastSimilarity) continue;
        const score = similarity + memory.recency(entry) + importance / 10;
        const key = `${kind} ${product} ${source} ${note?.text}`;
        if (score > (candidates.get(key)?.score ?? -Infinity)) candidates.set(key, { memory: entry, score });
      }
    }
    return [...candidates.values()].sort((a, b) => b.score - a.score).slice(0, count).map(({ memory }) => memory);
  }

  describe(memories: Memory[], offered?: number[]): string {
    return bullets(memories.map((memory) => describeRecollection(this.agent, memory, offered)));
  }

  /** Models favour some positions, so options come in a seeded order. */
  #shuffled<Item>(items: Item[]): Item[] {
    const order = this.agent.random(Purpose.order).branch(this.#calls).permutation(items.length);
    return Array.from(order, (index) => items[index]);
  }

  /** What each option means. The order is drawn here, and never in the schema, which a server compiles and keeps. */
  explain<Name extends keyof typeof OPTIONS>(purpose: Name, options: (keyof typeof OPTIONS[Name])[]): string {
    return bullets(this.#shuffled(options).map((option) => `${String(option)}: ${OPTIONS[purpose][option]}`));
  }

  menu<Item>(items: Item[], show: (item: Item) => PromptPart | PromptPart[]): Menu<Item> {
    return this.list(this.#shuffled(items), show);
  }

  /** A menu in the order given, as for a page, on which a product's place is part of what the shopper sees. */
  list<Item>(items: Item[], show: (item: Item) => PromptPart | PromptPart[]): Menu<Item> {
    const labels = items.map((_, at) => String.fromCharCode(65 + at % 26) + (at < 26 ? "" : Math.floor(at / 26)));
    const parts = items.flatMap((item, at) => [`\n${labels[at]}. `, show(item)].flat());
    return { labels, parts, itemAt: (label) => items[labels.indexOf(label)] };
  }

  /** With extended fast memory, the call that decides also says how it will be remembered, once for everyone. */
  async askWithGist<Fields extends Record<string, Field>>(purpose: PromptName, slots: Slots, fields: Fields) {
    if (this.context.scenario.memory.fast !== "extended") return { answer: await this.ask(purpose, slots, fields) };
    const answer = await this.ask(purpose, slots, { ...fields, ...GIST }, "gist");
    const { gist, importance } = (answer ?? {}) as { gist: string; importance: number };
    return { answer, impression: answer ? await this.impressionOf(gist, importance) : undefined };
  }

  /** A product's text, and then its picture. */
  pictured(product: number, text: string): PromptPart[] {
    const { scenario, world } = this.context;
    return scenario.mind.images && world.products[product].image ? [text, { picture: product }] : [text];
  }

  embed(text: string): Promise<Float32Array> {
    return this.context.services.embed(text, this.agent.round);
  }

  /** An insight is always kept; a line that sensor memory will drop as trivia is not worth embedding. */
  async impressionOf(text: string, importance: number, kept = false): Promise<Impression> {
    if (!text || (!kept && importance <= this.context.scenario.memory.trivia)) return { importance };
    return { importance, note: { text, vector: await this.embed(text) } };
  }
}
