// A pilot's first few agents could miss the cohort that costs most. So it draws some of each, and weighs what they use.
import { Personas } from "../../actors/persona.ts";
import type { World, WorldPersona } from "../../actors/world.ts";
import { openRun } from "../../analysis/tables/open_run.ts";
import type { Cohort } from "../../world/settings/cohorts.ts";
import { modelOf } from "../../world/settings/model.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { costUsd, NO_USAGE } from "../../workers/models/ledger.ts";

/** One agent of a pilot. */
export interface Delegate {
  persona: WorldPersona;
  cohort?: Cohort;
  /** Its cohort's share of the society, over its share of the pilot. */
  weight: number;
}

/** What the society's mix of cohorts uses, where the pilot's mix uses 1. */
export type Mix = Record<"calls" | "tokens" | "usd", number>;

export const SAME_MIX: Mix = { calls: 1, tokens: 1, usd: 1 };

const LEAST_OF_A_COHORT = 5;
/** Local agents cost nothing themselves, but they talk to those who do. */
const MOST_LOCAL_FOR_EACH = 4;

/**
 * At least `size` agents, or all: as many of each cohort that asks a model, and local ones in proportion. They keep their
 * order, since neighbours in it are friends.
 */
export function drawDelegates(scenario: Scenario, world: World, size: number): Delegate[] {
  const personas = new Personas(world, scenario);
  const everyone = Array.from({ length: scenario.agents }, (_, agent) => agent);
  const groups = [...Map.groupBy(everyone, (agent) => personas.cohortOf(agent))]
    .map(([cohort, members]) => ({ cohort, members, count: 0 })).sort((a, b) => b.members.length - a.members.length);
  const paying = groups.filter(({ cohort }) => cohort?.kind !== "local");
  const drawn = (): number => groups.reduce((sum, { count }) => sum + count, 0);
  for (const group of paying) {
    group.count = Math.min(group.members.length, Math.max(LEAST_OF_A_COHORT, Math.ceil(size / paying.length)));
  }
  const payingDrawn = drawn();
  const payingAgents = paying.reduce((sum, { members }) => sum + members.length, 0);
  const oneIn = Math.max(payingAgents, (scenario.agents - payingAgents) / MOST_LOCAL_FOR_EACH) / payingDrawn;
  for (const group of groups) group.count ||= Math.ceil(group.members.length / oneIn);
  for (const group of groups) group.count = Math.min(group.members.length, group.count + Math.max(0, size - drawn()));
  return groups.flatMap(({ cohort, members, count }) =>
    Array.from({ length: count }, (_, at) => {
      const agent = members[Math.floor((at + 0.5) / count * members.length)];
      const given = world.personas?.[agent % world.personas.length];
      const weight = members.length / scenario.agents / (count / drawn());
      return { agent, cohort, weight, persona: { ...given, cohort: cohort?.name } };
    })
  ).sort((a, b) => a.agent - b.agent);
}

/** From the calls of a finished pilot. */
export async function mixOf(folder: string, delegates: Delegate[], { model }: Scenario): Promise<Mix> {
  using tables = await openRun(folder);
  const rows = await tables.query<Record<"agent" | "calls" | "inputTokens" | "outputTokens" | "cachedTokens", number>>(
    `SELECT agent_id AS agent, sum(attempts)::DOUBLE AS calls, sum(input_tokens)::DOUBLE AS inputTokens,
      sum(output_tokens)::DOUBLE AS outputTokens, sum(cached_tokens)::DOUBLE AS cachedTokens
    FROM model_calls GROUP BY agent_id`,
  );
  const used = rows.map(({ agent, calls, ...usage }) => {
    const { cohort, weight } = delegates[agent];
    const usd = costUsd({ ...NO_USAGE, ...usage }, modelOf(model, cohort?.model).prices) ?? 0;
    return { weight, calls, tokens: usage.inputTokens + usage.outputTokens, usd };
  });
  const factor = (unit: keyof Mix): number =>
    used.reduce((sum, each) => sum + each.weight * each[unit], 0) / used.reduce((sum, each) => sum + each[unit], 0) ||
    1;
  return { calls: factor("calls"), tokens: factor("tokens"), usd: factor("usd") };
}
