// Many machines, as a library. The NATS packages are loaded only once one of these is put to work.
import type { Executor } from "../../analysis/experiment/job.ts";
import type { NatsOptions } from "./spread_jobs.ts";
import type { WorkerOptions } from "./worker.ts";

export type { NatsOptions, WorkerOptions };

/** The `executor` of an experiment or a study that runs on the workers of a NATS server. */
export function natsExecutor(url: string, options: NatsOptions = {}): Executor {
  return async (jobs, workload) => await (await import("./spread_jobs.ts")).spreadJobs(url, jobs, workload, options);
}

/** Lends this machine to the experiments on a NATS server, oldest first, until `signal` aborts. */
export async function worker(url: string, options: WorkerOptions = {}): Promise<void> {
  await (await import("./worker.ts")).serveExperiments(url, options);
}
