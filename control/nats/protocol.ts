// What an experiment and its workers say to each other. The queue holds only the ids of jobs, and the object store all
// that is large. The experiment's folder alone is the record, so neither a worker nor the server can lose paid work.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Spending } from "../../workers/models/budget.ts";
import { fingerprint } from "../../analysis/validation/fingerprint.ts";

export const OFFERS = "lmagent.offers";
/** Carries the id of a sitting that has ended. */
export const ENDINGS = "lmagent.endings";
export const CONSUMER = "workers";
export const HEARTBEAT_MS = 1000;

/** Where one sitting of an experiment keeps its things on the server. */
export function namesOf(id: string): Record<"stream" | "bucket" | "jobs" | "calls", string> {
  const name = `lmagent-${id}`;
  return { stream: name, bucket: name, jobs: `lmagent.${id}.jobs`, calls: `lmagent.${id}.calls` };
}

/** An experiment sends this at each heartbeat, and every worker answers with a `Greeting`. */
export const offerSchema = z.object({
  id: z.uuid(),
  version: z.string(),
  jobsAtOnce: z.int().min(1),
  /** How long a worker carries on without word from the experiment. */
  patienceMs: z.number().positive(),
});

export type Offer = z.infer<typeof offerSchema>;

export const greetingSchema = z.object({ worker: z.string(), version: z.string() });

export type Greeting = z.infer<typeof greetingSchema>;

/** Whole lines of the journal of one of a job's runs. */
export interface JournalLines {
  run: number;
  text: string;
}

/** What was reserved for a model call, and what it was billed. */
export type Settlement = [most: Spending, billed: Spending];

export interface Fault {
  name: string;
  message: string;
}

/** What a worker may ask of an experiment. A `lease` is one worker's hold on one job. */
export interface Calls {
  /** Once granted, the object `job-LEASE` is the job, and the files `answers-LEASE` what was paid for it so far. */
  claim(worker: string, job: string): Promise<{ lease: string } | "done" | "refused">;
  /** False tells the worker to stop. */
  heartbeat(lease: string, runsDone: number): boolean;
  /** Asked before each model call. With "go", the most that it can cost is reserved. */
  permit(lease: string, most: Spending): "go" | "wait" | "stop";
  keep(lease: string, lines: JournalLines, settlement?: Settlement): void;
  /** Puts a product's picture in the object store, and gives its name there. */
  picture(image: string, pixels: number): Promise<string>;
  /** The object `outcome-LEASE` and the files `runs-LEASE` are there. */
  finish(lease: string): Promise<void>;
  /** Gives a job back; with a fault, the worker leaves the experiment. */
  release(lease: string, fault?: Fault): void;
}

/** Names the code that decides a run's results. Any change to it makes another version, released or not. */
export function engineVersion(): string {
  const root = join(import.meta.dirname!, "../..");
  const patterns = [
    "{world,memory,actors,workers,analysis/experiment,control/nats}/**/*.ts",
    "analysis/{tables/views,tables/open_run,studies/random_mind}.ts",
  ];
  const sources = globSync(patterns, { cwd: root }).map((path) => readFileSync(join(root, path), "utf8"));
  return fingerprint(...sources.map((text) => text.replaceAll("\r", "")).sort()).slice(0, 8);
}

/** Undefined for a message that is not what it should be. */
export function readMessage<T>(schema: z.ZodType<T>, message: { json(): unknown }): T | undefined {
  try {
    return schema.parse(message.json());
  } catch {
    return undefined;
  }
}
