import { AgentMemory } from "../memory/agent_memory.ts";
import type { Memory } from "../memory/records.ts";
import type { MemoryStore } from "../memory/store.ts";
import type { Channel, Decision, EventDetails, EventKind } from "../world/events.ts";
import { linkCount, linksOf, type Network } from "../world/network.ts";
import { Random } from "../world/random.ts";
import type { Scenario } from "../world/settings/scenario.ts";
import type { Storefront } from "../world/shop/storefront.ts";
import type { MarketView } from "./demand/market/market.ts";
import type { MessageKind, Statement } from "./messages.ts";
import type { Errand, Mind } from "./mind.ts";
import type { Persona, Personas } from "./persona.ts";
import { AgentState, type StateStore } from "./state.ts";
import type { World } from "./world.ts";

/** An order line that the shop has yet to answer. Its amount has left the wallet. */
export interface OpenLine {
  agent: number;
  product: number;
  /** Within the agent's round until the shop answers, and then the shop's own number for the order. */
  order: number;
  units: number;
  /** Of a unit; null where the product has no price. */
  priceCents: number | null;
  channel: Channel;
  /** Who led to it, or NONE. */
  source: number;
  decision: Decision;
  /** Days since 1970; NONE where the run has no dates. */
  day: number;
  /** The page that showed it, as the impressions number it. */
  page?: number;
}

/** What a worker gives its agents for one round. */
export interface Stage {
  world: World;
  scenario: Scenario;
  shop: Storefront<MarketView>;
  network: Network;
  personas: Personas;
  mindFor(agent: number): Mind;
  /** The id of the agent in the first slot of the stores. */
  firstAgent: number;
  states: StateStore;
  memories: MemoryStore;
  /** By agent. */
  openLines: Map<number, OpenLine[]>;
  /** Where the scenario keeps them. */
  impressions?: {
    /** Returns the page's number. */
    show(agent: number, channel: "recommender" | "search", products: number[], filler?: number[]): number;
    mark(page: number, product: number, deed: "viewed" | "bought"): void;
  };
  send(to: number | ArrayLike<number>, from: number, kind: MessageKind, statement: Statement): void;
  record(agent: number, kind: EventKind, decision: Decision): EventDetails;
  recordPurchase(line: OpenLine): void;
  recordIncome(cents: number): void;
}

/** An actor during one phase of a round. It can change its own state, and send messages; nothing else. */
export class Agent {
  readonly state: AgentState;
  readonly memory: AgentMemory;
  readonly shop: Storefront<MarketView>;
  readonly mind: Mind;
  readonly round: number;
  /** What it is looking for, while it looks. */
  errand: Errand;
  /** The page that it saw last in this phase, in its order. */
  page?: number[];
  /** That page, as the impressions number it. */
  impression?: number;
  /** How many of its open lines the shop has answered. */
  linesReceived = 0;
  #persona?: Persona;

  constructor(readonly id: number, readonly stage: Stage) {
    this.shop = stage.shop;
    this.mind = stage.mindFor(id);
    this.round = stage.shop.view.round;
    this.state = new AgentState(stage.states, id - stage.firstAgent);
    this.memory = new AgentMemory(stage.memories, id - stage.firstAgent, this.round);
  }

  get persona(): Persona {
    return this.#persona ??= this.stage.personas.of(this.id);
  }

  /** What a model has inferred of its preferences. It is never forgotten, and is checkpointed with its memories. */
  get tastes(): string | undefined {
    return this.stage.memories.notes.get(this.#tastesAddress)?.text;
  }

  set tastes(text: string) {
    this.stage.memories.notes.set(this.#tastesAddress, { text, vector: Float32Array.of(this.timesAskedTastes + 1) });
  }

  /** Kept in place of the note's vector, since tastes are never looked up by meaning. */
  get timesAskedTastes(): number {
    return this.stage.memories.notes.get(this.#tastesAddress)?.vector[0] ?? 0;
  }

  /** The first word of its block of memories, where no entry lies. */
  get #tastesAddress(): number {
    return (this.id - this.stage.firstAgent) * this.stage.memories.blockWords;
  }

  get friends(): Int32Array {
    return linksOf(this.stage.network.friends, this.id);
  }

  get fans(): Int32Array {
    return linksOf(this.stage.network.fans, this.id);
  }

  get hasFriends(): boolean {
    return linkCount(this.stage.network.friends, this.id) > 0;
  }

  get isSuperstar(): boolean {
    return linkCount(this.stage.network.fans, this.id) > 0;
  }

  /** This agent's luck in this round, for one purpose. Asking again gives the same draws again. */
  random(purpose: number): Random {
    return new Random(this.stage.scenario.seed, purpose, this.id, this.round);
  }

  /** What comes to mind, cued by its latest product. */
  recall(): readonly Memory[] {
    return this.memory.recall(this.state.latest);
  }

  canAfford(product: number, discount = 0): boolean {
    return (this.shop.priceCents(product, discount) ?? 0) <= this.state.walletCents;
  }

  /** To one actor, or the same to each of several. */
  send(to: number | ArrayLike<number>, kind: MessageKind, statement: Statement): void {
    this.stage.send(to, this.id, kind, statement);
  }

  /** Adds a row to the `events` table. */
  record(kind: EventKind, decision: Decision): EventDetails {
    return this.stage.record(this.id, kind, decision);
  }
}
