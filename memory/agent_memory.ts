import type { Random } from "../world/random.ts";
import { holdLongTerm, recallLongTerm } from "./long_term.ts";
import type { Impression, Memory, Observation } from "./records.ts";
import { holdShortTerm } from "./short_term.ts";
import { MemoryList, type MemoryStore } from "./store.ts";

/** One agent's memory in one round: sensor, short-term and long-term. */
export class AgentMemory {
  readonly shortTerm: MemoryList;
  readonly longTerm: MemoryList;
  readonly #block: number;
  /** The last recall, until a memory changes. */
  #recalled?: { cue: number | Float32Array; memories: Memory[] };

  /** @param slot The agent's place in `store`. */
  constructor(private readonly store: MemoryStore, slot: number, private readonly round: number) {
    this.#block = slot * store.blockWords;
    this.shortTerm = new MemoryList(store, this.#block + 1, store.settings.shortTerm);
    this.longTerm = new MemoryList(store, this.#block + store.longTermOffset, store.settings.longTerm);
  }

  /** Sensor memory drops trivia and passes the rest on. Returns an entry that is due for long-term memory. */
  sense({ kind, product, source, stance }: Observation, { importance, note }: Impression): Memory | undefined {
    if (importance <= this.store.settings.trivia) return;
    this.#recalled = undefined;
    this.store.words[this.#block] += importance;
    const memory = { kind, product, source, stance, importance, note, round: this.round, reinforcements: 0, echoes: 0 };
    return holdShortTerm(this.shortTerm, memory);
  }

  /** Keeps `memory` for the long term, as the insight that the agent drew from it. */
  keep(memory: Memory, { importance, note }: Impression, random: Random): void {
    this.#recalled = undefined;
    const { kind, product, source, stance, reinforcements, echoes = 0 } = memory;
    const kept = { kind, product, source, stance, importance, note, round: this.round, reinforcements, echoes };
    holdLongTerm(this.longTerm, kept, random);
  }

  /** Whether enough importance has built up for a reflection. Saying yes starts the count again. */
  takeUpReflection(): boolean {
    const due = this.store.words[this.#block] >= this.store.settings.reflectAfter && this.shortTerm.length > 0;
    if (due) this.store.words[this.#block] = 0;
    return due;
  }

  /** All of short-term memory. */
  recent(): Memory[] {
    const memories: Memory[] = [];
    for (let index = 0; index < this.shortTerm.length; index++) memories.push(this.shortTerm.get(index));
    return memories;
  }

  /** What comes to mind: short-term memory, and the long-term entries that a product or a text's vector calls up. */
  recall(cue: number | Float32Array): readonly Memory[] {
    if (this.#recalled?.cue === cue) return this.#recalled.memories;
    const memories = this.recent();
    this.#recalled = { cue, memories };
    if (this.longTerm.length === 0) return memories;
    const vector = typeof cue === "number" ? this.store.space.vector(cue) : cue;
    for (const memory of recallLongTerm(this.longTerm, vector, this.round)) memories.push(memory);
    return memories;
  }

  /** The latest memory of a product that passes a test, from either list. */
  latestAbout(product: number, test: (memory: Memory) => boolean): Memory | undefined {
    return latestIn(this.longTerm, product, test, latestIn(this.shortTerm, product, test));
  }

  recency({ round }: Memory): number {
    return this.store.recency(this.round - round);
  }
}

function latestIn(
  list: MemoryList,
  product: number,
  test: (memory: Memory) => boolean,
  latest?: Memory,
): Memory | undefined {
  for (let index = 0; index < list.length; index++) {
    if (list.product(index) !== product) continue;
    const memory = list.get(index);
    if (test(memory) && memory.round >= (latest?.round ?? 0)) latest = memory;
  }
  return latest;
}

export function isPurchase({ kind }: Memory): boolean {
  return kind === "purchase";
}

export function isHearsay({ kind }: Memory): boolean {
  return kind === "chat" || kind === "post" || kind === "stream";
}

export function isTip(memory: Memory): boolean {
  return memory.stance > 0 && isHearsay(memory);
}
