import { Purpose, Random } from "./random.ts";
import type { Scenario } from "./settings/scenario.ts";

/** Compressed rows: agent `a` is linked to `targets[offsets[a]]` up to `targets[offsets[a + 1]]`. */
export interface Links {
  offsets: Int32Array;
  targets: Int32Array;
}

export interface Network {
  friends: Links;
  /** From each superstar to its fans. */
  fans: Links;
  /** Best followed first. */
  superstars: Int32Array;
}

/** What the user brought. Edges are flat pairs: two friends, or a fan and its superstar. */
export interface GivenNetwork {
  agents?: number;
  friends?: Int32Array;
  fans?: Int32Array;
  superstars?: Int32Array;
}

type NetworkSettings = Pick<Scenario, "agents" | "seed" | "network">;

export function linksOf({ offsets, targets }: Links, agent: number): Int32Array {
  return targets.subarray(offsets[agent], offsets[agent + 1]);
}

export function linkCount({ offsets }: Links, agent: number): number {
  return offsets[agent + 1] - offsets[agent];
}

/** A small world of friends, and superstars with one-way fans. What is not given is drawn from the seed. */
export function buildNetwork(scenario: NetworkSettings, given: GivenNetwork = {}): Network {
  const { agents, seed, network } = scenario;
  const friendPairs = given.friends ?? wattsStrogatz(agents, network.k, network.p, new Random(seed, Purpose.network));
  const random = new Random(seed, Purpose.fans);
  const fanPairs = given.fans ?? follow(agents, given.superstars ?? drawSuperstars(scenario, random), random);
  const fans = compress(agents, fanPairs, false);
  const superstars: number[] = [];
  for (let agent = 0; agent < agents; agent++) if (linkCount(fans, agent) > 0) superstars.push(agent);
  superstars.sort((a, b) => linkCount(fans, b) - linkCount(fans, a));
  return { friends: compress(agents, friendPairs, true), fans, superstars: Int32Array.from(superstars) };
}

/** A ring in which each agent knows its k nearest; each edge then moves its far end with chance p. */
function wattsStrogatz(agents: number, k: number, p: number, random: Random): Int32Array {
  if (agents <= k + 1) return everyPair(agents);
  const half = k / 2;
  const pairs = new Int32Array(agents * k);
  for (let edge = 0; edge < agents * half; edge++) {
    const agent = Math.floor(edge / half);
    pairs[2 * edge] = agent;
    pairs[2 * edge + 1] = (agent + 1 + edge % half) % agents;
  }
  const reaches = (from: number, to: number): boolean => {
    for (let edge = from * half; edge < (from + 1) * half; edge++) if (pairs[2 * edge + 1] === to) return true;
    return false;
  };
  for (let edge = 0; edge < agents * half; edge++) {
    if (random.next() >= p) continue;
    const agent = pairs[2 * edge];
    // In a tiny society an agent may know everybody already, so the search is bounded.
    for (let attempt = 0; attempt < 32; attempt++) {
      const other = random.below(agents);
      if (other === agent || reaches(agent, other) || reaches(other, agent)) continue;
      pairs[2 * edge + 1] = other;
      break;
    }
  }
  return pairs;
}

function everyPair(agents: number): Int32Array {
  const pairs: number[] = [];
  for (let a = 0; a < agents; a++) for (let b = a + 1; b < agents; b++) pairs.push(a, b);
  return Int32Array.from(pairs);
}

function drawSuperstars({ agents, network }: NetworkSettings, random: Random): Int32Array {
  const count = network.superstars && Math.max(2, Math.round(agents * network.superstars));
  return random.permutation(agents).slice(0, count);
}

/** Each agent follows one superstar, the r-th with weight 1/r, so audiences are heavy-tailed. */
function follow(agents: number, superstars: Int32Array, random: Random): Int32Array {
  let total = 0;
  const totals = Float64Array.from(superstars, (_, rank) => total += 1 / (rank + 1));
  const pairs = new Int32Array(superstars.length && 2 * agents);
  let length = 0;
  for (let fan = 0; fan < pairs.length / 2; fan++) {
    const superstar = superstars[random.weighted(totals)];
    if (superstar === fan) continue;
    pairs[length++] = fan;
    pairs[length++] = superstar;
  }
  return pairs.subarray(0, length);
}

/** Links the second of each pair to the first and, if `mutual`, the first to the second. */
function compress(agents: number, pairs: Int32Array, mutual: boolean): Links {
  const [first, stride] = mutual ? [0, 1] : [1, 2];
  const offsets = new Int32Array(agents + 1);
  for (let end = first; end < pairs.length; end += stride) offsets[pairs[end] + 1]++;
  for (let agent = 0; agent < agents; agent++) offsets[agent + 1] += offsets[agent];
  const next = offsets.slice();
  const targets = new Int32Array(offsets[agents]);
  for (let end = first; end < pairs.length; end += stride) targets[next[pairs[end]]++] = pairs[end ^ 1];
  return { offsets, targets };
}
