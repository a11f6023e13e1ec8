import type { Memory } from "./records.ts";
import type { MemoryList } from "./store.ts";

/**
 * Takes a new memory in. One that is like an entry reinforces it; otherwise it is added, and when the list is full the
 * least important entry goes. Returns an entry that has been reinforced enough to leave for long-term memory.
 */
export function holdShortTerm(list: MemoryList, memory: Memory): Memory | undefined {
  const { similarity, reinforcements: needed } = list.store.settings;
  const similar = list.mostSimilar(memory, similarity);
  if (similar === -1) {
    list.set(list.length < list.capacity ? list.length : leastImportant(list, memory.round), memory);
    return;
  }
  const entry = list.get(similar);
  // A remark without an opinion, however important, does not wipe one out.
  const isStronger = (memory.stance === 0) === (entry.stance === 0)
    ? memory.importance >= entry.importance
    : memory.stance !== 0;
  const { kind, product, source, stance, importance, note } = isStronger ? memory : entry;
  const isEcho = memory.product === entry.product && memory.source !== entry.source && memory.stance * entry.stance > 0;
  const echoes = product === entry.product ? (entry.echoes ?? 0) + Number(isEcho) : 0;
  const reinforcements = entry.reinforcements + 1;
  const reinforced = { kind, product, source, stance, importance, note, round: memory.round, reinforcements, echoes };
  if (reinforced.reinforcements < needed) return void list.set(similar, reinforced);
  list.remove(similar);
  return reinforced;
}

/** Importance fades with age, or ten old purchases would keep everything else out for good. */
function leastImportant(list: MemoryList, round: number): number {
  let least = 0;
  let lowest = Infinity;
  for (let index = 0; index < list.length; index++) {
    const importance = list.importance(index) * list.recency(index, round);
    if (importance >= lowest) continue;
    least = index;
    lowest = importance;
  }
  return least;
}
