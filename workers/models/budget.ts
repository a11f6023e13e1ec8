import { InputError, StopError } from "../../world/errors.ts";
import { type BudgetSettings, modelOf, type ModelSettings } from "../../world/settings/model.ts";
import type { Settings } from "../../world/settings/scenario.ts";

export interface Spending {
  calls: number;
  tokens: number;
  usd: number;
}

export const NOTHING: Spending = { calls: 0, tokens: 0, usd: 0 };

export function plus(a: Spending, b: Spending): Spending {
  return { calls: a.calls + b.calls, tokens: a.tokens + b.tokens, usd: a.usd + b.usd };
}

export function minus(a: Spending, b: Spending): Spending {
  return { calls: a.calls - b.calls, tokens: a.tokens - b.tokens, usd: Math.max(0, a.usd - b.usd) };
}

/**
 * Where spending is counted. A call is charged before it goes out, so one whose end is never heard of stays charged.
 * Either step may be a call to another thread or machine.
 */
export interface Budget {
  /** Charges the most that a call can cost. Throws a `StopError`, and charges nothing, once nothing is left. */
  reserve(most: Spending): void | Promise<void>;
  /** Replaces what was reserved for a call with what it was billed. */
  settle(most: Spending, billed: Spending): void | Promise<void>;
}

export interface Tally {
  spent: Spending;
  /** What is reserved for the calls in flight. */
  reserved: Spending;
}

/** A budget in this thread's memory. Several gateways may share one. */
export class CappedBudget implements Budget {
  #caps: BudgetSettings;
  #tally: Tally = { spent: NOTHING, reserved: NOTHING };

  constructor(caps: BudgetSettings) {
    this.#caps = caps;
  }

  /** Without the calls in flight. */
  get spent(): Spending {
    return this.read().spent;
  }

  /** The reason to start no more calls, if there is one. */
  refusal({ spent, reserved }: Tally = this.read()): StopError | undefined {
    const { tokens, usd } = this.#caps;
    const used = plus(spent, reserved);
    if (used.tokens >= tokens) {
      const [cap, count] = [tokens, used.tokens].map((each) => each.toLocaleString("en-US"));
      return new StopError(`The budget of ${cap} tokens is spent (${count} used); go on with a higher --budget-tokens`);
    }
    if (usd === undefined || used.usd < usd) return;
    const cost = used.usd.toFixed(4);
    return new StopError(`The budget of $${usd} is spent ($${cost} used); go on with a higher --budget-usd`);
  }

  reserve(most: Spending): void {
    this.update((tally) => {
      const refusal = this.refusal(tally);
      if (refusal) throw refusal;
      return { ...tally, reserved: plus(tally.reserved, most) };
    });
  }

  settle(most: Spending, billed: Spending): void {
    this.update(({ spent, reserved }) => ({
      spent: plus(spent, billed),
      reserved: reserved.calls > most.calls ? minus(reserved, most) : NOTHING,
    }));
  }

  /** Counts the calls in flight as billed in full. For when whoever made them is gone. */
  writeOff(): void {
    if (this.read().reserved.calls === 0) return;
    this.update(({ spent, reserved }) => ({ spent: plus(spent, reserved), reserved: NOTHING }));
  }

  /** Another record of the same calls may know of more. */
  raiseTo({ calls, tokens, usd }: Spending): void {
    const { spent: known } = this.read();
    if (calls <= known.calls && tokens <= known.tokens && usd <= known.usd) return;
    this.update(({ spent, reserved }) => ({
      spent: {
        calls: Math.max(calls, spent.calls),
        tokens: Math.max(tokens, spent.tokens),
        usd: Math.max(usd, spent.usd),
      },
      reserved,
    }));
  }

  protected read(): Tally {
    return this.#tally;
  }

  protected update(change: (tally: Tally) => Tally): void {
    this.#tally = change(this.#tally);
  }
}

/** A budget that draws on each of these, and refuses a call if any does. */
export function allOf(...given: (Budget | undefined)[]): Budget {
  const budgets = given.filter((budget) => budget !== undefined);
  return {
    async reserve(most) {
      for (const [index, budget] of budgets.entries()) {
        try {
          await budget.reserve(most);
        } catch (refusal) {
          await allOf(...budgets.slice(0, index)).settle(most, NOTHING);
          throw refusal;
        }
      }
    },
    async settle(most, billed) {
      await Promise.all(budgets.map((budget) => Promise.try(() => budget.settle(most, billed))));
    },
  };
}

/** Refuses a money cap that could never be reached. */
export function requirePrices({ name, prices }: ModelSettings, { usd }: BudgetSettings): void {
  if (usd === undefined || prices) return;
  throw new InputError(
    `Cannot cap spending at $${usd} without the prices of ${name ? JSON.stringify(name) : "the model"}; set ` +
      "model.prices.input and model.prices.output (dollars for a million tokens), or use --budget-tokens",
  );
}

/** The same for every model of a scenario. */
export function requireAllPrices({ mind, model, budget }: Pick<Settings, "mind" | "model" | "budget">): void {
  if (mind.kind === "local" || budget.usd === undefined) return;
  requirePrices(model, budget);
  const unpriced = mind.cohorts.find((cohort) => !modelOf(model, cohort.model).prices);
  if (!unpriced) return;
  throw new InputError(
    `Cannot cap spending in dollars: the model of the cohort "${unpriced.name}" has no prices; use --budget-tokens.`,
  );
}
