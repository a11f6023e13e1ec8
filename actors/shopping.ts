import { isTip } from "../memory/agent_memory.ts";
import { NONE } from "../world/catalogue.ts";
import type { Channel, Decision } from "../world/events.ts";
import { Purpose } from "../world/random.ts";
import type { Listing, Query } from "../world/shop/storefront.ts";
import type { Agent } from "./agent.ts";
import { type Behaviour, notOffered } from "./behaviour.ts";
import { type Message, NO_WORDS, SHOP, type Words } from "./messages.ts";
import type { Move, Opinion, Plan, Verdict } from "./mind.ts";
import { observe } from "./remembering.ts";

const STARS = [1, 2, 3, 4, 5];

/** One visit: pages of recommendations or search results, a closer look at some products, at most one purchase. */
export function* visitShop(agent: Agent, plan: Plan): Behaviour {
  const { shop: { maxSteps }, mind: { choice } } = agent.stage.scenario;
  let seen: number[] = [];
  let decision: Decision = plan;
  let query = plan.query;
  let listing = openListing(agent, query);
  let products: number[] = [];
  for (let step = 1; step <= maxSteps; step++) {
    if (products.length === 0) {
      products = listing(seen);
      const channel = query ? "search" : "recommender";
      agent.record(query && seen.length === 0 ? "search" : "browse", decision, { channel, text: query?.text });
      if (products.length === 0) return;
      seen.push(...products);
      const kind = query ? "search" : "page";
      yield* observe(agent, { kind, product: products[0], source: NONE, stance: 0, text: query?.text, products });
    }
    const move = (yield agent.mind.browse(agent, { products, query, last: step === maxSteps })) as Move;
    decision = move;
    if (move.action === "view") {
      if (!products.includes(move.product)) throw notOffered("the product", move.product, products);
      const at = Math.floor(agent.random(Purpose.step).at(step) * products.length);
      const product = choice === "random" ? products[at] : move.product;
      if (yield* viewProduct(agent, product, move, query ? "search" : "recommender")) return;
      products = products.filter((other) => other !== product);
    } else if (move.action === "search") {
      listing = openListing(agent, query = move.query);
      [products, seen] = [[], []];
    } else if (move.action === "next") products = [];
    else return agent.record("leave", move);
  }
}

export function openListing(agent: Agent, query?: Query): Listing {
  if (query) return agent.shop.search(query);
  return agent.shop.recommend({ id: agent.id, history: agent.state.history }, agent.random(Purpose.recommend));
}

/** Reads a product's details and reviews. Returns whether it ordered. */
function* viewProduct(agent: Agent, product: number, move: Decision, channel: Channel): Behaviour<boolean> {
  agent.record("view", move, { product, channel });
  yield* observe(agent, { kind: "details", product, source: NONE, stance: 0 });
  const verdict: Verdict = agent.canAfford(product)
    ? yield agent.mind.consider(agent, product)
    : { buy: false, mind: move.mind, reason: "I cannot afford it." };
  if (!verdict.buy) {
    agent.record("pass", verdict, { product, channel });
    return false;
  }
  // The latest good word about the product gets the credit; without one, the page that showed it.
  const tip = agent.memory.latestAbout(product, isTip);
  order(agent, product, verdict, tip ? tip.kind as Channel : channel, tip?.source ?? NONE, NO_WORDS);
  return true;
}

/** Pays now, so that no cent is spent twice. The shop answers once it has seen everybody's orders. */
export function order(
  agent: Agent,
  product: number,
  decision: Decision,
  channel: Channel,
  source: number,
  offer: Words,
): void {
  const { openOrders } = agent.stage;
  const priceCents = agent.shop.priceCents(product, offer.discount);
  agent.state.walletCents -= priceCents ?? 0;
  openOrders.set(agent.id, [...openOrders.get(agent.id) ?? [], { product, priceCents, channel, source, decision }]);
  agent.send(SHOP, "order", { product, stance: 0, words: offer });
}

/** The shop's answer to the agent's oldest open order: its money back, or a product to form an opinion of. */
export function* receiveGoods(agent: Agent, answer: Message): Behaviour {
  const open = agent.stage.openOrders.get(agent.id)!.shift()!;
  const { product, channel, source: peer, decision } = open;
  agent.record(answer.kind === "receipt" ? "purchase" : "sold_out", decision, { product, channel, peer });
  if (answer.kind === "sold_out") {
    agent.state.walletCents += open.priceCents ?? 0;
    return yield* observe(agent, { kind: "sold_out", product, source: NONE, stance: 0 });
  }
  agent.stage.recordPurchase(agent.id, open);
  const opinion: Opinion = yield agent.mind.judge(agent, product);
  const { stars, review } = opinion;
  if (!STARS.includes(stars)) throw notOffered("the rating", stars, STARS);
  agent.state.addPurchase(product);
  if (review) {
    agent.record("review", opinion, { product, stars, text: review.text });
    agent.send(SHOP, "review", { product, stance: stars - 3, words: review });
  }
  yield* observe(agent, { kind: "purchase", product, source: NONE, stance: stars - 3, text: review?.text });
}
