import { z } from "zod";
import { experimentSettings } from "../experiment/settings.ts";
import { STUDY_NAMES } from "./result.ts";

const { seeds, keep } = experimentSettings.shape;

export const studySettings = z.strictObject({
  study: z.enum(STUDY_NAMES),
  base: z.record(z.string(), z.unknown()).default({}).describe("Settings to lay over the study's own scenario."),
  seeds: seeds.unwrap().optional(),
  keep,
  sensitivity: z.boolean().default(true).describe("`false` skips the runs at low and high assumptions."),
  product: z.string().min(1).optional().describe(
    "By default the best seller for `influence`, and the slowest for `topology`.",
  ),
  purchases: z.int().min(10).max(1_000_000).optional().describe(
    "How many each world of `worlds` has; by default 1,000.",
  ),
  judge: z.string().min(1).optional().describe("The model that rates `believability`; by default the agents' own."),
});

export type StudyInput = z.input<typeof studySettings>;
export type StudySettings = z.output<typeof studySettings>;
