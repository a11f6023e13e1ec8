import { isHearsay } from "../../memory/agent_memory.ts";
import type { Memory } from "../../memory/records.ts";
import type { ShopView } from "../../world/shop/shop_view.ts";
import type { Agent } from "../agent.ts";

/** The stars that shoppers expect of a product, and how many reviews that expectation is worth. */
export const EXPECTED_STARS = 4.1;
const EXPECTATION_REVIEWS = 3;
/** A post to everybody counts this much of a word meant for one. */
const POST_SWAY = 0.7;

/** The stars by which a product's reviews move what shoppers expect of it. */
export function ratingSurprise({ starTotal, reviewCount }: ShopView, product: number): number {
  return (starTotal[product] - EXPECTED_STARS * reviewCount[product]) / (reviewCount[product] + EXPECTATION_REVIEWS);
}

/** How far a memory of what others said moves its product, for or against, in log-odds. */
export function sway(agent: Agent, memory: Memory): number {
  if (!isHearsay(memory)) return 0;
  const { friends, streams } = agent.stage.scenario.assumptions;
  const weight = memory.kind === "stream" ? streams : memory.kind === "post" ? POST_SWAY * friends : friends;
  return weight * memory.stance / 2 * (1 + memory.reinforcements / 3) * agent.memory.recency(memory);
}

/** What all that an agent recalls hearing adds to a product, in log-odds. */
export function hearsay(agent: Agent, product: number): number {
  let total = 0;
  for (const memory of agent.recall()) if (memory.product === product) total += sway(agent, memory);
  return total;
}
