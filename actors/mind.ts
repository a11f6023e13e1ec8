import type { Impression, Memory, Observation } from "../memory/records.ts";
import type { Decision } from "../world/events.ts";
import type { Scenario } from "../world/settings/scenario.ts";
import type { Query } from "../world/shop/storefront.ts";
import type { Agent } from "./agent.ts";
import type { Message, Statement, Words } from "./messages.ts";
import type { AskModel } from "./minds/model.ts";
import type { World } from "./world.ts";

export type Goal = "shop" | "chat" | "post" | "stream" | "rest";

/**
 * A shopper with a `query` starts by searching, and otherwise on the recommended page. `list` is for the mind's own
 * `errands`: the products that it has already settled on.
 */
export type Plan = Decision & { goal: Goal; query?: Query; list?: number[] };

/**
 * One thing that a visit is for: a search or, if undefined, a look at the recommended pages. With `wanted`, the shopper
 * has come to buy that many of its usual lines, with `bulk` times their units beyond the first.
 */
export type Errand = Query & { wanted?: number; bulk?: number } | undefined;

export interface Page {
  /** Not empty. */
  products: number[];
  /** The whole page in its order, with any products that the shopper has passed over. */
  shown: number[];
  /** What was searched for, unless these are recommendations. */
  query?: Query;
  /** On the last step, all that is left is to view a product or leave. */
  last: boolean;
}

export type Move =
  & Decision
  & ({ action: "view"; product: number } | { action: "search"; query: Query } | { action: "next" | "leave" });

/** A buyer takes the quantity that such customers usually do, unless it names one. With `more`, it shops on. */
export type Verdict = Decision & { buy: boolean; quantity?: number; more?: boolean };

export type Speech = Decision & Statement;

/** Why an agent is speaking: to one friend, to all of them, or to its fans about `products`. */
export type Occasion = { kind: "chat"; to: number } | { kind: "post" } | {
  kind: "stream";
  products: number[];
  discount: number;
};

/** `buy` is one of the products on offer, or NONE. */
export type Viewing = Decision & { watch: boolean; comment?: Words; buy: number };

/** What a buyer thinks of a product, from 1 to 5. With `review`, it tells the shop. */
export type Opinion = Decision & { stars: number; review?: Words };

/** An insight, and the memory that it is mostly about. */
export type Reflection = Decision & { about: Memory; insight: Impression };

/** A question of yes or no that an action writes once, for every mind. Put it with `ask` from `asking.ts`. */
export interface Question {
  /** Names its random draws, its calls in `model_calls` and its fit in a hybrid run. */
  name: string;
  /** What it is about, if anything. A draw depends on the name, the agent, the round and this. */
  product?: number;
  /** What a language model is asked, once it is told who it is. It may hold `{product}`, and a slot for each fact. */
  wording: string;
  /** Put any text from outside here, and not into the wording: it is quoted, so that it cannot pass for the prompt. */
  facts?: Record<string, string | number>;
  /** Of a yes from the local mind, from 0 to 1. A hybrid run's crowd moves it towards the panel's answers. */
  chance: number;
}

export type YesOrNo = Decision & { yes: boolean };

/** A mind may answer at once, or over the network. */
export type Answer<T> = T | Promise<T>;

/**
 * The questions that a turn asks. A mind only answers: the turn does the acting, and refuses what was not offered.
 * An answer may depend on the agent, the question and `agent.random` alone, or the run will not replay.
 */
export interface Mind {
  /** The label for an agent's events that are not decisions, such as hearing a post. */
  nameFor(agent: Agent): string;
  plan(agent: Agent, goals: Goal[]): Answer<Plan>;
  /** For a plan to shop: each of its visits in this round, as a list. Without this, there is one, as planned. */
  errands?(agent: Agent, plan: Plan): Errand[][];
  browse(agent: Agent, page: Page): Answer<Move>;
  /** On a product's own page, with its reviews. It is asked only where the agent can pay. */
  consider(agent: Agent, product: number): Answer<Verdict>;
  judge(agent: Agent, bought: number): Answer<Opinion>;
  speak(agent: Agent, occasion: Occasion): Answer<Speech>;
  reply(agent: Agent, chat: Message): Answer<Speech>;
  /** `offered` holds those of the stream's products that are on sale and that the agent can pay for. */
  watch(agent: Agent, stream: Message, offered: number[]): Answer<Viewing>;
  /** Sensor memory: compresses an observation and rates it. */
  perceive(agent: Agent, observation: Observation): Answer<Impression>;
  /** What to keep of a memory that has been reinforced often enough. */
  conclude(agent: Agent, memory: Memory): Answer<Impression>;
  reflect(agent: Agent, recent: Memory[]): Answer<Reflection>;
  /** Any question that an action brings with it. Without this, the local mind answers. */
  yesOrNo?(agent: Agent, question: Question): Answer<YesOrNo>;
  /** For `predict` and `validate`: which `count` of these it would buy next. Null where a model's answer stayed invalid. */
  pick?(agent: Agent, products: number[], count: number): Answer<{ products: number[] } | null>;
}

/** What reaches outside the simulation. Both are journaled, so a replay needs neither a server nor the embedder. */
export interface Services {
  ask: AskModel;
  /** A text's unit vector in the shop's space of meanings. */
  embed(text: string, round: number): Promise<Float32Array>;
}

/** For a mind that is known to need none. */
export const NO_SERVICES: Services = {
  ask: () => Promise.reject(new Error("No model can be asked here.")),
  embed: () => Promise.reject(new Error("No text can be embedded here.")),
};

export interface MindContext {
  world: World;
  scenario: Scenario;
  services: Services;
}

/** Called once on each worker. A mind module's default export has this type. */
export type MindFactory = (context: MindContext) => Mind;
