import { z } from "zod";

const USUAL = { size: 250, shareOfAgents: 0.05, firstRoundFactor: 3 };
/** Every answer of a round is held, and crosses threads, with all its options' features. */
const MAX_PANEL = 10_000;

/** The scenario's `mind.panel`: the agents that the model drives in a hybrid run. */
export const panelSettings = z.strictObject({
  size: z.int().min(1).max(MAX_PANEL).optional().describe(
    `Agents that the model drives in every round: ${USUAL.size}, or one in 20 if that is fewer.`,
  ),
  firstRound: z.int().min(1).max(MAX_PANEL).optional().describe(
    `Agents that it drives in round 1, so that the fit starts well: ${USUAL.firstRoundFactor} times \`size\`.`,
  ),
});

interface PanelScenario {
  agents: number;
  mind: { panel: z.output<typeof panelSettings> };
}

/** How many agents the model drives in this round of a hybrid run. */
export function panelSize({ agents, mind: { panel } }: PanelScenario, round: number): number {
  const size = panel.size ?? Math.min(USUAL.size, Math.ceil(agents * USUAL.shareOfAgents));
  const firstRound = panel.firstRound ?? Math.min(MAX_PANEL, USUAL.firstRoundFactor * size);
  return Math.min(agents, round === 1 ? Math.max(size, firstRound) : size);
}

/** A mind of the user's own takes the place of both the panel and the crowd. */
export function hasPanel({ mind }: { mind: { kind: string; module?: string } }): boolean {
  return mind.kind === "hybrid" && !mind.module;
}
