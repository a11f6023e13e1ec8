import type { Network } from "../../../world/network.ts";
import { panelSize } from "../../../world/settings/panel.ts";
import { Purpose, Random } from "../../../world/random.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";

const SUPERSTARS_SHARE = 0.1;

/**
 * The agents that the model drives, by seeded lot: a round's panel is the first `panelSize` of them. Superstars are
 * too few for a lot to find and are heard by everybody, so some seats are kept for them.
 */
export function drawPanel(scenario: Scenario, { superstars }: Network): number[] {
  const lot = new Random(scenario.seed, Purpose.panel).permutation(scenario.agents);
  const stars = new Set(superstars);
  const seated = lot.filter((agent) => stars.has(agent)).subarray(0, SUPERSTARS_SHARE * panelSize(scenario, 2));
  const most = panelSize(scenario, 1);
  return [...new Set([...seated, ...lot.subarray(0, most)])].slice(0, most);
}
