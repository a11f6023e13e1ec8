import { Agent, type OpenLine, type Stage } from "../../actors/agent.ts";
import { type Behaviour, perform } from "../../actors/behaviour.ts";
import { drawVisits, hasVisits } from "../../actors/demand/visits.ts";
import type { MessageKind, Statement } from "../../actors/messages.ts";
import type { Mind, Services } from "../../actors/mind.ts";
import { Personas } from "../../actors/persona.ts";
import { type SavedStates, StateStore } from "../../actors/state.ts";
import { readMail, takeTurn } from "../../actors/turn.ts";
import type { World } from "../../actors/world.ts";
import { MemorySpace } from "../../memory/bank.ts";
import { MemoryStore, type SavedMemories } from "../../memory/store.ts";
import type { Decision, EventDetails, EventKind } from "../../world/events.ts";
import type { Network } from "../../world/network.ts";
import { rememberLast } from "../../world/remember_last.ts";
import type { Meaning } from "../../world/text/meaning.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { MarketView } from "../../actors/demand/market/market.ts";
import { RECOMMENDERS, type Shopper } from "../../world/shop/recommenders.ts";
import { fromSlates } from "../../world/shop/slates.ts";
import { Storefront } from "../../world/shop/storefront.ts";
import type { Shard } from "../store/layout.ts";
import { EventLog } from "./event_log.ts";
import { ImpressionLog } from "./impression_log.ts";
import { type Frame, Mailboxes, Outbox } from "./mail.ts";
import { type CohortMinds, loadMinds, loadRecommender } from "./modules.ts";
import { ownRecommender } from "./own_recommender.ts";
import { RoundLog } from "./round_log.ts";

/** A worker's part of a society. */
export interface Assignment {
  scenario: Scenario;
  network: Network;
  /** Neighbouring shards. */
  shards: Shard[];
  /** For each worker, the id after its last agent. */
  ends: number[];
}

export interface SavedShard {
  states: SavedStates;
  memories: SavedMemories;
}

/** So many agents' memories are fetched at once. */
const AHEAD = 16;

const spaceOf = rememberLast((meaning: Meaning, bank: Float32Array) => new MemorySpace(meaning, bank));

/** Holds a range of agents and plays their phases. It needs no worker of its own, and writes no file. */
export class Host implements Stage {
  readonly scenario: Scenario;
  readonly network: Network;
  readonly shards: Shard[];
  readonly firstAgent: number;
  readonly endAgent: number;
  readonly personas: Personas;
  readonly states: StateStore;
  readonly memories: MemoryStore;
  readonly productIds: string[];
  readonly log: RoundLog;
  readonly impressions?: ImpressionLog;
  readonly openLines = new Map<number, OpenLine[]>();
  /** Set by `open`. */
  shop!: Storefront<MarketView>;
  /** Paid into wallets in this round. */
  incomeCents = 0;
  readonly #ends: number[];
  readonly #everyone: Int32Array;
  readonly #ahead = new Int32Array(AHEAD);
  #outbox: Outbox;

  static async create(world: World, assignment: Assignment, services: Services): Promise<Host> {
    return new Host(world, assignment, ...await loadMinds({ world, scenario: assignment.scenario, services }));
  }

  /** @param mind That of agents who are in no cohort. */
  constructor(
    readonly world: World,
    { scenario, network, shards, ends }: Assignment,
    public mind: Mind,
    private readonly cohortMinds: CohortMinds = {},
  ) {
    this.scenario = scenario;
    this.network = network;
    this.shards = shards;
    this.firstAgent = shards[0].first;
    this.endAgent = shards.at(-1)!.end;
    this.personas = new Personas(world, scenario);
    const agents = this.endAgent - this.firstAgent;
    this.states = new StateStore(agents);
    for (let slot = 0; slot < agents; slot++) this.states.initialise(slot, this.personas.of(this.firstAgent + slot));
    this.memories = new MemoryStore(agents, scenario.memory, spaceOf(world.meaning, world.bank));
    this.productIds = world.products.map(({ id }) => id);
    this.log = new RoundLog(this.productIds);
    if (scenario.shop.impressions) this.impressions = new ImpressionLog();
    this.#ends = ends;
    this.#everyone = new Int32Array(agents).map((_, slot) => this.firstAgent + slot);
    this.#outbox = new Outbox(ends);
  }

  mindFor(agent: number): Mind {
    const cohort = this.personas.cohortOf(agent);
    return cohort && this.cohortMinds[cohort.kind] || this.mind;
  }

