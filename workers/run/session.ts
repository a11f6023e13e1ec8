import { peoplePerAgent } from "../../actors/demand/customers.ts";
import { lacksOf } from "../../actors/demand/summary.ts";
import { Market, type MarketState } from "../../actors/demand/market/market.ts";
import type { LearnerState } from "../../actors/minds/hybrid/learner.ts";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { type Intervention, interventionSettings, isAddress } from "../../world/settings/intervention.ts";
import { hasPanel } from "../../world/settings/panel.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { inRounds } from "../../world/settings/timing.ts";
import { loadRecommender } from "../pool/modules.ts";
import type { Pool } from "../pool/pool.ts";
import { type Accounts, Society, type Tally, UNSTARTED } from "../pool/society.ts";
import { productTable, roundTable } from "../pool/society_tables.ts";
import type { Table } from "../store/columns.ts";
import { pack, readStored, unpack, writeWhole } from "../store/files.ts";
import { checkpointPath, partPath, stagingFolder, type TableName, TABLES, tablesOf } from "../store/layout.ts";
import { encodeParquet } from "../store/parquet.ts";
import { FORMAT, type Manifest, type RunWriter } from "../store/run_folder.ts";
import type { ModelServices } from "./model_services.ts";
import { type RemoteOptions, RemoteRecommender } from "./remote_recommender.ts";

/** The main thread's part of a checkpoint. Each shard has its own file beside it. */
export interface SavedShop extends MarketState {
  tally: Tally;
  /** In a hybrid run. */
  learner?: LearnerState;
}

export interface SessionParts {
  writer: RunWriter;
  scenario: Scenario;
  world: World;
  pool: Pool;
  services: ModelServices;
  remote: RemoteOptions;
  bare?: boolean;
}

/** A checkpoint is taken once this much work would be lost without one. */
const CHECKPOINT_AFTER_MS = 7000;

/** A run that is open for writing: it plays rounds, and commits each to the run's folder. */
export class Session {
  scenario: Scenario;
  /** As last committed. */
  manifest: Manifest;
  readonly folder: string;
  readonly world: World;
  readonly #parts: SessionParts;
  readonly #society: Society;
  #checkpointedAtMs = performance.now();
  /** False from the start of a round to its commit. After a failure in between, the actors' state is of no use. */
  #betweenRounds = true;
  #lastBegun = 0;

  private constructor(parts: SessionParts, society: Society, manifest: Manifest) {
    this.#parts = parts;
    this.#society = society;
    this.scenario = parts.scenario;
    this.manifest = manifest;
    this.folder = parts.writer.folder;
    this.world = parts.world;
  }

