import type { Market, MarketView } from "../../actors/demand/market/market.ts";
import { type Message, SHOP } from "../../actors/messages.ts";
import type { Ordered } from "../../world/shop/shop.ts";
import { type Frame, Mailboxes, Outbox } from "./mail.ts";

/** By sender: its frame for each host, and last its frame for the shop. */
export type Sent = Frame[][];

/** Whatever hosts a society's agents. Each call is a phase, and ends at a barrier. */
export interface Hosts {
  /** For each host, the id after its last agent. */
  ends: number[];
  act(view: MarketView): Promise<Sent>;
  deliver(sent: Sent): Promise<Sent>;
}

export interface Played {
  view: MarketView;
  linesSold: number;
  messages: number;
}

/** One round: agents act and answer each other, the shop settles their orders, and buyers review what they got. */
export async function playPhases(hosts: Hosts, market: Market, round: number): Promise<Played> {
  const { shop } = market;
  const view = market.open(round);
  const acted = await hosts.act(view);
  const answered = await hosts.deliver(acted);

  const mail = shopMail([...acted, ...answered]);
  for (const { kind, product } of mail) if (kind === "click") shop.state.clicks[product]++;
  const ordered = mail.filter(({ kind }) => kind === "order") as (Message & Ordered)[];
  shop.settle(ordered, round);
  const outbox = new Outbox(hosts.ends);
  for (const message of ordered) outbox.send(message.from, SHOP, "receipt", message);
  const settled = outbox.frames();

  const closed = await hosts.deliver([settled, ...answered]);
  const reviews = shopMail(closed).filter(({ kind }) => kind === "review");
  shop.publish(reviews.map(({ product, stance, words }) => ({ product, stars: stance + 3, text: words.text })));

  const messages = [...acted, ...answered, settled, ...closed].flat().reduce((sum, { count }) => sum + count, 0);
  return { view, linesSold: ordered.filter(({ line }) => line.units > 0).length, messages };
}

function shopMail(sent: Sent): Message[] {
  return new Mailboxes(sent.map((frames) => frames.at(-1)!), SHOP, SHOP + 1).of(SHOP);
}
