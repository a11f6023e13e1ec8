import type { Memory, Observation, ObservationKind } from "../../../memory/records.ts";
import { WEEK_DAYS } from "../../../world/calendar.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Agent } from "../../agent.ts";
import { experienceOf } from "../../demand/belief.ts";
import type { Message } from "../../messages.ts";
import { isDrawable } from "../../persona_words.ts";
import type { World } from "../../world.ts";
import { hintsFor } from "./hints.ts";
import { plain, quote } from "./wording.ts";

// What fills the prompts' slots. Every text has a limit and every list a length, so no prompt grows with the run.

/** In characters. A `mention` and a `companion` are titles of products that are not on offer just now. */
export const LIMIT = {
  name: 40,
  title: 200,
  mention: 48,
  companion: 32,
  category: 72,
  description: 600,
  words: 220,
  note: 120,
};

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

/** A name, gender, job or trait. Any but lmagent's own words are somebody else's text. */
export function describeTrait(text: string): string {
  return isDrawable(text) ? text : quote(text, LIMIT.name);
}

export function nameOf(agent: Agent, other: number): string {
  return describeTrait(agent.stage.personas.of(other).name);
}

export function money(cents: number, { currency }: World): string {
  const amount = (cents / 100).toFixed(2);
  const sign = !currency || currency === "USD" ? "$" : plain(currency, LIMIT.name);
  return /^\p{Sc}$/u.test(sign) ? sign + amount : `${amount} ${sign}`;
}

/** Empty in a shop without prices. */
export function describeMoney({ state, stage }: Agent): string {
  return state.budgetCents ? money(state.walletCents, stage.world) : "";
}

export function titleOf({ shop }: Agent, product: number, limit = LIMIT.mention): string {
  return quote(shop.products[product].title, limit);
}

/** The latest `count` different ones of some products, newest first. */
export function latestOf(products: ArrayLike<number>, count: number): number[] {
  return [...new Set(Array.from(products).reverse())].slice(0, count);
}

export function describeTitles(agent: Agent, products: ArrayLike<number>, count = 8): string {
  return latestOf(products, count).map((product) => titleOf(agent, product)).join(", ");
}

/** A product's title, with any brand that the title leaves out, and its category. */
export function describeProduct(agent: Agent, product: number): string {
  const { title, brand, category } = agent.shop.products[product];
  // The end of a long path says most.
  const path = category.length > LIMIT.category ? `…${category.slice(1 - LIMIT.category)}` : category;
  return [
    titleOf(agent, product, LIMIT.title),
    category && `in ${quote(path, LIMIT.category)}`,
    !title.toLowerCase().includes(brand.toLowerCase()) && `by ${quote(brand, LIMIT.name)}`,
  ].filter(Boolean).join(" ");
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
  const rating = shop.rating(product);
  return [
    describeProduct(agent, product),
    describePrice(agent, product, discount),
    rating !== null && `${rating.toFixed(1)}/5 (${counted(Math.ceil(shop.view.reviewCount[product]), "review")})`,
    shop.sold(product) !== null && `${shop.sold(product)} sold`,
    shop.view.badged[product] && "[best seller]",
  ].filter(Boolean).join(" ");
}

/** A product as a page lists it to this agent. */
export function describeOffer(agent: Agent, product: number, discount = 0): string {
  const listing = describeListing(agent, product, discount);
  if (agent.state.owned.includes(product)) return `${listing}, which you own`;
  const { boughtWith: [first, ...others], times, favour } = hintsFor(agent, product);
  return [
    listing,
    times > 0 &&
    `bought with your ${titleOf(agent, first, LIMIT.companion)} ${counted(times, "time")}` +
      (others.length ? `, and with ${others.length} more of yours` : ""),
    favour &&
    `${Number(favour.toPrecision(favour < 1 ? 1 : 2))}x as popular with customers like you`,
  ].filter(Boolean).join("; ");
}

/** A product on its own page. */
export function describeDetails(agent: Agent, product: number): string {
  const { description } = agent.shop.products[product];
  return describeOffer(agent, product) + (description && `: ${quote(description, LIMIT.description)}`);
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

function describeHappening(
  agent: Agent,
  { kind, product, source, stance }: Memory | Observation,
  limit?: number,
): string {
  const rated = kind === "purchase" || (stance !== 0 && product !== NONE);
  return [
    source !== NONE && nameOf(agent, source),
    HAPPENINGS[kind],
    product === NONE ? "life" : titleOf(agent, product, limit),
    rated && `${stance + 3}/5`,
  ].filter(Boolean).join(" ");
}

/** The days of a round. Without dates, it passes for a week, as it does with the local mind. */
export function roundDays({ stage }: Agent): number {
  return stage.scenario.daysPerRound ?? WEEK_DAYS;
}

const UNITS = Object.entries({ year: 365, month: 30, week: WEEK_DAYS });

/** A length of time, roughly, in the largest unit of which it makes two, or exactly one. */
export function describeDays(days: number): string {
  const [unit, length] = UNITS.find(([, length]) => days >= 2 * length || Math.round(days) === length) ?? ["day", 1];
  return counted(Math.max(1, Math.round(days / length)), unit);
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param offered These keep their whole titles, so that they are not mistaken for their like on the page. */
export function describeRecollection(agent: Agent, memory: Memory, offered: number[] = []): string {
  const happening = describeHappening(agent, memory, offered.includes(memory.product) ? LIMIT.title : undefined);
  const days = (agent.round - memory.round) * roundDays(agent);
  return `${happening} (${days < 1 ? "today" : `${describeDays(days)} ago`})` +
    (memory.note ? `: ${quote(memory.note.text, LIMIT.note)}` : "");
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
