import type { World } from "../../actors/world.ts";
import { type Cohort, cohortNamed } from "../../world/settings/cohorts.ts";
import { hasPanel, panelSize } from "../../world/settings/panel.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { Spending } from "../models/budget.ts";

/** Under what the built-in prompts take without pictures or thinking, so that a run which fits is not held up. */
const LEAST_TOKENS_PER_TURN = 1000;

/** How many agents a built-in mind plays by asking the model. A mind of the user's own may ask anything, or nothing. */
function modelAgents({ agents, mind: { kind, module, cohorts } }: Scenario, { personas = [] }: World): number {
  if (kind !== "llm") return 0;
  const rows = personas.map(({ cohort }) => cohortNamed(cohorts, cohort)?.kind);
  const named: Record<Cohort["kind"], number> = { llm: 0, local: 0 };
  rows.forEach((own, row) => own && (named[own] += Math.ceil((agents - row) / rows.length)));
  const shareOf = (wanted: string): number =>
    cohorts.reduce((sum, cohort) => sum + (cohort.kind === wanted ? cohort.share ?? 0 : 0), 0);
  return named.llm + Math.floor((agents - named.llm - named.local) * (module ? shareOf("llm") : 1 - shareOf("local")));
}

/** The model's turns in the rounds after `round`. */
export function modelTurnsAfter(scenario: Scenario, world: World, round: number): number {
  const agents = modelAgents(scenario, world);
  let turns = 0;
  while (++round <= scenario.rounds) turns += hasPanel(scenario) ? panelSize(scenario, round) : agents;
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
