import assert from "node:assert/strict";
import * as fc from "fast-check";
import { AgentMemory } from "../../memory/agent_memory.ts";
import { describeMemory, MemorySpace } from "../../memory/bank.ts";
import { OBSERVATION_KINDS } from "../../memory/records.ts";
import { MemoryStore } from "../../memory/store.ts";
import { prepareWorld } from "../../workers/prepare/prepare_world.ts";
import { SIMILAR_COUNT } from "../../world/text/meaning.ts";
import { Purpose, Random } from "../../world/random.ts";
import { parseScenario } from "../../world/settings/scenario.ts";

const world = await prepareWorld(parseScenario({}));
const space = new MemorySpace(world.meaning, world.bank);
const storeFor = (memory = {}, agents = 1) => new MemoryStore(agents, parseScenario({ memory }).memory, space);
const chatAbout = (product) => ({ kind: "chat", product, source: 7, stance: 1 });
const random = () => new Random(1, Purpose.forget);
/** The first product of each category: no two are alike. */
const UNRELATED = [...Map.groupBy(world.products.keys(), (index) => world.products[index].category).values()]
  .map(([first]) => first);

Deno.test("sensor memory drops trivia", () => {
  const memory = new AgentMemory(storeFor(), 0, 1);
  memory.sense(chatAbout(0), { importance: 2 });
  assert.equal(memory.shortTerm.length, 0);
  memory.sense(chatAbout(0), { importance: 3 });
  assert.equal(describeMemory(memory.recent()[0], "{source}", "Ada"), "Ada told me about {source} in a chat: good.");
});

Deno.test("a full short-term memory loses its least important entry", () => {
  const memory = new AgentMemory(storeFor({ shortTerm: 3 }), 0, 1);
  [6, 3, 8, 5].forEach((importance, index) => memory.sense(chatAbout(UNRELATED[index]), { importance }));
  assert.deepEqual(memory.recent().map(({ importance }) => importance).sort(), [5, 6, 8]);
});

Deno.test("a similar memory reinforces an entry, and the third reinforcement promotes it", () => {
  const product = UNRELATED.find((product) =>
    space.relevance(space.vector(product), world.meaning.similar[product * SIMILAR_COUNT]) > 0.6
  );
  const twin = world.meaning.similar[product * SIMILAR_COUNT];
  const memory = new AgentMemory(storeFor(), 0, 1);
  const results = [product, twin, product, product].map((about) => memory.sense(chatAbout(about), { importance: 6 }));
  assert.deepEqual(results.map((promoted) => promoted?.reinforcements), [undefined, undefined, undefined, 3]);
  assert.equal(memory.shortTerm.length, 0);
});

Deno.test("recall returns the long-term entries nearest the cue", () => {
  const memory = new AgentMemory(storeFor({ recall: 2 }), 0, 1);
  for (const product of UNRELATED) {
    memory.keep({ ...chatAbout(product), reinforcements: 3 }, { importance: 6 }, random());
  }
  for (const cue of UNRELATED) {
    assert.equal(memory.recall(cue).length, 2);
    assert.equal(memory.recall(cue)[0].product, cue);
  }
});

Deno.test("old, unimportant entries are forgotten, and important ones are not", () => {
  const store = storeFor();
  const keep = (round, product, importance) =>
    new AgentMemory(store, 0, round).keep({ ...chatAbout(product), reinforcements: 0 }, { importance }, random());
  UNRELATED.slice(1).forEach((product, index) => keep(1, product, index === 2 ? 9 : 3));
  keep(100, UNRELATED[0], 3);
  const kept = new AgentMemory(store, 0, 100).recall(0).map(({ product }) => product);
  assert.deepEqual(new Set(kept), new Set([UNRELATED[3], UNRELATED[0]]));
});

Deno.test("reflection is due once enough importance has built up", () => {
  const memory = new AgentMemory(storeFor({ reflectAfter: 12 }), 0, 1);
  const due = UNRELATED.slice(0, 4).map((product) => {
    memory.sense(chatAbout(product), { importance: 6 });
    return memory.takeUpReflection();
  });
  assert.deepEqual(due, [false, true, false, true]);
});

Deno.test("the short cut on a vector's first components never hides a similar memory", async () => {
  const kind = fc.nat(OBSERVATION_KINDS.length - 1);
  await fc.assert(
    fc.property(kind, kind, fc.nat(239), fc.nat(SIMILAR_COUNT - 1), (kindA, kindB, a, rank) => {
      const b = world.meaning.similar[a * SIMILAR_COUNT + rank];
      const exact = space.cosine(kindA, kindB, space.relevance(space.vector(a), b));
      const inBytes = space.cosineAbove(-1, kindA, a, kindB, b);
      assert.ok(Math.abs(inBytes - exact) < 0.02);
      assert.equal(space.cosineAbove(inBytes, kindA, a, kindB, b), inBytes);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("whatever is observed, memory stays within its caps, holds no stray note and survives a checkpoint", async () => {
  const observation = fc.record({
    slot: fc.nat(1),
    kind: fc.constantFrom(...OBSERVATION_KINDS),
    product: fc.integer({ min: -1, max: 60 }),
    source: fc.integer({ min: -1, max: 1e6 }),
    stance: fc.integer({ min: -2, max: 2 }),
    importance: fc.integer({ min: 1, max: 10 }),
    noted: fc.boolean(),
  });
  const settings = { shortTerm: 4, longTerm: 3, reinforcements: 1 };
  const contents = (store) =>
    [0, 1].map((slot) => new AgentMemory(store, slot, 0)).flatMap(({ shortTerm, longTerm }) => [shortTerm, longTerm])
      .map((list) => Array.from({ length: list.length }, (_, index) => list.get(index)));
  await fc.assert(
    fc.property(fc.array(observation, { minLength: 100, maxLength: 200 }), (observations) => {
      const store = storeFor(settings, 2);
      observations.forEach(({ slot, importance, noted, ...subject }, round) => {
        const note = noted ? { text: `note ${round}`, vector: space.vector(subject.product + 1) } : undefined;
        const memory = new AgentMemory(store, slot, round);
        const promoted = memory.sense(subject, { importance, note });
        if (promoted) memory.keep(promoted, promoted, random());
      });
      const lists = contents(store);
      lists.forEach((list, index) => assert.ok(list.length <= (index % 2 ? 3 : 4)));
      assert.equal(store.notes.size, lists.flat().filter(({ note }) => note).length);
      const restored = storeFor(settings, 2);
      for (const slot of [0, 1]) restored.restore(slot, store.save(slot, slot + 1));
      assert.deepEqual(contents(restored), lists);
    }),
    { seed: 1, numRuns: 30 },
  );
});
