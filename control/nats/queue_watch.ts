import { setTimeout as sleep } from "node:timers/promises";
import { StopError } from "../../world/errors.ts";
import { CONSUMER, HEARTBEAT_MS, namesOf } from "./protocol.ts";
import type { Server } from "./server.ts";

/** A node that has just taken over may not know of the queue at first. */
const MISSES_UNTIL_LOST = 3;

/**
 * Keeps asking after an experiment's queue, since a cluster can lose it with every connection still up. Resolves with
 * the reason to stop, or with none once `end` aborts.
 */
export async function watchQueue(
  server: Server,
  id: string,
  patienceMs: number,
  end: AbortSignal,
): Promise<StopError | undefined> {
  const queue = `queue of jobs on ${server.address}`;
  let answeredAtMs = performance.now();
  let [misses, isFailing] = [0, false];
  for (; !end.aborted; await sleep(HEARTBEAT_MS, null, { signal: end }).catch(() => {})) {
    if (!server.connected) continue;
    const error = await server.manager.consumers.info(namesOf(id).stream, CONSUMER).then(() => {}, (e: Error) => e);
    if (end.aborted || !server.connected) continue;
    if (error && !isFailing) server.log(`The ${queue} does not answer (${error.message}); waiting for it.`);
    if (!error && isFailing) server.log(`The ${queue} answers again.`);
    isFailing = error !== undefined;
    if (!error) answeredAtMs = performance.now();
    misses = error && /^(Stream|Consumer)NotFound/.test(error.name) ? misses + 1 : 0;
    if (misses === MISSES_UNTIL_LOST) {
      return new StopError(`The NATS server at ${server.address} has lost the queue of jobs.`);
    }
    if (error && performance.now() - Math.max(answeredAtMs, server.changedAtMs) > patienceMs) {
      return new StopError(`The ${queue} has not answered for ${patienceMs / 1000} s (${error.message}).`);
    }
  }
}
