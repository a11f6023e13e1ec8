// What all the runs of an experiment will cost.
import { hasPanel, panelSize } from "../../world/settings/panel.ts";
import type { Scenario, Settings } from "../../world/settings/scenario.ts";
import { completeScenario, prepareWorld } from "../../workers/prepare/prepare_world.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { type Estimate, estimate, type Range } from "../api/estimate.ts";
import type { SeriesEstimate } from "./schemas.ts";

/** A pilot is paid for, so arms whose turns cost alike share one. */
function pilotKey(settings: Settings): string {
  const { mind, memory, social, products, orders, prices, from, drafts, personas, network, interventions } = settings;
  const hasAudience = interventions.some(({ campaign, wordOfMouth }) => campaign || wordOfMouth);
  return JSON.stringify([
    mind,
    memory,
    social,
    products,
    orders,
    prices,
    from,
    drafts,
    personas,
    network.file,
    hasAudience,
  ]);
}

/** Those that the scenario's own mind plays: of a hybrid society, the panel's. */
function turnsOf(scenario: Scenario): number {
  let turns = 0;
  for (let round = 1; round <= scenario.rounds; round++) {
    turns += hasPanel(scenario) ? panelSize(scenario, round) : scenario.agents;
  }
  return turns;
}

/** Each arm counts by its own turns, at the pace of a pilot of its own mind. */
export async function estimateSeries(arms: Settings[], seeds: number, options: RunOptions): Promise<SeriesEstimate> {
  const parts: (Estimate & { times: number })[] = [];
  for (const alike of Map.groupBy(arms, pilotKey).values()) {
    const world = await prepareWorld(alike[0], options);
    const turns = alike.map((settings) => turnsOf(completeScenario(settings, world)));
    const most = Math.max(...turns);
    const largest = await estimate(alike[turns.indexOf(most)], { ...options, world });
    parts.push({ ...largest, times: seeds * turns.reduce((a, b) => a + b) / most });
  }
  const sum = (of: (part: typeof parts[number]) => number): number => parts.reduce((sum, part) => sum + of(part), 0);
  const total = (key: "calls" | "tokens" | "usd" | "seconds"): Range => ({
    low: sum((part) => part.times * part[key]!.low),
    high: sum((part) => part.times * part[key]!.high),
  });
  const isPriced = parts.every(({ usd }) => usd);
  return {
    calls: total("calls"),
    tokens: total("tokens"),
    usd: isPriced ? total("usd") : null,
    seconds: total("seconds"),
    budget: parts[0].budget,
    pilot: {
      agents: sum(({ pilot }) => pilot.agents),
      rounds: Math.max(...parts.map(({ pilot }) => pilot.rounds)),
      calls: sum(({ pilot }) => pilot.calls),
      tokens: sum(({ pilot }) => pilot.tokens),
      usd: isPriced ? sum(({ pilot }) => pilot.usd!) : null,
    },
  };
}
