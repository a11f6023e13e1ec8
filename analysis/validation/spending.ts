import type { Settings } from "../../world/settings/scenario.ts";
import type { Unscored, Validation } from "./result.ts";

export type Spending = Validation["model"];

export const NOTHING_SPENT: Spending = { calls: 0, tokens: 0, usd: null, fallbacks: 0 };

export function addSpending(first: Spending, second: Spending): Spending {
  return {
    calls: first.calls + second.calls,
    tokens: first.tokens + second.tokens,
    usd: first.usd === null && second.usd === null ? null : (first.usd ?? 0) + (second.usd ?? 0),
    fallbacks: first.fallbacks + second.fallbacks,
  };
}

/** The settings with what is left of their budget. */
export function afterSpending(settings: Settings, spent: Spending): Settings {
  const { tokens, usd } = settings.budget;
  const budget = { tokens: Math.max(0, tokens - spent.tokens), usd: usd && Math.max(0, usd - (spent.usd ?? 0)) };
  return { ...settings, budget };
}

/** A society of the default size would cost too much to be played unasked. */
export function whyUnplayed({ mind, agents }: Settings): Unscored | undefined {
  if (mind.kind === "local" || agents !== undefined) return;
  return { message: "A society that asks a model is played only if you give --agents." };
}
