import { periodOf } from "../../world/calendar.ts";
import { mindName } from "../../world/settings/mind.ts";
import type { Manifest, StoredRun } from "../store/run_folder.ts";

/** Where a run stands. */
export interface RunState extends Omit<Manifest, "format" | "checkpointRound"> {
  folder: string;
  agents: number;
  /** As planned; `round` says how many are done. */
  rounds: number;
  /** Agents × rounds done. Resting is a turn. */
  turns: number;
  /** The days that a round stands for, where the orders have dates. */
  daysPerRound?: number;
  /** The first and the last day of all its rounds, where the orders have dates. */
  period?: { from: string; to: string };
  seed: number;
  mind: string;
}

/** What `simulate`, `resume` and `replay` answer. */
export interface RunSummary extends RunState {
  /** `rounds` includes writing events and checkpoints; `analysis` includes writing the `memories` table. */
  seconds: { setup: number; rounds: number; analysis: number };
  resumedFromRound?: number;
}

export function summarise({ folder, manifest, scenario }: StoredRun): RunState {
  const { agents, rounds, daysPerRound, seed } = scenario;
  const { format: _format, checkpointRound: _checkpointRound, ...state } = manifest;
  return {
    ...state,
    folder,
    agents,
    rounds,
    daysPerRound,
    period: periodOf(scenario),
    turns: agents * manifest.round,
    seed,
    mind: mindName(scenario),
  };
}
