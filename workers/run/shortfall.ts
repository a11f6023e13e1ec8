import { hasPanel, panelSize } from "../../world/settings/panel.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { Spending } from "../models/budget.ts";

/** Under what the built-in prompts take without pictures or thinking, so that a run which fits is not held up. */
const LEAST_TOKENS_PER_TURN = 1000;

/** How many agents a built-in mind plays by asking the model. A mind of the user's own may ask anything, or nothing. */
export function modelTurnsIn(scenario: Scenario, round: number): number {
  if (hasPanel(scenario)) return panelSize(scenario, round);
  const { kind, module, cohorts } = scenario.mind;
  // A personas file can put any number of agents in a cohort.
  if (kind !== "llm" || (scenario.personas && cohorts.some((cohort) => cohort.kind === "local"))) return 0;
  const shareOf = (wanted: string): number =>
    cohorts.reduce((sum, cohort) => sum + (cohort.kind === wanted ? cohort.share ?? 0 : 0), 0);
  return Math.floor(scenario.agents * (module ? shareOf("llm") : 1 - shareOf("local")));
}

/** The model's turns in the rounds after `round`. */
export function modelTurnsAfter(scenario: Scenario, round: number): number {
  let turns = 0;
  while (++round <= scenario.rounds) turns += modelTurnsIn(scenario, round);
  return turns;
}

/** Says so where these turns cannot fit what is left of the caps. It needs no pilot, and so costs nothing. */
export function shortfallOf(
  turns: number,
  { budget, model: { prices } }: Pick<Scenario, "budget" | "model">,
  spent: Pick<Spending, "tokens" | "usd"> = { tokens: 0, usd: 0 },
): string | undefined {
  if (turns === 0) return;
  const count = (value: number): string => value.toLocaleString("en-US");
  const more = turns * LEAST_TOKENS_PER_TURN;
  const start = `The model has ${count(turns)} turns to play, so expect`;
  if (spent.tokens + more > budget.tokens) {
    return `${start} ${count(spent.tokens + more)} tokens or more, and the cap is ${count(budget.tokens)}`;
  }
  const usd = spent.usd + (prices ? more * Math.min(prices.input, prices.cached ?? Infinity) / 1e6 : 0);
  if (usd > (budget.usd ?? Infinity)) return `${start} $${usd.toFixed(2)} or more, and the cap is $${budget.usd}`;
}
