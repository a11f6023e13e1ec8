import type { Memory, Observation, ObservationKind } from "../../../memory/records.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Agent } from "../../agent.ts";
import { experienceOf } from "../../demand/belief.ts";
import type { Message } from "../../messages.ts";
import { LEANINGS } from "../../persona.ts";
import type { World } from "../../world.ts";
import { plain, quote } from "./wording.ts";

// What fills the prompts' slots. Every text has a limit and every list a length, so no prompt grows with the run.

/** In characters. */
const LIMIT = { name: 40, traits: 120, title: 80, category: 40, description: 240, words: 200, note: 120 };
const PURCHASES_SHOWN = 8;

const HABITS = { browse: "browse", search: "search", criticise: "criticise", chat: "chat", post: "post", pace: "buy" };
const EXPERIENCES = ["very badly", "worse than you hoped", "passably", "well", "better than you hoped"];
const HAPPENINGS: Record<ObservationKind, string> = {
  page: "You browsed",
  search: "You searched",
  details: "You looked at",
  purchase: "You bought",
  sold_out: "Sold out:",
  said: "You spoke of",
  chat: "chatted about",
  post: "posted about",
  stream: "streamed",
  comment: "commented on your stream of",
};

export function nameOf(agent: Agent, other: number): string {
  return plain(agent.stage.personas.of(other).name, LIMIT.name);
}

export function describeIdentity({ persona: { name, age, occupation } }: Agent): string {
  return `You are ${plain(name, LIMIT.name)}, ${age}, ${plain(occupation, LIMIT.name)}`;
}

export function describePersona(agent: Agent): string {
  const { persona, persona: { gender, traits, interests }, tastes } = agent;
  const habits = (test: (strength: number) => boolean): string =>
    [...LEANINGS, "pace" as const].filter((name) => test(name === "pace" ? persona.pace / 2 : persona[name]))
      .map((name) => HABITS[name]).join(", ");
  const [often, seldom] = [habits((strength) => strength > 0.7), habits((strength) => strength < 0.3)];
  return [
    `${describeIdentity(agent)}, ${plain([gender, ...traits].join(", "), LIMIT.traits)}.`,
    often && `You often ${often}.`,
    seldom && `You seldom ${seldom}.`,
    // Tastes were inferred from the interests, and take their place.
    tastes
      ? `Tastes: ${quote(tastes, LIMIT.words)}`
      : interests.length > 0 && `Interests: ${quote(interests.join(", "), LIMIT.traits)}`,
  ].filter(Boolean).join(" ");
}

export function money(cents: number, { currency }: World): string {
  const amount = (cents / 100).toFixed(2);
  return currency && currency !== "USD" ? `${amount} ${currency}` : `$${amount}`;
}

/** Empty in a shop without prices. */
export function describeMoney({ state, stage }: Agent): string {
  return state.budgetCents ? money(state.walletCents, stage.world) : "";
}

export function titleOf({ shop }: Agent, product: number): string {
  return quote(shop.products[product].title, LIMIT.title);
}

/** The latest of some products, newest first. */
export function describeTitles(agent: Agent, products: Int32Array): string {
  return [...products.subarray(-PURCHASES_SHOWN)].reverse().map((product) => titleOf(agent, product)).join(", ");
}

function describePrice({ shop, stage }: Agent, product: number, discount: number): string {
  const change = Math.round(100 * (shop.view.priceFactor[product] * (1 - discount) - 1));
  const cents = shop.priceCents(product, discount);
  if (cents !== null) return money(cents, stage.world) + (change < 0 ? ` (${-change}% off)` : "");
  return change < 0 ? `${-change}% off` : change > 0 ? `${change}% dearer than usual` : "";
}

/** A product as a page lists it, to anyone. */
export function describeListing(agent: Agent, product: number, discount = 0): string {
  const { shop } = agent;
  const { category } = shop.products[product];
  const rating = shop.rating(product);
  return [
    titleOf(agent, product),
    category && `in ${quote(category, LIMIT.category)}`,
    describePrice(agent, product, discount),
    rating !== null && `${rating.toFixed(1)}/5 (${Math.ceil(shop.view.reviewCount[product])})`,
    shop.sold(product) !== null && `${shop.sold(product)} sold`,
    shop.view.badged[product] && "[best seller]",
  ].filter(Boolean).join(" ");
}

/** A product as a page lists it to this agent. */
export function describeOffer(agent: Agent, product: number, discount = 0): string {
  return describeListing(agent, product, discount) + (agent.state.owned.includes(product) ? ", which you own" : "");
}

/** A product on its own page. */
export function describeDetails(agent: Agent, product: number): string {
  const { brand, description } = agent.shop.products[product];
  const about = [brand, description].filter(Boolean).join(": ");
  return describeOffer(agent, product) + (about && `: ${quote(about, LIMIT.description)}`);
}

/** How a product turned out for the agent that bought it. */
export function describeExperience(agent: Agent, product: number): string {
  return EXPERIENCES[experienceOf(agent, product) - 1];
}

export function describeReviews({ shop }: Agent, product: number): string {
  return bullets([
    ...new Set(shop.reviews(product).map(({ stars, text }) => `${stars}/5 ${quote(text, LIMIT.words)}`)),
  ]);
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `\n- ${line}`).join("");
}

function describeHappening(agent: Agent, { kind, product, source, stance }: Memory | Observation): string {
  const rated = kind === "purchase" || (stance !== 0 && product !== NONE);
  return [
    source !== NONE && nameOf(agent, source),
    HAPPENINGS[kind],
    product === NONE ? "life" : titleOf(agent, product),
    rated && `${stance + 3}/5`,
  ].filter(Boolean).join(" ");
}

export function describeRecollection(agent: Agent, memory: Memory): string {
  return describeHappening(agent, memory) + (memory.note ? `: ${quote(memory.note.text, LIMIT.note)}` : "");
}

/** All that the agent has just met, before sensor memory compresses it. */
export function describeObservation(agent: Agent, observation: Observation): string {
  const { kind, product, products = [], text } = observation;
  const words = text ? `: ${quote(text, LIMIT.words)}` : "";
  if (kind === "details") {
    return `${HAPPENINGS[kind]} ${describeDetails(agent, product)}${describeReviews(agent, product)}`;
  }
  if (kind !== "page" && kind !== "search") return describeHappening(agent, observation) + words;
  return HAPPENINGS[kind] + words + bullets(products.map((product) => describeOffer(agent, product)));
}

export function describeMessage(agent: Agent, { kind, from, product, stance, words: { text } }: Message): string {
  return describeObservation(agent, { kind: kind as ObservationKind, product, source: from, stance, text });
}
