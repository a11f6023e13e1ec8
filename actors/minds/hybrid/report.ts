import { z } from "zod";

const count = z.int().min(0);

const score = z.object({
  hitRate: z.number().describe("The share of answers that were its likeliest option."),
  brier: z.number().describe("The mean squared error of its chances, from 0 to 2. Lower is better."),
});

/** What a hybrid run says of its fit. */
export const hybridReportSchema = z.object({
  panel: count.describe("Agents that the model drives in every round."),
  firstRoundPanel: count,
  answers: count.describe("The model's choices that have been learnt from."),
  predictions: z.array(z.object({ question: z.string(), answers: count, fitted: score, local: score }))
    .describe("How well the panel's answers were foreseen before they were learnt from, beside the local mind."),
  weights: z.record(z.string(), z.number()).describe("Log-odds that a product on a page is looked at."),
});

export type Score = z.infer<typeof score>;
export type HybridReport = z.infer<typeof hybridReportSchema>;
