import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import { allOf, type Budget, NOTHING, plus, type Spending } from "../models/budget.ts";
import { readTally, StoredBudget, TALLY_FILES } from "../models/stored_budget.ts";
import { FILES } from "../store/layout.ts";
import { readRun } from "../store/run_folder.ts";

export interface Cost extends Omit<Spending, "usd"> {
  /** Null where a model had no prices. */
  usd: number | null;
}

/** A run's own calls and its interviews' together. The run's cap is on its own calls alone. */
export interface RunSpending extends Cost {
  interviews: Cost;
}

/** What a run has cost by now, however it ended and also while it plays. Its manifest knows only up to a commit. */
export function spendingOf(folder: string): RunSpending {
  const manifest = existsSync(join(folder, FILES.manifest)) ? readRun(folder).manifest : undefined;
  const { spent, reserved } = readTally(join(folder, TALLY_FILES.own));
  // The calls in flight will soon be settled for less, unless their process is gone.
  const counted = manifest?.status === "running" ? spent : plus(spent, reserved);
  const committed = manifest?.model ?? { ...NOTHING, usd: null };
  const own = counted.tokens >= committed.tokens ? counted : { ...committed, usd: committed.usd ?? 0 };
  const asked = readTally(join(folder, TALLY_FILES.interviews));
  const interviews = plus(asked.spent, asked.reserved);
  const costOf = (spending: Spending): Cost => ({ ...spending, usd: committed.usd === null ? null : spending.usd });
  return { ...costOf(plus(own, interviews)), interviews: costOf(interviews) };
}

/** Draws on `shared`, if there is one, and notes the cost in the run's folder, unless that is read-only. */
export function interviewBudget(folder: string, shared?: Budget): Budget | undefined {
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    return shared;
  }
  return allOf(shared, new StoredBudget({ tokens: Infinity }, join(folder, TALLY_FILES.interviews)));
}
