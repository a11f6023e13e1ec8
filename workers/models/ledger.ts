import type { ModelSettings } from "../../world/settings/model.ts";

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
  /** Answers paid for, valid or not. */
  calls: number;
  tokens: number;
  /** Null where the model has no prices. */
  usd: number | null;
  pictures: number;
  /** Pictures that could not be read, so that the model saw the product's text alone. */
  missingPictures: number;
}

type Paid = Usage & Pick<Account, "usd" | "pictures" | "missingPictures">;

export function costUsd(usage: Usage, prices: ModelSettings["prices"]): number | null {
  if (!prices) return null;
  const { input, output, cached = input, cacheWrite = input } = prices;
  const plainTokens = Math.max(0, usage.inputTokens - usage.cachedTokens - usage.cacheWriteTokens);
  const inputCost = plainTokens * input + usage.cachedTokens * cached + usage.cacheWriteTokens * cacheWrite;
  return (inputCost + usage.outputTokens * output) / 1e6;
}

export function emptyAccount(): Account {
  return {
    calls: 0,
    tokens: 0,
    usd: null,
    inputTokens: 0,
    outputTokens: 0,
    cachedTokens: 0,
    cacheWriteTokens: 0,
    reasoningTokens: 0,
    pictures: 0,
    missingPictures: 0,
  };
}

/** What a run has paid for, in all and by purpose. */
export class Ledger {
  readonly total: Account = emptyAccount();
  readonly byPurpose = new Map<string, Account>();
  #prices: ModelSettings["prices"];

  constructor(prices: ModelSettings["prices"]) {
    this.#prices = prices;
    if (prices) this.total.usd = 0;
  }

  /** A call keeps the cost that it had when made; one made before prices were given is priced now. */
  add(purpose: string, call: Paid): void {
    if (!this.byPurpose.has(purpose)) this.byPurpose.set(purpose, emptyAccount());
    const usd = call.usd ?? costUsd(call, this.#prices);
    for (const account of [this.total, this.byPurpose.get(purpose)!]) {
      account.calls++;
      account.tokens += call.inputTokens + call.outputTokens;
      if (usd !== null) account.usd = (account.usd ?? 0) + usd;
      account.inputTokens += call.inputTokens;
      account.outputTokens += call.outputTokens;
      account.cachedTokens += call.cachedTokens;
      account.cacheWriteTokens += call.cacheWriteTokens;
      account.reasoningTokens += call.reasoningTokens;
      account.pictures += call.pictures;
      account.missingPictures += call.missingPictures;
    }
  }
}
