import { InputError, StopError } from "../../world/errors.ts";
import type { BudgetSettings, ModelSettings } from "../../world/settings/model.ts";

export interface Spending {
  tokens: number;
  usd: number;
}

/** Where spending is counted. Either step may be a call to another thread or machine. */
export interface Budget {
  /** Called before each paid call. Throws a `StopError` once nothing is left. */
  check(): void | Promise<void>;
  /** Called after each paid call, and never for an answer found in a journal. */
  charge(spending: Spending): void | Promise<void>;
}

/** A budget in this thread. Several gateways may share one. */
export class CappedBudget implements Budget {
  readonly spent: Spending;
  #caps: BudgetSettings;

  constructor(caps: BudgetSettings, spent: Spending = { tokens: 0, usd: 0 }) {
    this.#caps = caps;
    this.spent = { ...spent };
  }

  check(): void {
    const { tokens, usd } = this.#caps;
    if (this.spent.tokens >= tokens) {
      const [cap, used] = [tokens, this.spent.tokens].map((count) => count.toLocaleString("en-US"));
      throw new StopError(`The budget of ${cap} tokens is spent (${used} used); go on with a higher --budget-tokens`);
    }
    if (usd !== undefined && this.spent.usd >= usd) {
      const used = this.spent.usd.toFixed(4);
      throw new StopError(`The budget of $${usd} is spent ($${used} used); go on with a higher --budget-usd`);
    }
  }

  /** Whether something would be left after this much more. */
  hasRoomFor({ tokens, usd }: Spending): boolean {
    return this.spent.tokens + tokens < this.#caps.tokens && this.spent.usd + usd < (this.#caps.usd ?? Infinity);
  }

  charge({ tokens, usd }: Spending): void {
    this.spent.tokens += tokens;
    this.spent.usd += usd;
  }
}

/** Refuses a money cap that could never be reached. */
export function requirePrices({ prices }: ModelSettings, { usd }: BudgetSettings): void {
  if (usd === undefined || prices) return;
  throw new InputError(
    `Cannot cap spending at $${usd} without the model's prices; set model.prices.input and model.prices.output ` +
      "(dollars for a million tokens), or use --budget-tokens",
  );
}
