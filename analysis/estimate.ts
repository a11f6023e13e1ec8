import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { World } from "../actors/world.ts";
import { StopError } from "../world/errors.ts";
import { type Draft, resolvePaths } from "../world/import/load_scenario.ts";
import { buildNetwork, linkCount, type Network } from "../world/network.ts";
import { parseScenario, type Scenario, type ScenarioInput } from "../world/scenario.ts";
import { Shop } from "../world/shop.ts";
import { completeScenario, prepareWorld } from "../workers/run/prepare_world.ts";
import { type NewRunOptions, runScenario } from "../workers/run/run.ts";
import type { Session } from "../workers/run/session.ts";
import type { RunSummary } from "../workers/run/summary.ts";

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
  const world = options.world ?? await prepareWorld(settings, options.onProgress);
  const scenario = completeScenario(settings, world);
  const { agents, rounds, budget, mind: { kind: mind } } = scenario;
  const network = buildNetwork(scenario, world.network);
  const bookedCalls = callsForBookings(scenario, world, network);
  const { pilot, readings } = await playPilot(scenario, world, network, options);

  const scale = agents / pilot.agents;
  const laterRounds = rounds - pilot.rounds;
  const { calls: pilotCalls, tokens: pilotTokens, usd: pilotUsd } = pilot.model;
  // The first round is unlike the rest: it infers tastes and warms up the machine, and there is nothing to remember.
  const perLaterRound = (measure: keyof Reading): number =>
    laterRounds && (readings.at(-1)![measure] - readings[1][measure]) / (pilot.rounds - 1);
  const tokens = scale * (pilotTokens + laterRounds * perLaterRound("tokens") * LATER_GROWTH) +
    (pilotCalls && bookedCalls * pilotTokens / pilotCalls);
  // How many pilots' worth the run is.
  const size = pilotTokens && tokens / pilotTokens;
  const usd = pilotUsd === null ? null : rangeAround(pilotUsd * size, 1e6);
  const firstRound = readings[1].seconds;
  const steady = pilot.rounds > 1 ? (readings.at(-1)!.seconds - firstRound) / (pilot.rounds - 1) : firstRound;
  const playing = firstRound + steady * (Math.max(scale * rounds, size * pilot.rounds) - 1);
  const seconds = rangeAround(playing + (pilot.seconds.setup + pilot.seconds.analysis) * Math.sqrt(scale), 10);
  // A small pilot keeps about half of its agents waiting for the server. A run may keep more, if the server can.
  if (pilotCalls) seconds.low /= Math.max(1, Math.min(scale, scenario.model.concurrency / (pilot.agents / 2)));
  const range = rangeAround(tokens, 1);
  const isUnderCaps = (end: keyof Range): boolean =>
    range[end] <= budget.tokens && (usd?.[end] ?? 0) <= (budget.usd ?? Infinity);
  return {
    agents,
    rounds,
    mind,
    calls: rangeAround(pilotCalls * size, 1),
    tokens: range,
    usd,
    seconds,
    budget,
    fits: isUnderCaps("high") ? "yes" : isUnderCaps("low") ? "perhaps" : "no",
    pilot: { agents: pilot.agents, rounds: pilot.rounds, calls: pilotCalls, tokens: pilotTokens, usd: pilotUsd },
  };
}

function rangeAround(middle: number, stepsPerUnit: number): Range {
  const round = (value: number): number => Math.round(value * stepsPerUnit) / stepsPerUnit;
  return { low: round(middle / SPREAD), high: round(middle * SPREAD) };
}

/** The same scenario with few agents, as many friends each, and no interventions. */
async function playPilot(
  scenario: Scenario,
  world: World,
  { friends }: Network,
  options: NewRunOptions,
): Promise<{ pilot: RunSummary; readings: Reading[] }> {
  const size = scenario.mind.kind === "local" ? LOCAL_PILOT : MODEL_PILOT;
  const k = Math.min(100, 2 * Math.round(friends.targets.length / scenario.agents / 2));
  const small = {
    ...scenario,
    agents: Math.min(scenario.agents, Math.max(size.agents, k + 1)),
    rounds: Math.min(scenario.rounds, size.rounds),
    network: { ...scenario.network, k },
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
      world: { ...world, network: undefined },
      beforeRound,
      onProgress,
    });
    if (pilot.status !== "done") {
      throw new StopError(`The pilot stopped: ${pilot.reason!.replace(/\bresume\b/, "try again")}`);
    }
    return { pilot, readings: [...readings, { tokens: pilot.model.tokens, seconds: pilot.seconds.rounds }] };
  } finally {
    rmSync(out, { recursive: true });
  }
}

/** The calls that campaigns and seeded posts add. Their audiences are known, and a pilot is too small to have them. */
function callsForBookings(scenario: Scenario, world: World, { friends, fans, superstars }: Network): number {
  // Making the shop also checks the interventions, before anything is paid for.
  const shop = new Shop(world, scenario, superstars);
  if (!scenario.interventions.some(({ campaign, wordOfMouth }) => campaign || wordOfMouth)) return 0;
  // Without extended fast memory, each listener compresses what it hears, and a viewer runs stage one.
  const perListener = scenario.memory.fast === "extended" ? 0 : 1;
  let calls = 0;
  for (let round = 1; round <= scenario.rounds; round++) {
    for (const [agent, booking] of shop.open(round).bookings) {
      if (booking.kind === "post") calls += linkCount(friends, agent) * perListener;
      else {
        const audience = linkCount(fans, agent) * (1 - booking.reach) + scenario.agents * booking.reach;
        calls += audience * (CALLS_PER_VIEWER + perListener * (1 + booking.products.length / 2));
      }
    }
  }
  return calls;
}
