import { createHash } from "node:crypto";
import type { OpenLine } from "../../actors/agent.ts";
import { NONE } from "../../world/catalogue.ts";
import type { Decision, EventDetails, EventKind } from "../../world/events.ts";
import { coded, Dictionary, integerColumn, moneyColumn, type Table, textColumn } from "../store/columns.ts";
import { comparableBytes } from "../store/files.ts";
import type { Shard } from "../store/layout.ts";
import { groupByAgent, Rows } from "./rows.ts";

// A row: agent, kind, product, peer, channel, stars, mind, text, reason.
const WIDTH = 9;

/** What a worker's agents did in one round, in whatever order their answers came. */
export class RoundLog {
  purchases: OpenLine[] = [];
  readonly #events = new Rows(WIDTH);
  #dictionary = new Dictionary();

  constructor(private readonly productIds: string[]) {}

  get eventCount(): number {
    return this.#events.count;
  }

  clear(): void {
    this.#events.count = 0;
    this.#dictionary = new Dictionary();
    this.purchases = [];
  }

  record(agent: number, kind: EventKind, { mind, reason }: Decision, details: EventDetails): void {
    const dictionary = this.#dictionary;
    const start = this.#events.add();
    const row = this.#events.words;
    row[start] = agent;
    row[start + 1] = dictionary.code(kind);
    row[start + 2] = details.product;
    row[start + 3] = details.peer;
    row[start + 4] = dictionary.code(details.channel);
    row[start + 5] = details.stars || NONE;
    row[start + 6] = dictionary.code(mind);
    row[start + 7] = dictionary.code(details.text);
    row[start + 8] = dictionary.code(reason);
  }

  /** Each shard's tables in canonical order: by agent, and one agent's rows as they happened. */
  *tables(round: number, shards: Shard[]): Generator<{ shard: Shard; events: Table; purchases: Table }> {
    const firstAgent = shards[0].first;
    const { offsets, starts } = groupByAgent(this.#events.used, WIDTH, firstAgent, shards.at(-1)!.end);
    this.purchases.sort((a, b) => a.agent - b.agent);
    for (const shard of shards) {
      const events = this.#eventTable(
        round,
        starts.subarray(offsets[shard.first - firstAgent], offsets[shard.end - firstAgent]),
      );
      yield { shard, events, purchases: this.#purchaseTable(round, shard) };
    }
  }

  #eventTable(round: number, starts: Int32Array): Table {
    const { texts } = this.#dictionary;
    const [agents, kinds, products, peers, channels, stars, minds, words, reasons] = this.#events.columns(starts);
    const steps = new Int32Array(agents.length);
    for (let row = 1; row < steps.length; row++) steps[row] = agents[row] === agents[row - 1] ? steps[row - 1] + 1 : 0;
    return {
      round: { integers: new Int32Array(agents.length).fill(round) },
      agent_id: { integers: agents },
      step: { integers: steps },
      kind: coded(kinds, texts),
      product_id: coded(products, this.productIds),
      peer_id: { integers: peers, nullable: true },
      channel: coded(channels, texts),
      stars: { integers: stars, nullable: true },
      mind: coded(minds, texts),
      text: coded(words, texts),
      reason: coded(reasons, texts),
    };
  }

  #purchaseTable(round: number, { first, end }: Shard): Table {
    const rows = this.purchases.filter(({ agent }) => agent >= first && agent < end);
    return {
      round: integerColumn(rows, () => round),
      agent_id: integerColumn(rows, ({ agent }) => agent),
      product_id: coded(integerColumn(rows, ({ product }) => product).integers, this.productIds),
      price: moneyColumn(rows, ({ priceCents }) => priceCents),
      channel: textColumn(rows, ({ channel }) => channel),
      source_id: { ...integerColumn(rows, ({ source }) => source), nullable: true },
      mind: textColumn(rows, ({ decision }) => decision.mind),
      order_id: integerColumn(rows, ({ order }) => order),
      date: { ...integerColumn(rows, ({ day }) => day), nullable: true, isDate: true },
      quantity: integerColumn(rows, ({ units }) => units),
      amount: moneyColumn(rows, ({ priceCents, units }) => priceCents === null ? null : priceCents * units),
    };
  }
}

/** A hash of the tables' values. It leaves out how they are encoded, which a library may change. */
export function digestOf(...tables: Table[]): string {
  const hash = createHash("sha256");
  for (const part of tables.flatMap(Object.values).flatMap(Object.values)) {
    if (Array.isArray(part)) hash.update(JSON.stringify(part));
    else if (ArrayBuffer.isView(part)) hash.update(comparableBytes(part));
  }
  return hash.digest("hex");
}
