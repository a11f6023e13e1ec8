import { z } from "zod";
import { modelChoice, modelOf, type ModelSettings } from "./model.ts";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

const cohort = z.strictObject({
  name: z.string().regex(
    /^[\p{L}\p{N}]([\p{L}\p{N} ._-]{0,38}[\p{L}\p{N}])?$/u,
    "wanted a short name of letters and digits",
  )
    .describe("As in the `cohort` column of the personas file and of the `agents` table."),
  share: z.number().min(0).max(1).optional().describe("Of the agents that the personas file puts in no cohort."),
  kind: z.enum(["local", "llm"]).default("llm").describe("Its mind."),
  model: modelChoice.optional()
    .describe("Another model of the run's server. What it leaves out is as in `model`, but for the prices."),
}).refine(({ kind, model }) => kind === "llm" || !model, { path: ["model"], error: "the local mind asks no model" });

export type Cohort = z.output<typeof cohort>;

/** The scenario's `mind.cohorts`. */
export const cohortSettings = z.array(cohort).max(20)
  .refine((all) => new Set(all.map(({ name }) => name.toLowerCase())).size === all.length, "wanted each name once")
  .refine((all) => all.reduce((sum, { share = 0 }) => sum + share, 0) < 1 + 1e-9, "wanted shares of at most 1 in all")
  .default([]);

/** The cohort that a row of the personas file names, in any case. */
export function cohortNamed(cohorts: Cohort[], name?: string): Cohort | undefined {
  return cohorts.find((cohort) => cohort.name.toLowerCase() === name?.toLowerCase());
}

/** Every model that a scenario may ask. */
export function modelsOf(
  { mind, model }: { mind: { kind: string; cohorts: Cohort[] }; model: ModelSettings },
): ModelSettings[] {
  return mind.kind === "local" ? [] : [model, ...mind.cohorts.map((cohort) => modelOf(model, cohort.model))];
}

/**
 * An agent's cohort by the shares. Steps of the golden ratio keep any stretch of agents close to those shares.
 * @param lot From 0 to 1, the same for a whole run.
 */
export function cohortAt(cohorts: Cohort[], agent: number, lot: number): Cohort | undefined {
  let place = (lot + agent * GOLDEN_RATIO) % 1;
  return cohorts.find(({ share = 0 }) => (place -= share) < 0);
}
