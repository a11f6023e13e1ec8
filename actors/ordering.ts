import { NONE } from "../world/catalogue.ts";
import type { Channel } from "../world/events.ts";
import { Purpose } from "../world/random.ts";
import type { Agent, OpenLine } from "./agent.ts";
import { type Behaviour, notOffered } from "./behaviour.ts";
import { dealsEarned, pullsOn, usualTerms } from "./demand/deals.ts";
import { deepestOff } from "./demand/market/deal_pulls.ts";
import { weighPurchase } from "./demand/satisfaction.ts";
import { type Message, NO_WORDS, SHOP } from "./messages.ts";
import type { Opinion, Verdict } from "./mind.ts";
import { observe } from "./remembering.ts";

const STARS = [1, 2, 3, 4, 5];
/** Of a round's purchases, an agent forms an opinion of the first so many. A model is asked about each. */
const JUDGED_LINES = 3;
/** Units and cents travel as 32-bit numbers. */
const LARGEST = 2 ** 31 - 1;

/** One order, as it is being filled. */
export class Basket {
  /** How many recommended products were opened in its visit. */
  finds = 0;
  readonly #lines: OpenLine[] = [];

  /** @param number Tells it from the agent's other orders of the round. */
  constructor(private readonly agent: Agent, readonly number: number) {}

  has(product: number): boolean {
    return this.#lines.some((line) => line.product === product);
  }

  /** Pays now, so that no cent is spent twice. */
  add(product: number, verdict: Verdict, channel: Channel, source: number, discount = 0): void {
    const { agent, agent: { state, shop, errand }, number: order } = this;
    const { quantity } = verdict;
    if (quantity !== undefined && !(Number.isInteger(quantity) && quantity >= 1)) {
      throw notOffered("the quantity", quantity, ["the whole numbers from 1"]);
    }
    const usual = usualTerms(agent, order, product, errand?.wanted ?? 1, errand?.bulk ?? pullsOn(agent).bulk[product]);
    const shelfCents = shop.priceCents(product, discount);
    // A dearer variant that it cannot pay for gives way to the one on the shelf.
    const markedCents = Math.min(LARGEST, Math.round((shelfCents ?? 0) * usual.markup));
    const cents = markedCents <= state.walletCents ? markedCents : shelfCents!;
    const units = Math.min(LARGEST, quantity ?? usual.units, cents ? Math.floor(state.walletCents / cents) : Infinity);
    state.walletCents -= units * cents;
    const { days } = shop.view;
    const day = days ? days.first + agent.random(Purpose.date).branch(order).weighted(days.totals) : NONE;
    const priceCents = shelfCents === null ? null : cents;
    this.#lines.push({
      agent: agent.id,
      product,
      order,
      units,
      priceCents,
      channel,
      source,
      decision: verdict,
      day,
      page: agent.impression,
    });
  }

  /** Gives back what its deals take off. Those who would have bought anyway get them too. */
  takeDeal(): void {
    const { agent } = this;
    if (agent.shop.view.deals.length === 0) return;
    const lines = this.#lines.filter(({ priceCents }) => priceCents !== null);
    const deals = dealsEarned(agent, lines.map((line) => ({ ...line, cents: line.priceCents! })));
    for (const line of lines) {
      const offCents = Math.round(line.priceCents! * deepestOff(deals, line.product));
      line.priceCents! -= offCents;
      agent.state.walletCents += line.units * offCents;
    }
  }

  /** The shop answers once it has seen everybody's orders. */
  send(): void {
    const { agent } = this;
    for (const open of this.#lines) {
      const { product, order, units, priceCents } = open;
      agent.stage.openLines.getOrInsert(agent.id, []).push(open);
      agent.send(SHOP, "order", {
        product,
        stance: 0,
        words: NO_WORDS,
        line: { order, units, cents: priceCents ?? 0 },
      });
    }
  }
}

/** The shop's answer to the agent's next open line: goods to form an opinion of, and its money back for the rest. */
export function* receiveGoods(agent: Agent, { line }: Message): Behaviour {
  const place = agent.linesReceived++;
  const open = agent.stage.openLines.get(agent.id)![place];
  const { product, channel, source: peer, decision } = open;
  agent.state.walletCents += (open.units - line!.units) * line!.cents;
  agent.record(line!.units ? "purchase" : "sold_out", decision).product(product).channel(channel).peer(peer);
  if (line!.units === 0) return yield observe(agent, { kind: "sold_out", product, source: NONE, stance: 0 });
  open.order = line!.order;
  open.units = line!.units;
  agent.stage.recordPurchase(open);
  if (open.page !== undefined) agent.stage.impressions!.mark(open.page, product, "bought");
  if (place >= JUDGED_LINES) return agent.state.addPurchase(product);
  const opinion: Opinion = yield agent.mind.judge(agent, product);
  const { stars, review } = opinion;
  if (!STARS.includes(stars)) throw notOffered("the rating", stars, STARS);
  weighPurchase(agent, product, stars);
  agent.state.addPurchase(product);
  if (review) {
    agent.record("review", opinion).product(product).stars(stars).text(review.text);
    agent.send(SHOP, "review", { product, stance: stars - 3, words: review });
  }
  yield observe(agent, { kind: "purchase", product, source: NONE, stance: stars - 3, text: review?.text });
}
