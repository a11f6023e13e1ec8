import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { World } from "../../actors/world.ts";
import { StopError } from "../../world/errors.ts";
import { type Draft, resolvePaths } from "../../world/import/load_scenario.ts";
import { buildNetwork, linkCount, type Network } from "../../world/network.ts";
import { hasPanel, panelSize } from "../../world/settings/panel.ts";
import { parseScenario, type Scenario, type ScenarioInput } from "../../world/settings/scenario.ts";
import { Market } from "../../actors/demand/market/market.ts";
import type { Booking } from "../../world/shop/shop_view.ts";
import { completeScenario, prepareWorld } from "../../workers/prepare/prepare_world.ts";
import { type NewRunOptions, runScenario } from "../../workers/run/run.ts";
import type { Session } from "../../workers/run/session.ts";
import type { RunSummary } from "../../workers/run/summary.ts";
import { drawDelegates, type Mix, mixOf, SAME_MIX } from "./pilot_cohorts.ts";

export interface Range {
  low: number;
  high: number;
}

export interface Estimate {
  agents: number;
  rounds: number;
  mind: string;
  calls: Range;
  tokens: Range;
  /** Null where the model has no prices. */
  usd: Range | null;
  seconds: Range;
  budget: Scenario["budget"];
  /** Whether the run stays under its caps: at the top of the range, only lower in it, or not at all. */
  fits: "yes" | "perhaps" | "no";
  /** What finding this out has cost. */
  pilot: { agents: number; rounds: number; calls: number; tokens: number; usd: number | null };
}

/** What had been used when a round began. */
interface Reading {
  tokens: number;
  seconds: number;
}

const MODEL_PILOT = { agents: 20, rounds: 4 };
const LOCAL_PILOT = { agents: 20_000, rounds: 4 };
/** A range runs this factor to either side, so its top is at most twice its bottom. */
const SPREAD = 1.4;
/** Memories are still filling, and reflection has hardly begun, when the pilot ends. */
const LATER_GROWTH = 1.1;
/** A viewer decides, and may go on to review what it bought or to reflect. */
const CALLS_PER_VIEWER = 1.5;

/** Foresees a run's tokens, cost and time from a small pilot, which is held to the scenario's caps and leaves no run. */
export async function estimate(input: ScenarioInput | Draft = {}, options: NewRunOptions = {}): Promise<Estimate> {
  const settings = parseScenario(resolvePaths(input, "."));
  const world = options.world ?? await prepareWorld(settings, options);
  const scenario = completeScenario(settings, world);
  const { agents, rounds, budget, mind: { kind: mind } } = scenario;
  const network = buildNetwork(scenario, world.network);
  const playedIn = (round: number): number => hasPanel(scenario) ? panelSize(scenario, round) : agents;
  const bookedCalls = callsForBookings(scenario, world, network) * playedIn(rounds) / agents;
  const { pilot, readings, mix } = await playPilot(scenario, world, network, options);
  const { calls: pilotCalls, tokens: pilotTokens, usd: pilotUsd } = pilot.model;

  const perTurn = tokensPerTurn(readings, pilot.agents);
  let tokens = pilotCalls && bookedCalls * pilotTokens / pilotCalls;
  for (let round = 1; round <= rounds; round++) tokens += playedIn(round) * perTurn(round);
  // How many pilots' worth the run is.
  const size = pilotTokens ? tokens / pilotTokens : agents * rounds / pilot.turns;
  const usd = pilotUsd === null ? null : rangeAround(pilotUsd * size * mix.usd, 1e6);
  const seconds = secondsFor(size * mix.calls, pilot, readings);
  // A small pilot keeps about half of its agents waiting for the server. A run may keep more, if the server can.
  const atOnce = Math.min(playedIn(rounds) / 2, scenario.model.concurrency);
  if (pilotCalls) seconds.low /= Math.max(1, atOnce / (pilot.agents / 2));
  if (hasPanel(scenario)) {
    const crowd = await estimate({ ...scenario, mind: { ...scenario.mind, kind: "local" } }, { ...options, world });
    seconds.low += crowd.seconds.low;
    seconds.high += crowd.seconds.high;
  }
  const range = rangeAround(tokens * mix.tokens, 1);
  const isUnderCaps = (end: keyof Range): boolean =>
    range[end] <= budget.tokens && (usd?.[end] ?? 0) <= (budget.usd ?? Infinity);
  return {
    agents,
    rounds,
    mind,
    calls: rangeAround(pilotCalls * size * mix.calls, 1),
    tokens: range,
    usd,
    seconds,
    budget,
    fits: isUnderCaps("high") ? "yes" : isUnderCaps("low") ? "perhaps" : "no",
    pilot: { agents: pilot.agents, rounds: pilot.rounds, calls: pilotCalls, tokens: pilotTokens, usd: pilotUsd },
  };
}

