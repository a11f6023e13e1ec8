import { isHearsay, isTip } from "../../../memory/agent_memory.ts";
import type { Memory } from "../../../memory/records.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Agent } from "../../agent.ts";
import type { Message } from "../../messages.ts";
import type { Goal, Page } from "../../mind.ts";
import type { LEANINGS } from "../../persona.ts";
import { experienceOf } from "../../demand/belief.ts";
import { EXPECTED_STARS } from "../../demand/reputation.ts";

// Each of a mind's answers as choices among a few options. The panel's answers are read in these terms and the
// crowd's are drawn in them, so both meet the very same features.

const STARS = ["1", "2", "3", "4", "5"];

interface Question {
  /** The first has no weights: the others are measured against it. */
  actions: string[];
  /** How many numbers describe the circumstances. Each action has a weight for each, and a constant. */
  circumstances: number;
  /** How much of the local mind's view of products it starts from. Without it, products have no weights. */
  productPrior?: number;
}

export const QUESTIONS = {
  plan: { actions: ["rest", "shop", "search", "chat", "post", "stream"], circumstances: 8 },
  query: { actions: ["own", "heard", "other"], circumstances: 0 },
  list: { actions: ["no", "yes"], circumstances: 2, productPrior: 0.5 },
  browse: { actions: ["leave", "next", "search", "view"], circumstances: 6, productPrior: 1 },
  // What draws the eye has already counted once, on the page.
  consider: { actions: ["pass", "buy"], circumstances: 4, productPrior: 0.5 },
  more: { actions: ["no", "yes"], circumstances: 1 },
  stars: { actions: STARS, circumstances: 2, productPrior: 0 },
  publish: { actions: ["no", "yes"], circumstances: 4 },
  topic: { actions: ["none", "own", "heard"], circumstances: 1 },
  opinion: { actions: STARS, circumstances: 6 },
  watch: { actions: ["skip", "watch", "comment", "buy"], circumstances: 3, productPrior: 1 },
} satisfies Record<string, Question>;

export type QuestionName = keyof typeof QUESTIONS;

export interface Option {
  action: string;
  /** May be NONE. */
  product: number;
  /** What the product's features are multiplied by. */
  scale: number;
}

/** One question, as one agent faces it. */
export interface Situation {
  question: QuestionName;
  circumstances: number[];
  options: Option[];
  discount?: number;
}

function option(action: string, product = NONE, scale = 1): Option {
  return { action, product, scale };
}

function plain(actions: string[]): Option[] {
  return actions.map((action) => option(action));
}

/** From -2 to 2, and mostly within -1 to 1, like the other circumstances. */
function leaning({ state }: Agent, name: typeof LEANINGS[number]): number {
  return 4 * state.leaning(name) - 2;
}

function spent({ state }: Agent): number {
  return state.budgetCents && 2 * (1 - state.walletCents / state.budgetCents);
}

/** The latest memory of what others said of a product, among those that pass a test. */
export function latestHeard(agent: Agent, test: (memory: Memory) => boolean = isHearsay): Memory | undefined {
  let latest: Memory | undefined;
  for (const memory of agent.recall()) {
    if (memory.product !== NONE && test(memory) && memory.round >= (latest?.round ?? 0)) latest = memory;
  }
  return latest;
}

export function planning(agent: Agent, goals: Goal[]): Situation {
  const circumstances = [
    Math.log(agent.state.pace),
    leaning(agent, "browse"),
    leaning(agent, "search"),
    leaning(agent, "chat"),
    leaning(agent, "post"),
    spent(agent),
    latestHeard(agent, isTip) ? 1 : 0,
    // Nobody has memories at first, so the answers of round 1 must not pass for those of any round.
    Number(agent.round === 1),
  ];
  return { question: "plan", circumstances, options: plain([...goals, "search"]) };
}

/** Whether a search is for more of its own kind, for a tip, or for something else. */
export function searching(agent: Agent): Situation {
  const options = plain(latestHeard(agent, isTip) ? ["own", "heard", "other"] : ["own", "other"]);
  return { question: "query", circumstances: [], options };
}

/** Whether a suggestion goes on its shopping list. */
export function listing(agent: Agent, product: number): Situation {
  const circumstances = [Math.log(agent.state.basket) - 2, spent(agent)];
  return { question: "list", circumstances, options: [option("no"), option("yes", product)] };
}

export function browsing(agent: Agent, { products, shown, query, last }: Page): Situation {
  const hasPassed = products.length < shown.length;
  const circumstances = [
    query ? 1 : 0,
    Number(last),
    2 * Number(hasPassed),
    leaning(agent, "browse"),
    leaning(agent, "search"),
    spent(agent),
  ];
  const options = plain(last ? ["leave"] : ["leave", "next", "search"]);
  for (const product of products) options.push(option("view", product));
  return { question: "browse", circumstances, options };
}

export function considering(agent: Agent, product: number): Situation {
  const reviews = agent.shop.reviews(product);
  const surprise = reviews.reduce((sum, { stars }) => sum + (stars - EXPECTED_STARS) / reviews.length, 0);
  const circumstances = [surprise, Math.log(agent.state.pace), leaning(agent, "criticise"), spent(agent)];
  return { question: "consider", circumstances, options: [option("pass"), option("buy", product)] };
}

/** Whether a buyer shops on. */
export function continuing(agent: Agent): Situation {
  return { question: "more", circumstances: [spent(agent)], options: plain(["no", "yes"]) };
}

export function rating(agent: Agent, bought: number): Situation {
  const options = STARS.map((stars, index) => option(stars, bought, (index - 2) / 2));
  return {
    question: "stars",
    circumstances: [leaning(agent, "criticise"), experienceOf(agent, bought) - EXPECTED_STARS],
    options,
  };
}

export function publishing(agent: Agent, stars: number): Situation {
  const circumstances = [leaning(agent, "criticise"), leaning(agent, "post"), (stars - 3) / 2, Math.abs(stars - 3) - 1];
  return { question: "publish", circumstances, options: plain(["no", "yes"]) };
}

export function broaching(agent: Agent, isPost: boolean): Situation {
  const options = plain(latestHeard(agent) ? ["none", "own", "heard"] : ["none", "own"]);
  return { question: "topic", circumstances: [Number(isPost)], options };
}

/** The stars that it gives a product in a chat, a post, a reply or a stream. */
export function opining(agent: Agent, product: number, occasion: string): Situation {
  const circumstances = [
    agent.memory.latestAbout(product, ({ kind }) => kind === "purchase")?.stance ?? 0,
    agent.memory.latestAbout(product, isHearsay)?.stance ?? 0,
    agent.state.owned.includes(product) ? experienceOf(agent, product) - 3 : 0,
    leaning(agent, "criticise"),
    Number(occasion === "reply"),
    2 * Number(occasion === "stream"),
  ];
  return { question: "opinion", circumstances, options: plain(STARS) };
}

export function watching(agent: Agent, { stance, words }: Message, offered: number[]): Situation {
  const options = plain(["skip", "watch", "comment"]);
  for (const product of offered) options.push(option("buy", product));
  const circumstances = [stance / 2, leaning(agent, "chat"), spent(agent)];
  return { question: "watch", circumstances, options, discount: words.discount };
}
