import type { Random } from "../world/random.ts";
import type { Memory } from "./records.ts";
import type { MemoryList } from "./store.ts";

/** Only an entry below both of these can be forgotten by chance. */
const OLD_RECENCY = 0.5;
const LOW_IMPORTANCE = 0.7;

/** The chance that an old, unimportant entry is kept. Both arguments run from 0 to 1. */
export function strength(recency: number, importance: number): number {
  return Math.max(recency * Math.sqrt(recency), 0.01) * (importance + recency) / 2;
}

/** Stores a memory. Old, unimportant entries are first forgotten by chance; if it is still full, the weakest goes. */
export function holdLongTerm(list: MemoryList, memory: Memory, random: Random): void {
  const strengthOf = (index: number): number => strength(list.recency(index, memory.round), list.importance(index));
  for (let index = list.length - 1; index >= 0; index--) {
    const fading = list.recency(index, memory.round) < OLD_RECENCY && list.importance(index) < LOW_IMPORTANCE;
    if (fading && random.next() > strengthOf(index)) list.remove(index);
  }
  let place = list.length;
  if (place === list.capacity) {
    place = 0;
    for (let index = 1; index < list.length; index++) if (strengthOf(index) < strengthOf(place)) place = index;
  }
  list.set(place, memory);
}

/** The entries that score highest on similarity to the cue, recency and importance together. */
export function recallLongTerm(list: MemoryList, cue: Float32Array, round: number): Memory[] {
  const { recall } = list.store.settings;
  const indices: number[] = [];
  for (let index = 0; index < list.length; index++) indices.push(index);
  if (indices.length > recall) {
    const scores = indices.map((index) =>
      list.relevance(index, cue) + list.recency(index, round) + list.importance(index)
    );
    indices.sort((a, b) => scores[b] - scores[a]).length = recall;
  }
  return indices.map((index) => list.get(index));
}
