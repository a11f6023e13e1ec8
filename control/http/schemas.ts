import { z } from "zod";
import type { ExperimentResult } from "../../analysis/experiment/result.ts";
import type { StoredValidation } from "../../analysis/validation/result.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { budgetSettings } from "../../world/settings/model.ts";
import { MAX_ROUNDS } from "../../world/settings/scenario.ts";
import { manifestSchema } from "../../workers/store/run_folder.ts";
import type { Estimate } from "../api/estimate.ts";
import type { StoredForecast, StoredStudy } from "../report/stored_results.ts";
import type { ShopReading } from "./read_shop.ts";

export const MOST_FOUND = 50;

const activity = z.object({ task: z.string(), done: z.number(), total: z.number() })
  .describe("What its thread is doing.");
export const pace = z.number().min(0).max(60).describe("The wait between rounds, so that people can watch.");
export const label = z.string().trim().min(1).max(200).describe("A name for lists and reports.");
const cost = z.object({ calls: z.number(), tokens: z.number(), usd: z.number().nullable() });
const caps = z.object({ tokens: z.number(), usd: z.number().optional() });

const jobStatus = z.object({
  id: z.string(),
  name: z.string().optional(),
  status: z.enum(["queued", "running", "paused", "stopped", "done", "failed"]),
  reason: z.string().optional().describe("Why it stopped or failed."),
  pending: z.enum(["pause", "stop"]).optional().describe("What it has been asked, and has yet to do."),
  elsewhere: z.boolean().describe("Whether another process is playing it."),
  started: z.string(),
  activity: activity.optional(),
  folder: z.string(),
  shop: z.string().describe("The shop's name."),
  shopId: z.string().optional(),
  outdated: z.boolean().describe(
    "Whether the way its shop's files are read has been corrected since it was asked for.",
  ),
  tables: z.array(z.string()).describe("A run's tables and views, or the `tables` that an experiment has gathered."),
  spent: cost.describe("On the model, by now."),
});

export const runStatus = manifestSchema.omit({ format: true, checkpointRound: true }).extend({
  ...jobStatus.shape,
  agents: z.int(),
  rounds: z.int().describe("As planned; `round` says how many are done."),
  turns: z.int(),
  seed: z.int(),
  mind: z.string(),
  spent: cost.extend({ interviews: cost }).describe("On the model, by now, with its interviews."),
  budget: caps.describe("Its own caps."),
  interventions: z.int().describe("How many the scenario holds."),
  paceSeconds: pace,
  seconds: z.object({ setup: z.number(), rounds: z.number(), analysis: z.number() }).optional()
    .describe("Of its last stretch on this server, pauses included."),
});

export const taskStatus = jobStatus.extend({
  result: z.looseObject({}).optional().describe("What the command of that name prints with --json."),
});

export const shopSummary = z.object({
  id: z.string(),
  name: z.string(),
  files: z.array(z.string()),
  added: z.string().optional().describe("When it was uploaded, if it was."),
});

export const serverSettings = z.object({
  model: z.string().nullable().describe("The operator's model or its server; null where only the local mind runs."),
  budget: caps,
  spent: cost.extend({ usd: z.number() }),
  shop: z.string().nullable().describe("The operator's products or orders file; null for the built-in shop."),
  files: z.array(z.string()).describe("Tables in the data folders."),
  maxAgents: z.int(),
  maxUploadBytes: z.int(),
});

export const shopOption = z.strictObject({
  shop: z.string().optional().describe("The id of a shop; by default the server's."),
});

export const taskOptions = shopOption.extend({
  name: z.string().max(200).optional().describe(label.description!),
  form: z.string().max(20_000).optional().describe(
    "Any text, which `/request` gives back: the page's form as it stood.",
  ),
  paid: z.stringbool().default(true).describe("With false, a request that would call the model gets 402."),
});

export const startOptions = taskOptions.extend({
  paused: z.stringbool().default(false).describe("Set the run up, and wait before its first round."),
  paceSeconds: z.coerce.number().pipe(pace).default(0).describe("The wait between rounds."),
});

export const resumeOptions = z.strictObject({
  rounds: z.int().min(1).max(MAX_ROUNDS).optional().describe("A new total, with which a finished run goes on too."),
  paceSeconds: pace.optional(),
  budget: budgetSettings.extend({ tokens: budgetSettings.shape.tokens.unwrap().optional() }).optional()
    .describe("New caps of its own, up to the server's."),
});

export const searchQuery = z.strictObject({ search: z.string().default("") });

export const notebook = z.strictObject({
  cells: z.array(z.strictObject({
    title: z.string().max(200),
    sql: z.string().max(50_000),
    view: z.enum(["table", "bars", "line", "heat map"]),
  })).max(100),
});

export interface Results {
  experiment: ExperimentResult;
  forecast: StoredForecast;
  validation: StoredValidation;
  study: StoredStudy;
}

/** What was asked for, from which a form can be filled in again. */
export interface JobRequest {
  name?: string;
  shopId?: string;
  settings: Draft;
  form?: string;
  paceSeconds?: number;
}

/** A field of the import, and the headers that it could be read from. */
export interface ColumnChoice {
  of: "products" | "orders";
  field: string;
  meaning: string;
  headers: string[];
}

export interface ShopDetails extends ShopSummary, Omit<ShopReading, "products"> {
  /** None for a shop that was not uploaded. */
  columns: ColumnChoice[];
  import: Draft;
}

/** Of a run, or of all the `runs` of an experiment that call the model. */
export type SeriesEstimate = Omit<Estimate, "agents" | "rounds" | "mind" | "fits"> & { runs?: number };

export interface FoundProduct {
  product_id: string;
  title: string;
  price: number | null;
}

export interface Found {
  products: FoundProduct[];
  categories: string[];
}

export type Activity = z.infer<typeof activity>;
export type Cost = JobStatus["spent"];
export type JobStatus = z.infer<typeof jobStatus>;
export type RunStatus = z.infer<typeof runStatus>;
export type TaskStatus<Result = Results[keyof Results]> = JobStatus & { result?: Result };
export type Listed = JobStatus & Partial<Omit<RunStatus, keyof JobStatus>> & { changes: string[]; result?: undefined };
export type ResumeOptions = z.infer<typeof resumeOptions>;
export type ShopSummary = z.infer<typeof shopSummary>;
export type ServerSettings = z.infer<typeof serverSettings>;
export type Notebook = z.infer<typeof notebook>;
