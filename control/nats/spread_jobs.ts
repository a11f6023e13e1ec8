import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, RetentionPolicy } from "@nats-io/jetstream";
import { Objm } from "@nats-io/obj";
import { nanos } from "@nats-io/transport-node";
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
import { CONSUMER, ENDINGS, engineVersion, HEARTBEAT_MS, namesOf } from "./protocol.ts";
import { Server, type ServerOptions } from "./server.ts";

export interface NatsOptions extends ServerOptions {
  /** How long a worker may be silent before its job is delivered to another. By default 30. */
  silenceSeconds?: number;
  /** How long to go without a server, or without a worker, before stopping. By default 120. */
  patienceSeconds?: number;
}

/** Names what is on the server, so that after a crash the next sitting can clear it away. */
const TRACE_FILE = "nats_id.txt";
/** The server drops the data of an experiment that crashed and was never taken up again. */
const MAX_AGE_MS = 30 * 86_400_000;
const PUBLISHED_AT_ONCE = 200;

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
  const { stream, bucket, calls } = namesOf(id);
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
    await fillQueue(server, id, jobs, silenceMs, end.signal);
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
      server.manager.consumers.info(stream, CONSUMER).catch(({ name }: Error) => {
        if (!/^(Stream|Consumer)NotFound/.test(name)) return;
        stop.abort(new StopError(`The NATS server at ${server.address} has lost the queue of jobs.`));
        end.abort(stop.signal.reason);
      });
    }
  } finally {
    clearInterval(watch);
    end.abort();
  }
}

async function fillQueue(server: Server, id: string, jobs: Job[], silenceMs: number, end: AbortSignal): Promise<void> {
  const { stream: name, bucket, jobs: subject } = namesOf(id);
  const { manager, jetstream } = server;
  await server.persist(async () => {
    await new Objm(jetstream).create(bucket, { ttl: nanos(MAX_AGE_MS) });
    const retention = RetentionPolicy.Workqueue;
    await manager.streams.add({ name, subjects: [subject], retention, max_age: nanos(MAX_AGE_MS) });
    await manager.consumers.add(name, {
      durable_name: CONSUMER,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(silenceMs),
      max_ack_pending: -1,
      max_waiting: 100_000,
    });
  }, end);
  for (let first = 0; first < jobs.length; first += PUBLISHED_AT_ONCE) {
    const some = jobs.slice(first, first + PUBLISHED_AT_ONCE);
    await server.persist(() => Promise.all(some.map(({ id }) => jetstream.publish(subject, id, { msgID: id }))), end);
  }
}

/** Whether nothing of that sitting is left on the server. */
async function clearAway({ connected, closed, connection, manager }: Server, id: string): Promise<boolean> {
  if (!connected || closed.aborted) return false;
  connection.publish(ENDINGS, id);
  const { stream, bucket } = namesOf(id);
  const remove = (name: string): Promise<boolean> =>
    manager.streams.delete(name).catch((error: Error) => error.name === "StreamNotFoundError");
  return (await Promise.all([stream, `OBJ_${bucket}`].map(remove))).every(Boolean);
}