  static async #load(
    { writer, scenario, world, pool, services, remote }: SessionParts,
    saved?: SavedShop,
  ): Promise<Society> {
    const network = pool.networkOf(scenario, world);
    const market = new Market(world, scenario, network.superstars, saved);
    for (const { recommender } of [scenario.shop, ...scenario.interventions]) {
      if (recommender) await loadRecommender(recommender);
    }
    await pool.load(world, scenario, network, writer.folder, services);
    const learner = hasPanel(scenario)
      ? new (await import("../../actors/minds/hybrid/learner.ts")).Learner(world, scenario, saved?.learner)
      : undefined;
    const recommender = new RemoteRecommender(writer.folder, scenario, world.products, remote);
    return new Society(pool, market, saved?.tally ?? UNSTARTED, recommender.slates.bind(recommender), learner);
  }

  /** Writes a new run's society and commits round 0. */
  static async start(parts: SessionParts): Promise<Session> {
    const { writer, scenario, world, pool, services, bare } = parts;
    const society = await Session.#load(parts);
    const { walletCents: _, ...progress } = UNSTARTED;
    const started = new Date().toISOString();
    const blank = { format: FORMAT, status: "running", started, ...progress, checkpointRound: 0 } as const;
    const scale = world.orders.product.length ? peoplePerAgent(world.demand.customers, scenario.agents) : undefined;
    const about = {
      peoplePerAgent: scale,
      currency: world.currency,
      notes: lacksOf(world, scenario),
      ...bare && { bare },
    };
    const session = new Session(parts, society, { ...blank, ...about, ...services.spending() });
    await Promise.all([
      pool.each((worker) => worker.stageSociety(!!bare)),
      Promise.try(() => {
        writer.saveScenario(scenario);
        session.#stage("products", productTable(world.products), 0);
      }),
    ]);
    await pool.each((worker) => worker.stageMemories());
    writer.publish(["agents", "edges", "products", "memories"], scenario.agents, 0);
    session.#commitRound(await society.begin());
    return session;
  }

  /** Takes a stored run up at its checkpoint. Rounds that were committed after that are played again, and checked. */
  static async reopen(parts: SessionParts, manifest: Manifest): Promise<Session> {
    const round = manifest.checkpointRound;
    const saved = round ? readStored(checkpointPath(parts.writer.folder, round), unpack<SavedShop>) : undefined;
    const society = await Session.#load(parts, saved);
    if (saved) await parts.pool.each((worker) => worker.restore(round));
    else await society.begin();
    const session = new Session(parts, society, manifest);
    if (manifest.bare && !parts.bare) await session.#completeSociety();
    parts.writer.saveScenario(parts.scenario);
    session.setStatus("running");
    return session;
  }

  /** The last round played. While a resumed run catches up, it is behind the manifest's. */
  get round(): number {
    return this.#society.tally.round;
  }

  async advance(): Promise<void> {
    const { services } = this.#parts;
    if (this.#lastBegun === 0) services.foresee(this.scenario, this.manifest.round);
    this.#betweenRounds = false;
    this.#lastBegun = this.round + 1;
    const accounts = await this.#society.playRound();
    if (this.round > this.manifest.round) {
      services.gateway?.endRound(this.round);
      this.#commitRound(accounts);
    } else {
      services.takeCallTable();
      if (this.round === this.manifest.round && this.#society.tally.digest !== this.manifest.digest) {
        throw new InputError(
          `Cannot go on with "${this.folder}": round ${this.round} came out differently from its record. ` +
            "Its scenario, a module or lmagent itself has changed since.",
        );
      }
    }
    this.#betweenRounds = true;
    if (performance.now() - this.#checkpointedAtMs > CHECKPOINT_AFTER_MS) await this.checkpoint();
  }

  /** Adds an intervention, by default from the next round on. It is stored first, so the run replays with it. */
  intervene(input: object): Intervention {
    const next = Math.max(this.manifest.round, this.#lastBegun) + 1;
    const timed = "from" in input ? input : { round: next, ...input };
    const intervention = inRounds(parseSettings(interventionSettings, timed, "intervention"), this.scenario);
    if (intervention.round < next || intervention.round > this.scenario.rounds) {
      const open = next > this.scenario.rounds ? "none is left" : `expected ${next} to ${this.scenario.rounds}`;
      throw new InputError(`Cannot intervene in round ${intervention.round}: ${open}.`);
    }
    if (isAddress(intervention.recommender ?? "") && !this.scenario.shop.impressions) {
      throw new InputError("A recommender at a URL needs a run that began with shop.impressions: true.");
    }
    const { shop } = this.#society.market;
    const scheduled = shop.admit(intervention);
    const scenario = { ...this.scenario, interventions: [...this.scenario.interventions, intervention] };
    this.#parts.writer.saveScenario(scenario);
    this.scenario = scenario;
    shop.add(scheduled);
    return intervention;
  }

  /** Saves every actor's state, if it is whole and has moved on. */
  async checkpoint(): Promise<void> {
    const { writer, pool, services } = this.#parts;
    const { tally, tally: { round }, market, learner } = this.#society;
    if (!this.#betweenRounds || round <= this.manifest.checkpointRound) return;
    await pool.each((worker) => worker.checkpoint(round));
    writeWhole(
      checkpointPath(this.folder, round),
      pack({ ...market.state, tally, learner: learner?.state } satisfies SavedShop),
    );
    services.journal.sync();
    this.#commit({ checkpointRound: round });
    writer.dropCheckpointsBut(round);
    this.#checkpointedAtMs = performance.now();
  }

  /** Brings the `memories` table up to the last round, if the actors' state is whole. */
  async exportMemories(): Promise<void> {
    if (!this.#betweenRounds) return;
    await this.#parts.pool.each((worker) => worker.stageMemories());
    this.#parts.writer.publish(["memories"], this.scenario.agents, this.round);
  }

  setStatus(status: Manifest["status"], reason?: string): void {
    this.#commit({ status, reason });
  }

  async #completeSociety(): Promise<void> {
    await this.#parts.pool.each((worker) => worker.stageSociety(false));
    this.#parts.writer.publish(["agents", "edges"], this.scenario.agents, 0);
    this.#commit({ bare: undefined });
  }

  #commitRound(accounts: Accounts): void {
    const { writer, services } = this.#parts;
    this.#stage("rounds", roundTable(accounts), this.round);
    this.#stage("model_calls", services.takeCallTable(), this.round);
    writer.publish(tablesOf(this.scenario).filter((name) => TABLES[name].rounds), this.scenario.agents, this.round);
    const { walletCents: _, ...progress } = this.#society.tally;
    const { learner } = this.#society;
    this.#commit({ ...progress, ...learner && { hybrid: learner.report() } });
  }

  #stage(name: TableName, table: Table, round: number): void {
    writeWhole(partPath(stagingFolder(this.folder), name, round, 0), encodeParquet(table));
  }

  #commit(change: Partial<Manifest>): void {
    const manifest = { ...this.manifest, ...change, ...this.#parts.services.spending() };
    this.#parts.writer.commit(manifest);
    this.manifest = manifest;
  }
}