/** The first round is unlike the rest: it infers tastes, and there is nothing to remember yet. */
function tokensPerTurn(readings: Reading[], agents: number): (round: number) => number {
  const rounds = readings.length - 1;
  const between = (from: number, to: number): number =>
    (readings[to].tokens - readings[from].tokens) / (to - from) / agents;
  return (round) => round <= rounds ? between(round - 1, round) : between(1, rounds) * LATER_GROWTH;
}

/** The time of `size` pilots, of which only one first round has to warm the machine up. */
function secondsFor(size: number, { rounds, seconds }: RunSummary, readings: Reading[]): Range {
  const first = readings[1].seconds;
  const later = rounds > 1 ? (readings[rounds].seconds - first) / (rounds - 1) : first;
  return rangeAround(seconds.setup + first + later * Math.max(0, size * rounds - 1) + seconds.analysis, 100);
}

function rangeAround(middle: number, stepsPerUnit: number): Range {
  const round = (value: number): number => Math.round(value * stepsPerUnit) / stepsPerUnit;
  return { low: round(middle / SPREAD), high: round(middle * SPREAD) };
}

/** The same scenario with few agents, as many friends each, and no interventions. Of a hybrid society, the panel. */
async function playPilot(
  scenario: Scenario,
  world: World,
  { friends }: Network,
  options: NewRunOptions,
): Promise<{ pilot: RunSummary; readings: Reading[]; mix: Mix }> {
  const size = scenario.mind.kind === "local" ? LOCAL_PILOT : MODEL_PILOT;
  const k = Math.min(100, 2 * Math.round(friends.targets.length / scenario.agents / 2));
  const agents = Math.min(scenario.agents, Math.max(size.agents, k + 1));
  const { mind } = scenario;
  const delegates = mind.kind === "llm" && mind.cohorts.length > 0 ? drawDelegates(scenario, world, agents) : undefined;
  // Each delegate names its cohort, so none is dealt out by the shares.
  const cohorts = mind.cohorts.map((cohort) => ({ ...cohort, share: 0 }));
  const small = {
    ...scenario,
    agents: delegates?.length ?? agents,
    rounds: Math.min(scenario.rounds, size.rounds),
    network: { ...scenario.network, k },
    mind: { ...mind, cohorts, kind: hasPanel(scenario) ? "llm" : mind.kind },
    interventions: [],
  };
  const readings: Reading[] = [];
  let startedMs = 0;
  const beforeRound = ({ manifest }: Session): void => {
    startedMs ||= performance.now();
    readings.push({ tokens: manifest.model.tokens, seconds: (performance.now() - startedMs) / 1000 });
  };
  const out = mkdtempSync(join(tmpdir(), "lmagent-pilot-"));
  try {
    const onProgress = (_task: string, done: number, total: number) => options.onProgress?.("Pilot", done, total);
    const pilot = await runScenario(small, {
      ...options,
      out,
      world: { ...world, network: undefined, personas: delegates?.map(({ persona }) => persona) ?? world.personas },
      beforeRound,
      onProgress,
    });
    if (pilot.status !== "done") {
      throw new StopError(`The pilot stopped: ${pilot.reason!.replace(/\bresume\b/, "try again")}`);
    }
    readings.push({ tokens: pilot.model.tokens, seconds: pilot.seconds.rounds });
    return { pilot, readings, mix: delegates ? await mixOf(out, delegates, scenario) : SAME_MIX };
  } finally {
    rmSync(out, { recursive: true });
  }
}

/** The calls that campaigns and seeded posts add. Their audiences are known, and a pilot is too small to have them. */
function callsForBookings(scenario: Scenario, world: World, { friends, fans, superstars }: Network): number {
  // Making the shop also checks the interventions, before anything is paid for.
  const { shop } = new Market(world, scenario, superstars);
  if (!scenario.interventions.some(({ campaign, wordOfMouth }) => campaign || wordOfMouth)) return 0;
  // Without extended fast memory, each listener compresses what it hears, and a viewer runs stage one.
  const perListener = scenario.memory.fast === "extended" ? 0 : 1;
  const callsFor = (agent: number, booking: Booking): number => {
    if (booking.kind === "post") return linkCount(friends, agent) * perListener;
    const audience = linkCount(fans, agent) * (1 - booking.reach) + scenario.agents * booking.reach;
    return audience * (CALLS_PER_VIEWER + perListener * (1 + booking.products.length / 2));
  };
  let calls = 0;
  for (let round = 1; round <= scenario.rounds; round++) {
    for (const [agent, bookings] of shop.open(round).bookings) {
      for (const booking of bookings) calls += callsFor(agent, booking);
    }
  }
  return calls;
}
