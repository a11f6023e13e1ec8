import { z } from "zod";

export const mindSettings = z.strictObject({
  kind: z.enum(["local", "llm", "hybrid"]).default("local").describe("Who answers the agents' questions."),
  module: z.string().min(1).optional().describe("A TypeScript file whose default export makes a mind of your own."),
  images: z.boolean().default(true).describe("Show the model each product's picture."),
  selfConsistency: z.boolean().default(true).describe("Have the model sum up what matters to it before it decides."),
  choice: z.enum(["utility", "random"]).default("utility").describe(
    "`random` is a control: whatever an agent picks from a page is swapped for a random product of that page.",
  ),
});
