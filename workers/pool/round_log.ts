import { crc32 } from "node:zlib";
import type { OpenLine } from "../../actors/agent.ts";
import { coded, integerColumn, moneyColumn, type Table, textColumn } from "../store/columns.ts";
import { comparableBytes } from "../store/files.ts";
import type { Shard } from "../store/layout.ts";
import { EventLog } from "./event_log.ts";
import { groupByAgent } from "./rows.ts";

/** What a worker's agents did in one round, in whatever order their answers came. */
export class RoundLog {
  purchases: OpenLine[] = [];
  readonly events = new EventLog();

  constructor(private readonly productIds: string[]) {}

  get eventCount(): number {
    return this.events.rows.count;
  }

  clear(): void {
    this.events.clear();
    this.purchases = [];
  }

  /** Each shard's tables in canonical order: by agent, and one agent's rows as they happened. */
  *tables(round: number, shards: Shard[]): Generator<{ shard: Shard; events: Table; purchases: Table }> {
    const { rows } = this.events;
    const firstAgent = shards[0].first;
    const { offsets, starts } = groupByAgent(rows.used, rows.width, firstAgent, shards.at(-1)!.end);
    this.purchases.sort((a, b) => a.agent - b.agent);
    for (const shard of shards) {
      const own = starts.subarray(offsets[shard.first - firstAgent], offsets[shard.end - firstAgent]);
      const events = this.events.table(round, own, this.productIds);
      yield { shard, events, purchases: this.#purchaseTable(round, shard) };
    }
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

/** A checksum for each of the tables' columns. It leaves out how they are encoded, which a library may change. */
export function digestOf(...tables: Table[]): string {
  const sums: number[] = [];
  for (const part of tables.flatMap(Object.values).flatMap(Object.values)) {
    if (Array.isArray(part)) sums.push(crc32(part.join("\0")));
    else if (ArrayBuffer.isView(part)) sums.push(crc32(comparableBytes(part)));
  }
  return sums.join();
}
