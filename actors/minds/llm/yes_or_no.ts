import type { Question, YesOrNo } from "../../mind.ts";
import { describeListing, describeMoney, LIMIT } from "./descriptions.ts";
import { choice, type Dialogue, MEMORIES_AT_HAND, REASON, RELATED } from "./dialogue.ts";
import { BEFORE_QUESTION } from "./prompts.ts";
import { fillIn, quote, type Slots } from "./wording.ts";

/** Asks the model an action's own question. Null where its answer stayed invalid. */
export async function askYesOrNo(dialogue: Dialogue, question: Question): Promise<YesOrNo | null> {
  const { agent } = dialogue;
  const { name, wording, product, facts = {} } = question;
  const slots: Slots = {};
  for (const [slot, fact] of Object.entries(facts)) {
    slots[slot] = typeof fact === "number" ? String(fact) : quote(fact, LIMIT.words);
  }
  if (product !== undefined) slots.product = dialogue.pictured(product, describeListing(agent, product));
  const asked = fillIn(name, wording, slots);
  const about = product === undefined ? [] : [product];
  const shopper = fillIn(name, BEFORE_QUESTION, {
    self: await dialogue.focus(() => asked.filter((part) => typeof part === "string").join("")),
    money: describeMoney(agent),
    memories: dialogue.describe(dialogue.recall(about, MEMORIES_AT_HAND, RELATED), about),
  });
  const fields = { reason: REASON, answer: choice(["yes", "no"]) };
  const reply = await dialogue.send(name, [...shopper, "\n", ...asked], fields);
  return reply && { mind: "llm", reason: reply.reason, yes: reply.answer === "yes" };
}
