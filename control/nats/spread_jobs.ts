import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StopError } from "../../world/errors.ts";
import { writeWhole } from "../../workers/store/files.ts";
import type { Job, Workload } from "../../analysis/experiment/job.ts";
import { jobsAtOnce } from "../../analysis/experiment/local_executor.ts";
import { answerCalls } from "./calls.ts";
import { KnownWorkers } from "./known_workers.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Leases } from "./leases.ts";
import { Parcels } from "./parcels.ts";
import { requirePortable } from "./portable_job.ts";
import { engineVersion, HEARTBEAT_MS, namesOf } from "./protocol.ts";
import { watchQueue } from "./queue_watch.ts";
import { Server, type ServerOptions } from "./server.ts";
import { clearAway, fillQueue } from "./streams.ts";

export interface NatsOptions extends ServerOptions {
  /** How long a worker may be silent before its job is delivered to another. By default 30. */
  silenceSeconds?: number;
  /** How long to go without a server, or without a worker, before stopping. By default 120. */
  patienceSeconds?: number;
}

/** Names what is on the server, so that after a crash the next sitting can clear it away. */
const TRACE_FILE = "nats_id.txt";

/** Runs jobs on the machines that `worker` has lent to this NATS server. */
export async function spreadJobs(url: string, jobs: Job[], workload: Workload, options: NatsOptions): Promise<void> {
  requirePortable(jobs);
  const trace = join(workload.folder, TRACE_FILE);
  if (jobs.length === 0 && !existsSync(trace)) return;
  await using server = await Server.open(url, options);
  if (existsSync(trace)) await clearAway(server, readFileSync(trace, "utf8"));
  const id = randomUUID();
  writeWhole(trace, id);
  try {
    await sit(server, id, jobs, workload, options);
  } finally {
    // The calls that lost workers had in flight.
    workload.budget.writeOff();
    if (await clearAway(server, id)) rmSync(trace);
  }
}

/** Queues the jobs and serves the workers until all are done, or until there is a reason to stop. */
async function sit(server: Server, id: string, jobs: Job[], workload: Workload, options: NatsOptions): Promise<void> {
  const [silenceMs, patienceMs] = [1000 * (options.silenceSeconds ?? 30), 1000 * (options.patienceSeconds ?? 120)];
  const { bucket, calls } = namesOf(id);
  // After `stop`, calls in flight and finished jobs still come in. After `end`, nothing does.
  const [stop, end] = [new AbortController(), new AbortController()];
  setMaxListeners(0, end.signal);
  const leases = new Leases(server, silenceMs);
  const watch = setInterval(() => {
    if (workload.signal?.aborted) stop.abort(new StopError("It was asked to stop."));
    if (server.closed.aborted) stop.abort(server.closed.reason);
    if (!server.connected && performance.now() - server.changedAtMs > patienceMs) {
      stop.abort(new StopError(`The NATS server at ${server.address} has been gone for ${patienceMs / 1000} s.`));
    }
    if (stop.signal.aborted && !(server.connected && leases.anyAlive)) end.abort(stop.signal.reason);
  }, 50);
  try {
    await fillQueue(server, id, jobs, workload.worlds, silenceMs, end.signal);
    watchQueue(server, id, patienceMs, end.signal).then((reason) => {
      if (reason) { for (const each of [stop, end]) each.abort(reason); }
    });
    const parcels = await Parcels.open(server, bucket, end.signal);
    for (const [key, { file }] of workload.worlds) await parcels.putBytes(`world-${key}`, readFileSync(file));
    const dispatcher = new Dispatcher(jobs, workload, parcels, leases, stop, server.log);
    answerCalls(server, calls, dispatcher, 2 * patienceMs);
    const workers = new KnownWorkers(server, {
      id,
      version: engineVersion(),
      jobsAtOnce: jobsAtOnce(jobs),
      patienceMs,
    });
    for (let beatAtMs = -Infinity; dispatcher.open.size > 0; await sleep(10)) {
      end.signal.throwIfAborted();
      if (!server.connected || server.closed.aborted || performance.now() - beatAtMs < HEARTBEAT_MS) continue;
      beatAtMs = performance.now();
      const shortage = workers.muster(dispatcher.faults, leases.anyAlive);
      if (shortage) stop.abort(shortage);
    }
  } finally {
    clearInterval(watch);
    end.abort();
  }
}
