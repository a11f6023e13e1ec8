import type { Decision } from "../../../world/events.ts";
import type { PromptName } from "../../../world/settings/mind.ts";
import { choice, type Dialogue, REASON } from "./dialogue.ts";
import type { Slots } from "./wording.ts";

/** A flat schema cannot forbid naming a product twice, so a model that does is asked again about the rest. */
export async function pickFrom(
  dialogue: Dialogue,
  purpose: PromptName,
  slots: Slots,
  offered: number[],
  count: number,
  describe: (product: number) => string,
): Promise<Decision & { products: number[] } | null> {
  const picked = new Set<number>();
  const products = [...new Set(offered)];
  let reason = "";
  while (picked.size < Math.min(count, products.length)) {
    const rest = products.filter((product) => !picked.has(product));
    const menu = dialogue.menu(rest, (product) => dialogue.pictured(product, describe(product)));
    const names = Array.from({ length: Math.min(count - picked.size, rest.length) }, (_, at) => `pick${at + 1}`);
    const fields = Object.fromEntries(names.map((name) => [name, choice(menu.labels)]));
    const answer: Record<string, string> | null = await dialogue.ask(
      purpose,
      { ...slots, products: menu.parts, count: String(names.length) },
      { reason: REASON, ...fields },
    );
    if (!answer) return null;
    reason ||= answer.reason;
    for (const name of names) picked.add(menu.itemAt(answer[name])!);
  }
  return { mind: "llm", reason, products: [...picked] };
}
