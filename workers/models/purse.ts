import { StopError } from "../../world/errors.ts";
import type { Budget, Spending } from "./budget.ts";

/** Lets calls out against a budget. Near the cap they wait for those in flight, which cost less than was reserved. */
export class Purse {
  /** The calls that hold a reservation, or are asking for one. */
  #holders = 0;
  #change = Promise.withResolvers<void>();

  constructor(private readonly budget: Budget) {}

  /** Throws the budget's refusal only when no call is left to change its figure. */
  async reserve(most: Spending, stop: AbortSignal): Promise<void> {
    while (true) {
      stop.throwIfAborted();
      const change = this.#change;
      this.#holders++;
      try {
        return await this.budget.reserve(most);
      } catch (error) {
        const isLast = --this.#holders === 0;
        const isCurrent = change === this.#change;
        if (isLast) this.#wake();
        if ((isLast && isCurrent) || !(error instanceof StopError)) throw error;
        await change.promise;
      }
    }
  }

  async settle(most: Spending, billed: Spending): Promise<void> {
    try {
      await this.budget.settle(most, billed);
    } finally {
      this.#holders--;
      this.#wake();
    }
  }

  #wake(): void {
    this.#change.resolve();
    this.#change = Promise.withResolvers();
  }
}
