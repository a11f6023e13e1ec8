import { isHearsay, isPurchase } from "../../memory/agent_memory.ts";
import type { Memory } from "../../memory/records.ts";
import { Purpose, Random } from "../../world/random.ts";
import type { Agent } from "../agent.ts";
import { qualityOf } from "./reputation.ts";

// What one agent believes of a product, beyond what everybody does: all of it comes from what the agent recalls.

/** A post to everybody counts this much of a word meant for one. */
const POST_SWAY = 0.7;
/** Others' words count this much of a product that the agent has bought itself. */
const SWAY_OVER_OWNERS = 0.3;
/** The log-odds that one star of an agent's own experience adds, beside what the product is said to be. */
const EXPERIENCE = 0.4;

/** The stars, from 1 to 5, that a product earns with an agent. They average its quality, and a critic gives fewer. */
export function experienceOf({ id, state, stage: { world, scenario } }: Agent, product: number): number {
  const share = (qualityOf(world.demand.reputation, product, scenario.seed) - 1) / 4;
  const chance = share + (0.5 - state.leaning("criticise")) * share * (1 - share);
  const random = new Random(scenario.seed, Purpose.quality, id, 1).branch(product);
  let stars = 1;
  for (let star = 0; star < 4; star++) stars += Number(random.next() < chance);
  return stars;
}

/**
 * How fully so many voices persuade, where 1 is enough. Up to `needed`, each counts for more than the last (Centola
 * 2010). Further ones soon add nothing (Leskovec, Adamic and Huberman 2007).
 */
export function persuasion(voices: number, needed: number): number {
  return voices < needed ? (voices / needed) ** needed : Math.sqrt(voices / needed);
}

/** What the memories of a product that an agent recalls add to it, in log-odds. Praise and warnings count apart. */
export function beliefIn(agent: Agent, product: number): number {
  const recalled = agent.recall();
  for (let at = 0; at < recalled.length; at++) {
    if (recalled[at].product === product) return beliefFrom(agent, recalled, product);
  }
  return 0;
}

function beliefFrom(agent: Agent, recalled: readonly Memory[], product: number): number {
  let own: Memory | undefined;
  let isPraised = false, isWarnedOf = false;
  for (let at = 0; at < recalled.length; at++) {
    const memory = recalled[at];
    if (memory.product !== product) continue;
    if (isPurchase(memory)) own ??= memory;
    isPraised ||= memory.stance > 0 && isHearsay(memory);
    isWarnedOf ||= memory.stance < 0 && isHearsay(memory);
  }
  const heard = (isPraised ? hearsay(agent, recalled, product, 1) : 0) +
    (isWarnedOf ? hearsay(agent, recalled, product, -1) : 0);
  const surprise = own ? (own.stance + 3 - agent.shop.view.believedStars[product]) * agent.memory.recency(own) : 0;
  return EXPERIENCE * surprise + (heard !== 0 && agent.state.owns(product) ? SWAY_OVER_OWNERS : 1) * heard;
}

/** @param side 1 for praise, and -1 for warnings. */
function hearsay(agent: Agent, recalled: readonly Memory[], product: number, side: number): number {
  const { friends, streams, voices: needed } = agent.stage.scenario.assumptions;
  let voices = 0, strongest = 0, pitch = 0;
  const sources: number[] = [];
  for (let at = 0; at < recalled.length; at++) {
    const memory = recalled[at];
    if (memory.product !== product || side * memory.stance <= 0 || !isHearsay(memory)) continue;
    const strength = side * memory.stance / 2 * agent.memory.recency(memory);
    if (memory.kind === "stream") pitch = Math.max(pitch, strength);
    else {
      strongest = Math.max(strongest, (memory.kind === "post" ? POST_SWAY : 1) * strength);
      // A reflection keeps a copy of a memory, which is no further voice.
      if (!sources.includes(memory.source)) voices += 1 + (memory.echoes ?? 0);
      sources.push(memory.source);
    }
  }
  return side * ((voices && friends * strongest * persuasion(voices, needed)) + streams * pitch);
}
