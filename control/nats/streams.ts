// What one sitting of an experiment keeps on the server: a queue of jobs, and an object store.
import { statSync } from "node:fs";
import { AckPolicy, JetStreamApiError, RetentionPolicy } from "@nats-io/jetstream";
import { Objm } from "@nats-io/obj";
import { nanos } from "@nats-io/transport-node";
import { InputError } from "../../world/errors.ts";
import type { Job, Workload } from "../../analysis/experiment/job.ts";
import { CONSUMER, ENDINGS, namesOf } from "./protocol.ts";
import type { Server } from "./server.ts";

/** The server drops the data of an experiment that crashed and was never taken up again. */
const MAX_AGE_MS = 30 * 86_400_000;
const PUBLISHED_AT_ONCE = 200;
const QUEUE_BYTES = { least: 1_000_000, perJob: 1000 };
/** A hosted account demands a size, and sets it aside. The largest that it grants is taken. */
const STORE_BYTES = [Infinity, 16e9, 4e9, 1e9, 256e6, 64e6, 16e6];
/** JetStream's "temporarily unavailable", as during an election. Its other errors are refusals. */
const UNAVAILABLE = 10008;
const CLEARING_MS = 30_000;

export async function fillQueue(
  server: Server,
  id: string,
  jobs: Job[],
  worlds: Workload["worlds"],
  silenceMs: number,
  end: AbortSignal,
): Promise<void> {
  const { stream: name, bucket, jobs: subject } = namesOf(id);
  const { manager, jetstream, connection } = server;
  const isCluster = connection.info?.cluster !== undefined;
  const copies = isCluster ? [3, 1] : [1];
  const queues = copies.map((num_replicas) => ({
    name,
    subjects: [subject],
    retention: RetentionPolicy.Workqueue,
    max_age: nanos(MAX_AGE_MS),
    max_bytes: QUEUE_BYTES.least + QUEUE_BYTES.perJob * jobs.length,
    num_replicas,
  }));
  await createFirst(server, queues, (config) => manager.streams.add(config), end);
  const worldBytes = worlds.values().reduce((sum, { file }) => sum + statSync(file).size, 0);
  const stores = copies.flatMap((replicas) =>
    STORE_BYTES.filter((bytes) => bytes > worldBytes)
      .map((bytes) => ({ replicas, ttl: nanos(MAX_AGE_MS), max_bytes: Number.isFinite(bytes) ? bytes : -1 }))
  );
  // The library takes the options apart.
  const store = await createFirst(server, stores, (config) => new Objm(jetstream).create(bucket, { ...config }), end);
  if (isCluster && store.replicas === 1) {
    server.log(`The NATS cluster at ${server.address} grants no replicas, so the loss of one node may stop the work.`);
  }
  await server.persist(() =>
    manager.consumers.add(name, {
      durable_name: CONSUMER,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(silenceMs),
      max_ack_pending: -1,
      max_waiting: 100_000,
    }), end);
  for (let first = 0; first < jobs.length; first += PUBLISHED_AT_ONCE) {
    const some = jobs.slice(first, first + PUBLISHED_AT_ONCE);
    await server.persist(() => Promise.all(some.map(({ id }) => jetstream.publish(subject, id, { msgID: id }))), end);
  }
}

/** Makes a stream with the first of these settings that the server grants. */
async function createFirst<Config>(
  server: Server,
  configs: Config[],
  create: (config: Config) => Promise<unknown>,
  end: AbortSignal,
): Promise<Config> {
  const refusalOf = (config: Config): Promise<Error | undefined> =>
    create(config).then(() => undefined, (error) => {
      if (error instanceof JetStreamApiError && error.code !== UNAVAILABLE) return error;
      throw error;
    });
  let refusal: Error | undefined;
  for (const config of configs) {
    refusal = await server.persist(() => refusalOf(config), end);
    if (!refusal) return config;
  }
  throw new InputError(
    `The NATS server at ${server.address} refuses a stream (${refusal?.message}): allow this account two streams, ` +
      "and storage for the shop and the results.",
  );
}

/** Whether nothing of that sitting is left on the server. */
export async function clearAway(server: Server, id: string): Promise<boolean> {
  if (!server.connected || server.closed.aborted) return false;
  server.connection.publish(ENDINGS, id);
  const { stream, bucket } = namesOf(id);
  const remove = (name: string): Promise<unknown> =>
    server.manager.streams.delete(name).catch((error: Error) => {
      if (error.name !== "StreamNotFoundError") throw error;
    });
  try {
    await server.persist(() => Promise.all([stream, `OBJ_${bucket}`].map(remove)), AbortSignal.timeout(CLEARING_MS));
    return true;
  } catch (error) {
    server.log(`The experiment's data stays on the NATS server until it is run again: ${(error as Error).message}`);
    return false;
  }
}
