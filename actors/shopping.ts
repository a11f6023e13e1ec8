import { isTip } from "../memory/agent_memory.ts";
import { NONE } from "../world/catalogue.ts";
import type { Channel, Decision } from "../world/events.ts";
import { Purpose } from "../world/random.ts";
import type { Listing, Query } from "../world/shop/storefront.ts";
import type { Agent } from "./agent.ts";
import { type Behaviour, notOffered } from "./behaviour.ts";
import { weighVisit } from "./demand/satisfaction.ts";
import { NO_WORDS, SHOP } from "./messages.ts";
import type { Errand, Move, Plan, Verdict } from "./mind.ts";
import { Basket } from "./ordering.ts";
import { observe } from "./remembering.ts";

/** A round's visits to the shop. What is bought in one visit is one order. */
export function* goShopping(agent: Agent, plan: Plan): Behaviour {
  const visits = agent.mind.errands?.(agent, plan) ?? [[plan.query]];
  for (let visit = 0; visit < visits.length; visit++) {
    const basket = new Basket(agent, visit);
    for (const errand of visits[visit]) yield* lookFor(agent, errand, plan, basket);
    basket.takeDeal();
    basket.send();
    if (visits[visit].length > 0) weighVisit(agent, basket.finds);
  }
}

/** Pages of recommendations or search results, and a closer look at some products, until it buys or leaves. */
function* lookFor(agent: Agent, errand: Errand, decision: Decision, basket: Basket): Behaviour {
  const { shop: { maxSteps }, mind: { choice } } = agent.stage.scenario;
  let query: Query | undefined = agent.errand = errand;
  let listing = openListing(agent, query, basket.number);
  let seen: number[] = [];
  let shown: number[] = [];
  let products = shown;
  for (let step = 1; step <= maxSteps; step++) {
    const channel = query ? "search" : "recommender";
    if (products.length === 0) {
      products = shown = agent.page = listing(seen);
      agent.record(query && seen.length === 0 ? "search" : "browse", decision)
        .channel(channel).product(products[0] ?? NONE).text(query?.text);
      if (products.length === 0) return;
      agent.impression = agent.stage.impressions?.show(agent.id, channel, products, agent.shop.fillerOf(products));
      seen = seen.length ? seen.concat(products) : products;
      const kind = query ? "search" : "page";
      const seeing = observe(agent, {
        kind,
        product: products[0],
        source: NONE,
        stance: 0,
        text: query?.text,
        products,
      });
      if (seeing) yield seeing;
    }
    let move = agent.mind.browse(agent, { products, shown, query, last: step === maxSteps });
    if (move instanceof Promise) move = (yield move) as Move;
    decision = move;
    if (move.action === "view") {
      if (!products.includes(move.product)) throw notOffered("the product", move.product, products);
      const product = choice === "random"
        ? agent.random(Purpose.step).branch(step + products[0]).pick(products)
        : move.product;
      const { buy, more } = yield* viewProduct(agent, product, move, channel, basket);
      if (buy && !more) return;
      products = products.toSpliced(products.indexOf(product), 1);
    } else if (move.action === "search") {
      listing = openListing(agent, query = agent.errand = move.query);
      products = seen = [];
    } else if (move.action === "next") products = [];
    else return void agent.record("leave", move);
  }
}

export function openListing(agent: Agent, query?: Query, visit = 0): Listing {
  if (query) return agent.shop.search(query);
  const random = agent.random(Purpose.recommend).branch(visit);
  return agent.shop.recommend({ id: agent.id, history: agent.state.history }, random);
}

/** Reads a product's details and reviews, and perhaps orders it. */
function* viewProduct(
  agent: Agent,
  product: number,
  move: Decision,
  channel: Channel,
  basket: Basket,
): Behaviour<Verdict> {
  agent.record("view", move).product(product).channel(channel);
  agent.stage.impressions?.mark(agent.impression!, product, "viewed");
  if (channel === "recommender") {
    basket.finds++;
    agent.send(SHOP, "click", { product, stance: 0, words: NO_WORDS });
  }
  const reading = observe(agent, { kind: "details", product, source: NONE, stance: 0 });
  if (reading) yield reading;
  let verdict = agent.canAfford(product) && !basket.has(product)
    ? agent.mind.consider(agent, product)
    : { buy: false, mind: move.mind, reason: basket.has(product) ? "It is in my basket." : "I cannot afford it." };
  if (verdict instanceof Promise) verdict = (yield verdict) as Verdict;
  if (verdict.buy) {
    // The latest good word gets the credit for what it did not come for; without one, the page that showed it.
    const tip = agent.errand?.wanted ? undefined : agent.memory.latestAbout(product, isTip);
    basket.add(product, verdict, tip ? tip.kind as Channel : channel, tip?.source ?? NONE);
  } else agent.record("pass", verdict).product(product).channel(channel);
  return verdict;
}
