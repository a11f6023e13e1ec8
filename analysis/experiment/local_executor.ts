import { availableParallelism } from "node:os";
import { Pool } from "../../workers/pool/pool.ts";
import type { ModelOptions } from "../../workers/run/model_services.ts";
import type { Executor, Job } from "./job.ts";
import { runJob } from "./run_job.ts";

/** Jobs go side by side only while their societies together stay this small, so that memory does not run out. */
const AGENTS_AT_ONCE = 400_000;

/** The most of these jobs that one machine should run side by side. */
export function jobsAtOnce(jobs: Job[]): number {
  const scenarios = jobs.flatMap(({ runs }) => runs.map(({ scenario }) => scenario));
  const largest = scenarios.reduce((most, { agents }) => Math.max(most, agents), 1);
  // One run keeps a model server as busy as `model.concurrency` allows.
  const paid = scenarios.some(({ mind }) => mind.kind !== "local");
  return paid ? 1 : Math.max(1, Math.min(jobs.length, Math.floor(AGENTS_AT_ONCE / largest)));
}

/** Runs jobs on this machine. Small runs gain more from going side by side than from being split among workers. */
export function localExecutor(workers = availableParallelism(), models: ModelOptions = {}): Executor {
  return async (jobs, workload) => {
    const lanes = Math.max(1, Math.min(workers, jobsAtOnce(jobs)));
    const failure = new AbortController();
    const signal = AbortSignal.any([failure.signal, ...workload.signal ? [workload.signal] : []]);
    const waiting = jobs.toReversed();
    await Promise.all(Array.from({ length: lanes }, async () => {
      const pool = new Pool(lanes === 1 ? workers : Math.floor(workers / lanes));
      try {
        for (let job = waiting.pop(); job; job = waiting.pop()) {
          workload.record(job, await runJob(job, { ...workload, ...models, pool, signal }));
        }
      } catch (error) {
        failure.abort(error);
      } finally {
        pool.close();
      }
    }));
    failure.signal.throwIfAborted();
  };
}
