import { z } from "zod";
import type { ExperimentResult } from "../../analysis/experiment/result.ts";
import { MAX_ROUNDS } from "../../world/settings/scenario.ts";
import { manifestSchema } from "../../workers/store/run_folder.ts";

const status = z.enum(["queued", "running", "paused", "stopped", "done", "failed"]);
const activity = z.object({ task: z.string(), done: z.number(), total: z.number() })
  .describe("What its thread is doing.");
const pace = z.number().min(0).max(60).describe("The wait between rounds, so that people can watch.");
const name = z.string().max(200).optional().describe("A label for lists.");

export const runStatus = manifestSchema.omit({ format: true, checkpointRound: true }).extend({
  id: z.string(),
  name,
  status,
  activity: activity.optional(),
  folder: z.string(),
  agents: z.int(),
  rounds: z.int().describe("As planned; `round` says how many are done."),
  turns: z.int(),
  seed: z.int(),
  mind: z.string(),
  interventions: z.int().describe("How many the scenario holds."),
  paceSeconds: pace,
  seconds: z.object({ setup: z.number(), rounds: z.number(), analysis: z.number() }).optional()
    .describe("Of its last stretch on this server, pauses included."),
});

export const experimentStatus = z.object({
  id: z.string(),
  name,
  status,
  reason: z.string().optional(),
  started: z.string(),
  activity: activity.optional(),
  folder: z.string(),
  result: z.looseObject({}).optional().describe("What `experiment --json` prints."),
});

export const serverSettings = z.object({
  model: z.string().nullable().describe("The operator's model or its server; null where only the local mind runs."),
  budget: z.object({ tokens: z.number(), usd: z.number().optional() }),
  spent: z.object({ tokens: z.number(), usd: z.number() }),
  shop: z.string().nullable().describe("The operator's products or orders file; null for the built-in shop."),
  files: z.array(z.string()).describe("Tables in the data folders."),
  maxAgents: z.int(),
});

export const startOptions = z.strictObject({
  name,
  paused: z.stringbool().default(false).describe("Set the run up, and wait before its first round."),
  paceSeconds: z.coerce.number().pipe(pace).default(0).describe("The wait between rounds."),
});

export const resumeOptions = z.strictObject({
  rounds: z.int().min(1).max(MAX_ROUNDS).optional().describe("A new total, with which a finished run goes on too."),
  paceSeconds: pace.optional(),
});

export const notebook = z.strictObject({
  cells: z.array(z.strictObject({
    title: z.string().max(200),
    sql: z.string().max(50_000),
    view: z.enum(["table", "bars", "line", "heat map"]),
  })).max(100),
});

export type Activity = z.infer<typeof activity>;
export type RunStatus = z.infer<typeof runStatus>;
export type ExperimentStatus = Omit<z.infer<typeof experimentStatus>, "result"> & { result?: ExperimentResult };
export type ServerSettings = z.infer<typeof serverSettings>;
export type Notebook = z.infer<typeof notebook>;
