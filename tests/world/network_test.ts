import assert from "node:assert/strict";
import * as fc from "fast-check";
import { UndirectedGraph } from "graphology";
import { buildNetwork, linkCount, linksOf } from "../../world/network.ts";
import { parseScenario } from "../../world/settings/scenario.ts";

function friendGraph(agents, network, seed = 1) {
  const { friends } = buildNetwork(parseScenario({ agents, network, seed }));
  // This graph refuses loops and repeated edges.
  const graph = new UndirectedGraph({ allowSelfLoops: false });
  for (let agent = 0; agent < agents; agent++) graph.addNode(agent);
  for (let agent = 0; agent < agents; agent++) {
    for (const friend of linksOf(friends, agent)) {
      assert.ok(linksOf(friends, friend).includes(agent));
      if (agent <= friend) graph.addEdge(agent, friend);
    }
  }
  return graph;
}

function clustering(graph) {
  const local = graph.mapNodes((node) => {
    const friends = graph.neighbors(node);
    const closed = friends.flatMap((a) => friends.filter((b) => graph.hasEdge(a, b))).length;
    return friends.length < 2 ? 0 : closed / (friends.length * (friends.length - 1));
  });
  return local.reduce((sum, value) => sum + value) / local.length;
}

Deno.test("the friend graph clusters as Watts–Strogatz theory says", () => {
  for (const [k, p] of [[10, 0.1], [10, 0], [6, 0.3], [10, 1]]) {
    const expected = 3 * (k - 2) / (4 * (k - 1)) * (1 - p) ** 3;
    const measured = clustering(friendGraph(3000, { k, p }));
    assert.ok(Math.abs(measured - expected) < 0.03, `k=${k} p=${p}: ${measured} against ${expected}`);
  }
});

Deno.test("rewiring keeps the number of friendships, and makes no loop or double edge", async () => {
  const cases = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 0, max: 8 }), fc.nat(10), fc.nat(1000)];
  await fc.assert(
    fc.property(...cases, (agents, half, tenths, seed) => {
      const graph = friendGraph(agents, { k: 2 * half, p: tenths / 10 }, seed);
      assert.equal(graph.size, Math.min(agents * half, agents * (agents - 1) / 2));
    }),
    { seed: 1 },
  );
});

Deno.test("one agent in a thousand, and at least two, is a superstar, and audiences are heavy-tailed", () => {
  assert.equal(buildNetwork(parseScenario({ agents: 50 })).superstars.length, 2);
  assert.equal(buildNetwork(parseScenario({ agents: 50, network: { superstars: 0 } })).superstars.length, 0);
  const { superstars, fans } = buildNetwork(parseScenario({ agents: 20_000 }));
  assert.equal(superstars.length, 20);
  assert.ok(fans.targets.length > 19_950 && new Set(fans.targets).size === fans.targets.length);
  assert.ok(linkCount(fans, superstars[0]) > 10 * linkCount(fans, superstars[19]));
});
