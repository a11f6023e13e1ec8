import type { Agent } from "../../agent.ts";
import type { Errand, Plan } from "../../mind.ts";
import { openListing } from "../../shopping.ts";
import { describeListing, describeMoney, latestOf } from "./descriptions.ts";
import { choice, type Dialogue } from "./dialogue.ts";

// A product takes two calls to find and buy, so a large order is settled in one call before the visit.

/** From so many lines in its usual order, a shopper makes a list. */
const LEAST_BASKET = 3;
const SUGGESTIONS = { perLine: 2, most: 20 };
const ANSWER = choice(["yes", "no"]);
/** Tells these recommendations from those of the visit itself. */
const LISTING = -1;

/** What may go on its list: things to buy again, as far as this shop's customers do, and then recommendations. */
export function suggestionsFor(agent: Agent): number[] {
  const { state: { basket, owned }, shop, stage: { world } } = agent;
  if (basket < LEAST_BASKET) return [];
  const count = Math.min(SUGGESTIONS.most, SUGGESTIONS.perLine * Math.round(basket));
  const again = latestOf(owned.filter((own) => shop.isOnSale(own)), Math.round(count * world.demand.taste.repeatShare));
  const [products, nextPage] = [again, openListing(agent, undefined, LISTING)];
  while (products.length < count) {
    const page = nextPage(products);
    if (page.length === 0) break;
    products.push(...page);
  }
  return products.slice(0, count).filter((product) => agent.canAfford(product));
}

/** Undefined for a shopper that makes no list, and where the model's answer stayed invalid. */
export async function askForList(dialogue: Dialogue): Promise<number[] | undefined> {
  const { agent } = dialogue;
  const suggestions = suggestionsFor(agent);
  if (suggestions.length === 0) return;
  const menu = dialogue.menu(
    suggestions,
    (product) => describeListing(agent, product) + (agent.state.owned.includes(product) ? ", bought before" : ""),
  );
  const slots = { self: await dialogue.self(), money: describeMoney(agent), products: menu.parts };
  const answer = await dialogue.ask("list", slots, Object.fromEntries(menu.labels.map((label) => [label, ANSWER])));
  return answer
    ? menu.labels.filter((label) => answer[label] === "yes").map((label) => menu.itemAt(label)!)
    : undefined;
}

/** One visit: it fetches what is on its list, and then searches or looks around. */
export function errandsOf({ shop }: Agent, { list = [], query }: Plan): Errand[][] {
  return [[...list.map((product) => ({ text: shop.products[product].title, product, wanted: 1 })), query]];
}
