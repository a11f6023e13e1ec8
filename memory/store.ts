import { prefetch } from "../world/prefetch.ts";
import { MEANING_DIMENSIONS } from "../world/text/meaning.ts";
import type { Scenario } from "../world/settings/scenario.ts";
import { dot } from "../world/text/vectors.ts";
import type { MemorySpace } from "./bank.ts";
import { type Memory, type Note, OBSERVATION_KINDS } from "./records.ts";

// An agent's block: its unreflected importance, then each list as a length and its entries.
// An entry is four words: product, source, round, and the small fields packed into the last.
const ENTRY_WORDS = 4;
const HAS_NOTE = 1 << 24;
const MOST_ECHOES = 15;

/** The memories of some agents, as a checkpoint holds them. Note addresses count from the first agent's block. */
export interface SavedMemories {
  words: Int32Array;
  notes: [address: number, note: Note][];
}

/** The packed memories of a range of agents. Its size is fixed when it is made. */
export class MemoryStore {
  readonly words: Int32Array;
  /** By the address of their entry. */
  readonly notes = new Map<number, Note>();
  readonly blockWords: number;
  readonly longTermOffset: number;
  /** Room for the rows of one list's topics, and one more. */
  readonly rows: Int32Array;
  readonly #recencies: Float64Array;

  constructor(agents: number, readonly settings: Scenario["memory"], readonly space: MemorySpace) {
    this.longTermOffset = 2 + settings.shortTerm * ENTRY_WORDS;
    this.blockWords = this.longTermOffset + 1 + settings.longTerm * ENTRY_WORDS;
    this.words = new Int32Array(agents * this.blockWords);
    this.rows = new Int32Array(Math.max(settings.shortTerm, settings.longTerm) + 1);
    this.#recencies = Float64Array.from({ length: 1024 }, (_, age) => settings.decay ** age);
  }

  /** Says whose short-term memories will be used next. It only saves time. */
  expect(slots: Int32Array, count: number): void {
    prefetch(this.words, this.blockWords, slots, 0, count, 0, this.longTermOffset + 1);
  }

  /** 1 for a memory of this round, falling towards 0 with age. */
  recency(ageRounds: number): number {
    return this.#recencies[Math.min(ageRounds, this.#recencies.length - 1)];
  }

  /** The blocks from `first` up to `end`, without the empty end of each long-term list. */
  save(first: number, end: number): SavedMemories {
    const { words, blockWords, longTermOffset } = this;
    const [start, stop] = [first * blockWords, end * blockWords];
    const packed = new Int32Array(stop - start);
    let length = 0;
    for (let block = start; block < stop; block += blockWords) {
      const used = block + longTermOffset + 1 + words[block + longTermOffset] * ENTRY_WORDS;
      for (let word = block; word < used; word++) packed[length++] = words[word];
    }
    const notes = [...this.notes].filter(([address]) => address >= start && address < stop).sort(([a], [b]) => a - b);
    return { words: packed.subarray(0, length), notes: notes.map(([address, note]) => [address - start, note]) };
  }

  restore(first: number, saved: SavedMemories): void {
    const start = first * this.blockWords;
    for (let block = start, read = 0; read < saved.words.length; block += this.blockWords) {
      const used = this.longTermOffset + 1 + saved.words[read + this.longTermOffset] * ENTRY_WORDS;
      this.words.set(saved.words.subarray(read, read += used), block);
    }
    for (const [address, note] of saved.notes) this.notes.set(start + address, note);
  }
}

/** One agent's short-term or long-term entries, read and written in place. */
export class MemoryList {
  constructor(readonly store: MemoryStore, private readonly start: number, readonly capacity: number) {}

  get length(): number {
    return this.store.words[this.start];
  }

  #address(index: number): number {
    return this.start + 1 + index * ENTRY_WORDS;
  }

  product(index: number): number {
    return this.store.words[this.#address(index)];
  }

  /** From 0 to 1. */
  importance(index: number): number {
    return (this.store.words[this.#address(index) + 3] >> 8 & 15) / 10;
  }

  recency(index: number, round: number): number {
    return this.store.recency(round - this.store.words[this.#address(index) + 2]);
  }

  get(index: number): Memory {
    const { words, notes } = this.store;
    const address = this.#address(index);
    const packed = words[address + 3];
    return {
      kind: OBSERVATION_KINDS[packed & 31],
      product: words[address],
      source: words[address + 1],
      stance: (packed >> 5 & 7) - 2,
      importance: packed >> 8 & 15,
      note: packed & HAS_NOTE ? notes.get(address) : undefined,
      round: words[address + 2],
      reinforcements: packed >> 12 & 255,
      echoes: packed >> 20 & MOST_ECHOES,
    };
  }

  /** Overwrites an entry, or adds one where `index` is the length. */
  set(
    index: number,
    { kind, product, source, stance, importance, note, round, reinforcements, echoes = 0 }: Memory,
  ): void {
    const { words, notes } = this.store;
    const address = this.#address(index);
    if (note) notes.set(address, note);
    else if (words[address + 3] & HAS_NOTE) notes.delete(address);
    words[address] = product;
    words[address + 1] = source;
    words[address + 2] = round;
    words[address + 3] = OBSERVATION_KINDS.indexOf(kind) | stance + 2 << 5 | importance << 8 | reinforcements << 12 |
      Math.min(MOST_ECHOES, echoes) << 20 | (note ? HAS_NOTE : 0);
    if (index === this.length) words[this.start]++;
  }

  /** The last entry takes the removed one's place. */
  remove(index: number): void {
    const last = this.length - 1;
    this.set(index, this.get(last));
    if (this.store.words[this.#address(last) + 3] & HAS_NOTE) this.store.notes.delete(this.#address(last));
    this.store.words[this.start]--;
  }

  /** The cosine between a cue and an entry's topic. */
  relevance(index: number, cue: Float32Array): number {
    const { words, notes, space } = this.store;
    const address = this.#address(index);
    const packed = words[address + 3];
    if (packed & HAS_NOTE) return dot(cue, 0, notes.get(address)!.vector, 0, MEANING_DIMENSIONS);
    return space.relevance(cue, space.topicRow(packed & 31, words[address]));
  }

  /** The entry most like `memory`, or -1 where no cosine reaches `floor`. Opposite opinions are never alike. */
  mostSimilar(memory: Memory, floor: number): number {
    const { words, space, rows } = this.store;
    const kind = OBSERVATION_KINDS.indexOf(memory.kind);
    const row = space.topicRow(kind, memory.product);
    const { length } = this;
    for (let index = 0; index < length; index++) {
      const address = this.#address(index);
      rows[index] = space.topicRow(words[address + 3] & 31, words[address]);
    }
    rows[length] = row;
    if (length > 0) space.expect(rows, length + 1);
    let best = -1;
    for (let index = 0; index < length; index++) {
      const address = this.#address(index);
      const packed = words[address + 3];
      if (((packed >> 5 & 7) - 2) * memory.stance < 0) continue;
      const cosine = memory.note || packed & HAS_NOTE
        ? space.cosine(kind, packed & 31, this.relevance(index, memory.note?.vector ?? space.vector(row)))
        : space.cosineAbove(floor, kind, row, packed & 31, rows[index]);
      if (cosine < floor) continue;
      floor = cosine;
      best = index;
    }
    return best;
  }
}
