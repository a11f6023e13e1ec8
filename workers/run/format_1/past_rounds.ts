import type { OpenLine } from "../../../actors/agent.ts";
import { Market } from "../../../actors/demand/market/market.ts";
import type { World } from "../../../actors/world.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Channel } from "../../../world/events.ts";
import { buildNetwork } from "../../../world/network.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import type { Review } from "../../../world/shop/shop_view.ts";
import type { PartReader } from "./tables.ts";

interface PurchaseRow {
  agent_id: number;
  product_id: string;
  price: number | null;
  channel: Channel;
  source_id: number | null;
  mind: string;
}

/** What was bought and reviewed in the rounds of a format 1 run, in today's terms. */
export class PastRounds {
  readonly #products: Map<string, number>;

  constructor(private readonly parts: PartReader, private readonly world: World) {
    this.#products = new Map(world.products.map(({ id }, product) => [id, product]));
  }

  /** Each round's purchases, from round 0. Each was an order of one unit, and had no date. */
  async *purchases(lastRound: number): AsyncGenerator<{ round: number; lines: OpenLine[] }> {
    const columns = "agent_id, product_id, price, channel, source_id, mind";
    let orders = 0;
    for (let round = 0; round <= lastRound; round++) {
      const lines = (await this.parts.rows<PurchaseRow>("purchases", round, columns)).map((row): OpenLine => ({
        agent: row.agent_id,
        product: this.#products.get(row.product_id)!,
        order: ++orders,
        units: 1,
        priceCents: row.price === null ? null : Math.round(100 * row.price),
        channel: row.channel,
        source: row.source_id ?? NONE,
        decision: { mind: row.mind, reason: "" },
        day: NONE,
      }));
      yield { round, lines };
    }
  }

  /** A new market that is handed each round's orders and reviews, so that it keeps every count in its own way. */
  async marketAfter(lastRound: number, scenario: Scenario): Promise<Market> {
    const market = new Market(this.world, scenario, buildNetwork(scenario, this.world.network).superstars);
    for await (const { round, lines } of this.purchases(lastRound)) {
      if (round === 0) continue;
      market.open(round);
      const ordered = lines.map(({ agent: from, product, order, units, priceCents }) => (
        { from, product, line: { order, units, cents: priceCents ?? 0 } }
      ));
      market.shop.settle(ordered, round);
      market.shop.publish(await this.#reviews(round));
    }
    return market;
  }

  async #reviews(round: number): Promise<(Review & { product: number })[]> {
    const columns = "product_id AS id, stars, coalesce(text, '') AS text";
    const rows = await this.parts.rows<Review & { id: string }>("events", round, columns, "kind = 'review'");
    return rows.map(({ id, ...review }) => ({ product: this.#products.get(id)!, ...review }));
  }
}
