export function count(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: 0 });
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 1 ? 4 : 2)}`;
}

/** The shop's money, in whole units unless `digits` says otherwise. */
export function money(amount: number, currency?: string | null, digits = 0): string {
  const figure = amount.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return currency ? `${figure} ${currency}` : figure;
}

/** What the model has cost. */
export function describeCost({ calls, tokens, usd }: { calls: number; tokens: number; usd: number | null }): string {
  return calls === 0 ? "None" : usd === null ? `${count(tokens)} tokens` : dollars(usd);
}

/** With a capital first. */
export function sentence(text: string): string {
  return text.replace(/^./, (letter) => letter.toUpperCase());
}

export function moment(isoTime: string): string {
  return isoTime && new Date(isoTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** What each name in the `mind` column stands for. */
export function describeMind(mind: string): string {
  const minds: Record<string, string> = {
    local: "a choice model, not a language model",
    llm: "a language model",
    mixed: "a language model for some cohorts, and a choice model for the others",
    hybrid: "a panel asks the language model, and a choice model fitted to it serves the rest",
    fitted: "a choice model fitted to the language model's answers",
    fallback: "the local mind, after the model's answers stayed invalid",
    scenario: "an intervention",
  };
  return Object.hasOwn(minds, mind) ? minds[mind] : "your own mind";
}
