import { dateOf, spanOfRound, weekdayOf } from "../../../world/calendar.ts";
import type { Agent } from "../../agent.ts";
import { dealsFor } from "../../demand/deals.ts";
import { LEANINGS } from "../../persona.ts";
import type { World } from "../../world.ts";
import { bullets, describeDays, describeProduct, latestOf, LIMIT, money, roundDays, titleOf } from "./descriptions.ts";
import { plain, quote, type Slots } from "./wording.ts";

// Who the shopper is, where and when: what every question starts with.

/** Every prompt names as many of the latest purchases as fit so many characters, which is three or more. */
const RECENT = { characters: 160, most: 4 };
/** How many are listed where the question is about taste. */
const HISTORY_SHOWN = 20;
const DEALS_NAMED = 3;
const CATEGORIES_NAMED = 3;
const LONGEST_IDENTITY = 200;
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const shops = new WeakMap<World, string>();

/** The slots of the `shopper` prompt. */
export function portraitOf(agent: Agent): Slots {
  const { name, age, occupation, gender, traits, interests } = agent.persona;
  const { tastes, stage: { world } } = agent;
  const identity = [name, age, occupation, gender, ...traits].filter(Boolean).map((each) =>
    plain(`${each}`, LIMIT.name)
  );
  return {
    shop: shops.getOrInsertComputed(world, describeShop),
    identity: plain(identity.join(", "), LONGEST_IDENTITY).replace(/\.$/, ""),
    habits: [describeOrders(agent), ...describeLeanings(agent)].join(" "),
    tastes: tastes ? quote(tastes, LIMIT.words) : "",
    // Tastes were inferred from the interests, and take their place.
    interests: tastes || interests.length === 0 ? "" : quote(interests.join(", "), LIMIT.words),
    purchases: describeRecent(agent) || "nothing here yet",
    date: describeDate(agent),
    deals: dealsFor(agent).slice(0, DEALS_NAMED).map(({ words }) => quote(words, LIMIT.words)).join(", "),
  };
}

/** The latest of some products, one a line, each with its list price. */
export function describeHistory(agent: Agent, products: Int32Array): string {
  const { world } = agent.stage;
  return bullets(
    latestOf(products, HISTORY_SHOWN).map((product) => {
      const { priceCents } = world.products[product];
      return describeProduct(agent, product) + (priceCents === null ? "" : ` ${money(priceCents, world)}`);
    }),
  );
}

function describeRecent(agent: Agent): string {
  let left = RECENT.characters;
  return latestOf(agent.state.owned, RECENT.most).map((product) => titleOf(agent, product))
    .filter(({ length }) => (left -= length) >= 0).join(", ");
}

/** Its largest departments or, without categories, its best sellers. */
function describeShop({ products, demand: { taste: { sales } } }: World): string {
  const named = products.some(({ category }) => category);
  const weights = new Map<string, number>();
  products.forEach(({ category, title }, product) => {
    const name = named ? category.split(">")[0].trim() : title;
    if (name) weights.set(name, (weights.get(name) ?? 0) + sales[product] + 1);
  });
  const largest = [...weights].sort(([, a], [, b]) => b - a).slice(0, CATEGORIES_NAMED);
  const more = weights.size > largest.length ? " and more" : "";
  return largest.map(([name]) => quote(name, LIMIT.name)).join(", ") + more;
}

/** From its customer's orders. Without dates, only its pace beside other customers' is known. */
function describeOrders(agent: Agent): string {
  const { persona: { seat: { standing, rate, stays, basket }, history }, state, stage: { world, scenario } } = agent;
  if (standing !== "customer" && state.owned.length === 0) return "You are new to this shop.";
  const prices = Array.from(history, (product) => world.products[product].priceCents ?? 0).filter(Boolean)
    .sort((a, b) => a - b);
  const gapDays = (scenario.from ? 1 : roundDays(agent)) / rate;
  const lines = Math.round(basket);
  return [
    stays > 0 && rate > 0
      ? `You ${state.owned.length ? "" : "would "}order here every ${describeDays(gapDays).replace(/^1 /, "")} or so`
      : "You hardly order here any more",
    lines > 1 && `${lines} products at a time`,
    prices.length > 0 && `typically at ${money(prices[prices.length >> 1], world)} each`,
  ].filter(Boolean).join(", ") + ".";
}

function describeLeanings({ persona }: Agent): string[] {
  const often = LEANINGS.filter((name) => persona[name] > 0.7);
  const seldom = LEANINGS.filter((name) => persona[name] < 0.3);
  return Object.entries({ often, seldom }).flatMap(([how, names]) =>
    names.length ? [`You ${how} ${names.join(", ")}.`] : []
  );
}

function describeDate(agent: Agent): string {
  const day = spanOfRound(agent.stage.scenario, agent.round)?.first;
  return day === undefined ? `week ${agent.round}` : `${WEEKDAYS[weekdayOf(day)]} ${dateOf(day)}`;
}
