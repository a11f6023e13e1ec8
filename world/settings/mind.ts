import { z } from "zod";
import { panelSettings } from "./panel.ts";

const PROMPT_NAMES = [
  "system",
  "preferences",
  "plan",
  "focus",
  "browse",
  "consider",
  "review",
  "chat",
  "post",
  "reply",
  "stream",
  "watch",
  "gist",
  "compress",
  "insight",
  "reflect",
  "pick",
  "pickUnaided",
  "interview",
] as const;

export type PromptName = typeof PROMPT_NAMES[number];

const prompt = z.string().max(4000).optional();
const prompts = z.strictObject(
  Object.fromEntries(PROMPT_NAMES.map((name) => [name, prompt])) as Record<PromptName, typeof prompt>,
);

export const mindSettings = z.strictObject({
  kind: z.enum(["local", "llm", "hybrid"]).default("local").describe("Who answers the agents' questions."),
  module: z.string().min(1).optional().describe("A TypeScript file whose default export makes a mind of your own."),
  images: z.boolean().default(true).describe("Show the model each product's picture."),
  selfConsistency: z.boolean().default(true).describe("Have the model sum up what matters to it before it decides."),
  prompts: prompts.default({}).describe("Your own wording of any prompt in actors/minds/llm/prompts.ts."),
  panel: panelSettings.prefault({}).describe("The agents that the model drives where `kind` is `hybrid`."),
  choice: z.enum(["utility", "random"]).default("utility").describe(
    "`random` is a control: whatever an agent picks from a page is swapped for a random product of that page.",
  ),
});

/** What results call a scenario's mind. A module of the user's own must not pass for a built-in one. */
export function mindName({ mind }: { mind: { kind: string; module?: string } }): string {
  return mind.module ? "custom" : mind.kind;
}
