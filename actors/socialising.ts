import { NONE } from "../world/catalogue.ts";
import type { Decision } from "../world/events.ts";
import { Purpose } from "../world/random.ts";
import type { Booking } from "../world/shop/shop_view.ts";
import type { Agent } from "./agent.ts";
import { type Behaviour, notOffered, type Waiting } from "./behaviour.ts";
import type { Message } from "./messages.ts";
import type { Speech, Viewing } from "./mind.ts";
import { observe } from "./remembering.ts";
import { Basket } from "./ordering.ts";
import { openListing } from "./shopping.ts";

const PRODUCTS_PER_STREAM = 3;
const STANCES = [-2, -1, 0, 1, 2];
const BY_SCENARIO: Decision = { mind: "scenario", reason: "The scenario asked for it." };

/** Tells one friend, who will reply. */
export function* chat(agent: Agent): Behaviour {
  const { friends } = agent;
  const to = friends[Math.floor(agent.random(Purpose.talk).at(0) * friends.length)];
  yield* say(agent, "chat", yield agent.mind.speak(agent, { kind: "chat", to }), [to]);
}

export function* answerChat(agent: Agent, message: Message): Behaviour {
  yield hear(agent, message);
  yield* say(agent, "reply", yield agent.mind.reply(agent, message), [message.from]);
}

/** Tells all friends. */
export function* post(agent: Agent): Behaviour {
  yield* say(agent, "post", yield agent.mind.speak(agent, { kind: "post" }), agent.friends);
}

/** Pitches to its fans the first products that the shop recommends to the superstar itself or, with none, its own. */
export function* stream(agent: Agent): Behaviour {
  const page = openListing(agent)([]);
  const own = (): number[] =>
    [...new Set(agent.state.history.toReversed())].filter((each) => agent.shop.isOnSale(each));
  const products = (page.length > 0 ? page : own()).slice(0, PRODUCTS_PER_STREAM);
  if (products.length > 0) yield* pitch(agent, products, 0, agent.fans);
}

/** Does what an intervention has booked this agent for. */
export function* keepBooking(agent: Agent, booking: Booking): Behaviour {
  if (booking.kind === "post") {
    const { product, stance, text } = booking;
    return yield* say(agent, "post", { ...BY_SCENARIO, product, stance, words: { text } }, agent.friends);
  }
  agent.record("plan", BY_SCENARIO).text("stream");
  const audience = new Set(agent.fans);
  const invitations = agent.random(Purpose.talk);
  for (let other = 0; booking.reach > 0 && other < agent.stage.scenario.agents; other++) {
    if (other !== agent.id && invitations.at(other) < booking.reach) audience.add(other);
  }
  yield* pitch(agent, booking.products, booking.discount, [...audience]);
}

function* pitch(agent: Agent, products: number[], discount: number, audience: ArrayLike<number>): Behaviour {
  const speech: Speech = yield agent.mind.speak(agent, { kind: "stream", products, discount });
  yield* say(
    agent,
    "stream",
    { ...speech, product: products[0], words: { ...speech.words, products, discount } },
    audience,
  );
}

function* say(
  agent: Agent,
  kind: "chat" | "reply" | "post" | "stream",
  speech: Speech,
  to: ArrayLike<number>,
): Behaviour {
  const { product, stance, words: { text } } = speech;
  if (!STANCES.includes(stance)) throw notOffered("the stance", stance, STANCES);
  if (product !== NONE && agent.shop.view.withheld[product] === undefined) {
    throw notOffered("the topic", product, ["the indices of the shop's products", NONE]);
  }
  const peer = kind === "chat" || kind === "reply" ? to[0] : NONE;
  agent.record(kind, speech).product(product).peer(peer).stars(stance + 3).text(text);
  agent.send(to, kind, speech);
  yield observe(agent, { kind: "said", product, source: NONE, stance, text });
}

/** Takes in a chat, a reply, a post, a pitch or a viewer's comment. */
export function hear(agent: Agent, message: Message, product = message.product): Waiting {
  const { from, stance, words: { text, impression, products } } = message;
  const kind = message.kind === "reply" ? "chat" : message.kind as "chat" | "post" | "stream" | "comment";
  if (kind !== "comment") {
    const listener = { mind: agent.mind.nameFor(agent), reason: "" };
    agent.record("hear", listener).product(product).peer(from).channel(kind).stars(stance + 3);
  }
  return observe(agent, { kind, product, source: from, stance, text, products, impression });
}

/** A fan may watch, and a viewer may comment and buy. */
export function* watchStream(agent: Agent, message: Message): Behaviour {
  const { from: peer, words } = message;
  const offered: number[] = [];
  for (const product of words.products!) {
    if (agent.shop.isOnSale(product) && agent.canAfford(product, words.discount)) offered.push(product);
  }
  const viewing: Viewing = yield agent.mind.watch(agent, message, offered);
  agent.record(viewing.watch ? "watch" : "skip", viewing).peer(peer).channel("stream");
  if (!viewing.watch) return;
  for (const product of words.products!) yield hear(agent, message, product);
  if (viewing.comment) {
    agent.record("comment", viewing).product(message.product).peer(peer).text(viewing.comment.text);
    agent.send(peer, "comment", { product: message.product, stance: 0, words: viewing.comment });
  }
  if (viewing.buy === NONE) return;
  if (!offered.includes(viewing.buy)) throw notOffered("the product", viewing.buy, offered);
  // Orders of the same round are numbered by visit, and a stream is none.
  const basket = new Basket(agent, ~peer);
  basket.add(viewing.buy, { ...viewing, buy: true }, "stream", peer, words.discount);
  if (!words.discount) basket.takeDeal();
  basket.send();
}