  /** Begins a round. */
  async open(sent: MarketView): Promise<void> {
    // `traffic` is often whole in the first round alone. V8 would take it for an integer, and then compile the turn anew.
    const view = Object.assign({ traffic: undefined as unknown }, sent);
    const { products, meaning, demand: { taste: { related, sales: pastSales } } } = this.world;
    const { seed, shop: { pageSize, maxSteps, recommenderTimeoutSeconds: timeoutSeconds } } = this.scenario;
    const context = { products, view, related, pastSales, seed };
    const own = await loadRecommender(view.recommender);
    const audience = { shoppers: () => this.visitors(view), slateSize: pageSize * maxSteps, timeoutSeconds };
    const recommender = own
      ? await ownRecommender(view.recommender, own, context, audience)
      : view.slates
      ? fromSlates(view.slates)
      // What looks at a shop outside a run, as an estimate does, has no server to ask.
      : (RECOMMENDERS[view.recommender] ?? RECOMMENDERS.personalised)(context);
    this.shop = new Storefront(products, view, meaning, recommender, pageSize);
    this.impressions?.clear();
    this.log.clear();
    this.openLines.clear();
    this.incomeCents = 0;
  }

  /** Those who may look at a recommended page in a round. Only of the local mind is it known ahead who will not. */
  visitors(view: MarketView): Shopper[] {
    const { kind, module } = this.scenario.mind;
    this.shop = new Storefront(this.world.products, view, this.world.meaning, () => [], 0);
    const visitors: Shopper[] = [];
    for (let id = this.firstAgent; id < this.endAgent; id++) {
      const agent = new Agent(id, this);
      if (kind !== "local" || module || agent.isSuperstar || hasVisits(drawVisits(agent))) {
        visitors.push({ id, history: agent.state.history });
      }
    }
    return visitors;
  }

  /** Every agent takes its turn. Returns what they sent. */
  act(): Promise<Frame[]> {
    return this.play(this.#everyone, (id) => takeTurn(new Agent(id, this)));
  }

  /** Every agent that has mail reads it. Returns what they sent. */
  deliver(frames: Frame[]): Promise<Frame[]> {
    const mail = new Mailboxes(frames, this.firstAgent, this.endAgent);
    return this.play(mail.recipients(), (id) => readMail(new Agent(id, this), mail.of(id)));
  }

  /** Agents wait for their minds independently; enough wait at once to keep the server busy, and no more. */
  protected async play(agents: Int32Array, behaviourOf: (agent: number) => Behaviour): Promise<Frame[]> {
    const mostWaiting = Math.max(256, 4 * this.scenario.model.concurrency);
    const failures: unknown[] = [];
    let waiting = 0;
    let wake = (): void => {};
    const someoneFinishes = (): Promise<void> => new Promise((resolve) => wake = resolve);
    for (let at = 0; at < agents.length && failures.length === 0; at++) {
      if (at % AHEAD === 0) this.#expect(agents, at);
      const pending = perform(behaviourOf(agents[at]));
      if (!pending) continue;
      pending.catch((error) => failures.push(error)).then(() => (waiting--, wake()));
      if (++waiting >= mostWaiting) await someoneFinishes();
    }
    while (waiting > 0) await someoneFinishes();
    if (failures.length > 0) throw failures[0];
    const frames = this.#outbox.frames();
    this.#outbox = new Outbox(this.#ends);
    return frames;
  }

  #expect(agents: Int32Array, first: number): void {
    const count = Math.min(AHEAD, agents.length - first);
    for (let at = 0; at < count; at++) this.#ahead[at] = agents[first + at] - this.firstAgent;
    this.memories.expect(this.#ahead, count);
  }

  /** Any agent as it starts, with a state and memories of its own. Nothing that it does reaches this host. */
  afresh(id: number): Agent {
    const { world, scenario, shop, network, personas } = this;
    const [states, memories] = [new StateStore(1), new MemoryStore(1, scenario.memory, this.memories.space)];
    states.initialise(0, personas.of(id));
    const ignore = (): void => {};
    const outputs = {
      openLines: new Map(),
      send: ignore,
      record: (agent: number, kind: EventKind, decision: Decision) => new EventLog().add(agent, kind, decision),
      recordPurchase: ignore,
      recordIncome: ignore,
    };
    return new Agent(id, {
      world,
      scenario,
      shop,
      network,
      personas,
      mindFor: () => this.mindFor(id),
      firstAgent: id,
      states,
      memories,
      ...outputs,
    });
  }

  send(to: number | ArrayLike<number>, from: number, kind: MessageKind, statement: Statement): void {
    this.#outbox.send(to, from, kind, statement);
  }

  record(agent: number, kind: EventKind, decision: Decision): EventDetails {
    return this.log.events.add(agent, kind, decision);
  }

  recordPurchase(line: OpenLine): void {
    this.log.purchases.push(line);
  }

  recordIncome(cents: number): void {
    this.incomeCents += cents;
  }

  save({ first, end }: Shard): SavedShard {
    const slots = [first - this.firstAgent, end - this.firstAgent] as const;
    return { states: this.states.save(...slots), memories: this.memories.save(...slots) };
  }

  restore({ first }: Shard, { states, memories }: SavedShard): void {
    this.states.restore(first - this.firstAgent, states);
    this.memories.restore(first - this.firstAgent, memories);
  }
}
