import { z } from "zod";
import { type Cohort, cohortSettings } from "./cohorts.ts";
import { panelSettings } from "./panel.ts";

const PROMPT_NAMES = [
  "system",
  "shopper",
  "preferences",
  "plan",
  "list",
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
  hints: z.boolean().default(true).describe(
    "Pages tell the model what is bought with its own purchases, and what customers like it buy.",
  ),
  inventDemographics: z.boolean().default(false).describe(
    "Draw a gender, age, job and traits by lot even for agents that have a real person's purchases.",
  ),
  selfConsistency: z.boolean().default(true).describe("Have the model sum up what matters to it before it decides."),
  prompts: prompts.default({}).describe("Your own wording of any prompt in actors/minds/llm/prompts.ts."),
  panel: panelSettings.prefault({}).describe("The agents that the model drives where `kind` is `hybrid`."),
  cohorts: cohortSettings.describe("Groups of agents with another mind or model than the rest."),
  choice: z.enum(["utility", "random"]).default("utility").describe(
    "`random` is a control: whatever an agent picks from a page is swapped for a random product of that page.",
  ),
}).superRefine(({ kind, cohorts }, context) => {
  // Whether a run may call a model, and so spend, is told by `kind` alone.
  if (kind === "llm" || cohorts.every((cohort) => cohort.kind === "local" && kind === "local")) return;
  const message = "wanted mind.kind to be llm, with a cohort of the kind local for those who ask no model";
  context.addIssue({ code: "custom", path: ["cohorts"], message });
});

/** What results call a scenario's mind. Neither a user's module nor a mix of minds may pass for a built-in one. */
export function mindName({ mind }: { mind: { kind: string; module?: string; cohorts?: Cohort[] } }): string {
  if (mind.module) return "custom";
  return mind.cohorts?.some(({ kind }) => kind !== mind.kind) ? "mixed" : mind.kind;
}
