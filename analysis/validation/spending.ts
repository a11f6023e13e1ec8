import { addJunk, noJunk } from "../../actors/minds/llm/junk.ts";
import type { Settings } from "../../world/settings/scenario.ts";
import type { Unscored, Validation } from "./result.ts";

export type Spending = Validation["model"];

export const NOTHING_SPENT: Spending = { calls: 0, tokens: 0, usd: null, fallbacks: 0 };

export function sumSpending(parts: Spending[]): Spending {
  const paid = parts.filter(({ calls }) => calls > 0);
  const sum = (unit: Exclude<keyof Spending, "junk">): number => paid.reduce((total, part) => total + part[unit]!, 0);
  const isPriced = paid.length > 0 && paid.every(({ usd }) => usd !== null);
  return {
    calls: sum("calls"),
    tokens: sum("tokens"),
    usd: isPriced ? sum("usd") : null,
    fallbacks: sum("fallbacks"),
    ...paid.length > 0 && { junk: paid.reduce((total, { junk }) => addJunk(total, junk), noJunk()) },
  };
}

/** A society of the default size would cost too much to be played unasked. */
export function whyUnplayed({ mind, agents }: Settings): Unscored | undefined {
  if (mind.kind === "local" || agents !== undefined) return;
  return { message: "A society that asks a model is played only if you give --agents." };
}
