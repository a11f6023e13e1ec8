import { type Message, NO_WORDS, SHOP } from "../../actors/messages.ts";
import type { Shop } from "../../world/shop/shop.ts";
import type { ShopView } from "../../world/shop/shop_view.ts";
import { type Frame, Mailboxes, Outbox } from "./mail.ts";

/** By sender: its frame for each host, and last its frame for the shop. */
export type Sent = Frame[][];

/** Whatever hosts a society's agents. Each call is a phase, and ends at a barrier. */
export interface Hosts {
  /** For each host, the id after its last agent. */
  ends: number[];
  act(view: ShopView): Promise<Sent>;
  deliver(sent: Sent): Promise<Sent>;
}

export interface Played {
  view: ShopView;
  unitsSold: number;
  messages: number;
}

/** One round: agents act and answer each other, the shop settles their orders, and buyers review what they got. */
export async function playPhases(hosts: Hosts, shop: Shop, round: number): Promise<Played> {
  const view = shop.open(round);
  const acted = await hosts.act(view);
  const answered = await hosts.deliver(acted);

  const orders = shopMail([...acted, ...answered])
    .map(({ from, product, words }) => ({ agent: from, product, discount: words.discount ?? 0 }));
  const refused = shop.settle(orders, view);
  const outbox = new Outbox(hosts.ends);
  for (const order of orders) {
    const statement = { product: order.product, stance: 0, words: NO_WORDS };
    outbox.send(order.agent, SHOP, refused.has(order) ? "sold_out" : "receipt", statement);
  }
  const settled = outbox.frames();

  const closed = await hosts.deliver([settled, ...answered]);
  shop.publish(
    shopMail(closed).map(({ product, stance, words }) => ({ product, stars: stance + 3, text: words.text })),
  );

  const messages = [...acted, ...answered, settled, ...closed].flat().reduce((sum, { count }) => sum + count, 0);
  return { view, unitsSold: orders.length - refused.size, messages };
}

function shopMail(sent: Sent): Message[] {
  return new Mailboxes(sent.map((frames) => frames.at(-1)!), SHOP, SHOP + 1).of(SHOP);
}
