import type { ModelSettings } from "../../world/settings/model.ts";
import { minus, type Spending } from "./budget.ts";

/** What a server billed. Cached and cache-write tokens are part of the input, and reasoning is part of the output. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  reasoningTokens: number;
}

/** A sum of paid calls. */
export interface Account extends Usage {
  /** Calls paid for, whatever came of them. */
  calls: number;
  tokens: number;
  /** Null where a model had no prices. */
  usd: number | null;
  pictures: number;
  /** Pictures that could not be read, so that the model saw the product's text alone. */
  missingPictures: number;
}

type Paid = Usage & Pick<Account, "usd" | "pictures" | "missingPictures"> & { model?: string };

/** The purpose of the calls that were billed, or may have been, and of which the journal holds no answer. */
const LOST = "lost";

export const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cachedTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
};

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = { ...NO_USAGE };
  for (const part of Object.keys(sum) as (keyof Usage)[]) sum[part] = a[part] + b[part];
  return sum;
}

export function costUsd(usage: Usage, prices: ModelSettings["prices"]): number | null {
  if (!prices) return null;
  const { input, output, cached = input, cacheWrite = input } = prices;
  const plainTokens = Math.max(0, usage.inputTokens - usage.cachedTokens - usage.cacheWriteTokens);
  const inputCost = plainTokens * input + usage.cachedTokens * cached + usage.cacheWriteTokens * cacheWrite;
  return (inputCost + usage.outputTokens * output) / 1e6;
}

export function emptyAccount(): Account {
  return { calls: 0, tokens: 0, usd: null, ...NO_USAGE, pictures: 0, missingPictures: 0 };
}

/** What the answers in a journal have cost, in all and by purpose. */
export class Ledger {
  readonly #total: Account;
  readonly #byPurpose = new Map<string, Account>();
  readonly #model: ModelSettings;
  #pricedUsd = 0;

  constructor(model: ModelSettings) {
    this.#model = model;
    this.#total = { ...emptyAccount(), usd: model.prices ? 0 : null };
  }

  /** As a budget counts it: a call without prices is free. */
  get spending(): Spending {
    return { calls: this.#total.calls, tokens: this.#total.tokens, usd: this.#pricedUsd };
  }

  /** A call keeps the cost that it had when made; one made before its model was given prices is priced now. */
  add(purpose: string, call: Paid): void {
    if (!this.#byPurpose.has(purpose)) this.#byPurpose.set(purpose, emptyAccount());
    const usd = call.usd ?? (call.model === this.#model.name ? costUsd(call, this.#model.prices) : null);
    this.#pricedUsd += usd ?? 0;
    for (const account of [this.#total, this.#byPurpose.get(purpose)!]) {
      // A sum that leaves calls out would pass for the whole cost.
      const before = account.calls === 0 ? 0 : account.usd;
      account.usd = before === null || usd === null ? null : before + usd;
      account.calls++;
      account.tokens += call.inputTokens + call.outputTokens;
      Object.assign(account, addUsage(account, call));
      account.pictures += call.pictures;
      account.missingPictures += call.missingPictures;
    }
  }

  /** @param spent All that the budget has counted. What the journal lacks of it is `lost`. */
  accounts(spent: Spending): { total: Account; byPurpose: Record<string, Account> } {
    const total = { ...this.#total };
    const accounts = [...this.#byPurpose].map(([purpose, account]) => [purpose, { ...account }] as const);
    const lost = minus(spent, this.spending);
    if (lost.tokens > 0) {
      const isPriced = total.usd !== null;
      accounts.push([LOST, { ...emptyAccount(), ...lost, usd: isPriced ? lost.usd : null }]);
      Object.assign(total, spent, { usd: isPriced ? spent.usd : null });
    }
    return { total, byPurpose: Object.fromEntries(accounts.sort(([a], [b]) => a < b ? -1 : 1)) };
  }
}
