import { expose } from "comlink";
import type { Services } from "../../actors/mind.ts";
import type { Learnt, Lesson } from "../../actors/minds/hybrid/learner.ts";
import type { World } from "../../actors/world.ts";
import { hasPanel } from "../../world/settings/panel.ts";
import type { MarketView } from "../../actors/demand/market/market.ts";
import { type Lists, packLists } from "../../world/shop/slates.ts";
import type { Table } from "../store/columns.ts";
import { pack, readStored, unpack, writeWhole } from "../store/files.ts";
import { checkpointPath, partPath, type Shard, stagingFolder, type TableName } from "../store/layout.ts";
import { encodeParquet } from "../store/parquet.ts";
import { type Assignment, Host, type SavedShard } from "./host.ts";
import type { HybridHost } from "./hybrid_host.ts";
import type { Frame } from "./mail.ts";
import { digestOf } from "./round_log.ts";
import { type ServiceLine, servicesOver } from "./service_line.ts";
import { memoryTable, societyTables } from "./society_tables.ts";

/** A worker's account of a round. */
export interface RoundReport {
  /** One for each shard. */
  digests: string[];
  events: number;
  purchases: number;
  incomeCents: number;
  walletCents: number;
}

/** What the pool can ask of a worker. It hosts one run at a time, and writes its own shards' files. */
export class ShardWorker {
  #world!: World;
  #services!: Services;
  #host!: Host;
  #folder = "";

  connect(line: ServiceLine): void {
    this.#services = servicesOver(line);
  }

  /** Without `world`, the one of its last run serves again. */
  async load(world: World | undefined, assignment: Assignment, folder: string): Promise<void> {
    this.#world = world ?? this.#world;
    this.#folder = folder;
    this.#host = hasPanel(assignment.scenario)
      ? new (await import("./hybrid_host.ts")).HybridHost(this.#world, assignment, this.#services)
      : await Host.create(this.#world, assignment, this.#services);
  }

  /** Those who may look at a recommended page in this round, with their histories. */
  visitors(view: MarketView): Lists {
    const visitors = this.#host.visitors(view);
    return packLists(visitors.map(({ id }) => id), visitors.map(({ history }) => history));
  }

  async act(view: MarketView): Promise<Frame[]> {
    await this.#host.open(view);
    return await this.#host.act();
  }

  async deliver(frames: Frame[]): Promise<Frame[]> {
    return await this.#host.deliver(frames);
  }

  /** In a hybrid run `act` and `deliver` play the panel alone, and this and `follow` finish the phase. */
  takeLessons(): Lesson[] {
    return (this.#host as HybridHost).takeLessons();
  }

  async follow(learnt: Learnt): Promise<Frame[]> {
    return await (this.#host as HybridHost).follow(learnt);
  }

  stageRound(round: number): RoundReport {
    const { log, shards, incomeCents, states } = this.#host;
    const digests: string[] = [];
    for (const { shard, events, purchases } of log.tables(round, shards)) {
      digests.push(digestOf(events, purchases));
      this.#stage("events", events, shard, round);
      this.#stage("purchases", purchases, shard, round);
    }
    for (const { shard, impressions } of this.#host.impressions?.tables(round, shards, this.#host.productIds) ?? []) {
      this.#stage("impressions", impressions, shard, round);
    }
    const walletCents = states.totalWalletCents();
    return { digests, events: log.eventCount, purchases: log.purchases.length, incomeCents, walletCents };
  }

  stageSociety(bare: boolean): void {
    for (const shard of this.#host.shards) {
      const { agents, edges } = societyTables(this.#host, shard, bare);
      this.#stage("agents", agents, shard);
      this.#stage("edges", edges, shard);
    }
  }

  stageMemories(): void {
    const { memories, firstAgent, productIds, shards } = this.#host;
    for (const shard of shards) this.#stage("memories", memoryTable(memories, firstAgent, productIds, shard), shard);
  }

  #stage(name: TableName, table: Table, shard: Shard, round = 0): void {
    writeWhole(partPath(stagingFolder(this.#folder), name, round, shard.index), encodeParquet(table));
  }

  checkpoint(round: number): void {
    for (const shard of this.#host.shards) {
      writeWhole(checkpointPath(this.#folder, round, shard.index), pack(this.#host.save(shard)));
    }
  }

  restore(round: number): void {
    for (const shard of this.#host.shards) {
      this.#host.restore(shard, readStored(checkpointPath(this.#folder, round, shard.index), unpack<SavedShard>));
    }
  }
}

expose(new ShardWorker());
