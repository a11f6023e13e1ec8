import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { availableParallelism, hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../world/errors.ts";
import { modelSettings } from "../../world/settings/model.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { Pool } from "../../workers/pool/pool.ts";
import { cacheFolder, makeCacheFolder } from "../../workers/store/cache.ts";
import { lockFolder } from "../../workers/store/lock.ts";
import {
  ENDINGS,
  engineVersion,
  type Greeting,
  HEARTBEAT_MS,
  type Offer,
  OFFERS,
  offerSchema,
  readMessage,
} from "./protocol.ts";
import { Server, type ServerOptions } from "./server.ts";
import { JobTaker, type Machine } from "./job_taker.ts";

export interface WorkerOptions extends ServerOptions {
  /** Threads; by default one for each core. */
  workers?: number;
  /** This machine's model server. By default OPENAI_BASE_URL, or else OpenAI; never one that a job names. */
  baseUrl?: string;
  /** Gives back the jobs in hand, and ends. */
  signal?: AbortSignal;
}

/** No new job is taken from an experiment that has been silent for this long. */
const UNHEARD_MS = 5 * HEARTBEAT_MS;

interface Known {
  offer: Offer;
  heardAtMs: number;
  /** Aborted once the experiment is over, or has been silent for too long. */
  gone: AbortController;
  declined: boolean;
}

/** Answers every offer, and takes the jobs of each experiment in turn. */
export async function serveExperiments(url: string, options: WorkerOptions): Promise<void> {
  const { workers = availableParallelism(), baseUrl, environment } = options;
  parseSettings(modelSettings, { baseUrl }, "model");
  const { size: threads } = new Pool(workers);
  await using server = await Server.open(url, options);
  using scratch = takeScratchFolder();
  const signal = AbortSignal.any([server.closed, ...options.signal ? [options.signal] : []]);
  const greeting: Greeting = { worker: `${hostname()}-${randomUUID().slice(0, 6)}`, version: engineVersion() };
  const machine: Machine = {
    server,
    name: greeting.worker,
    folder: scratch.path,
    threads,
    baseUrl,
    environment,
    signal,
  };
  const known = new Map<string, Known>();
  const forget = (id: string): void => {
    known.get(id)?.gone.abort();
    known.delete(id);
  };
  server.connection.subscribe(ENDINGS, { callback: (error, message) => error ? undefined : forget(message.string()) });
  server.connection.subscribe(OFFERS, {
    callback(error, message) {
      if (error) return server.log(`Cannot hear of experiments: ${error.message}`);
      const offer = readMessage(offerSchema, message);
      if (!offer) return;
      const foreign = offer.version !== greeting.version;
      if (!known.has(offer.id)) {
        if (foreign) server.log(`Passing over an experiment of version ${offer.version}.`);
        known.set(offer.id, { offer, heardAtMs: 0, gone: new AbortController(), declined: foreign });
      }
      const experiment = Object.assign(known.get(offer.id)!, { heardAtMs: performance.now() });
      if (foreign || !experiment.declined) message.respond(JSON.stringify(greeting));
    },
  });
  const watch = setInterval(() => {
    for (const [id, { offer, heardAtMs }] of known) {
      if (performance.now() - heardAtMs > (signal.aborted ? UNHEARD_MS : offer.patienceMs)) forget(id);
    }
  }, HEARTBEAT_MS);
  try {
    await server.connection.flush();
    server.log(`Worker ${machine.name}, version ${greeting.version}, is waiting for jobs from ${server.address}.`);
    for (; !signal.aborted; await sleep(20)) {
      for (const experiment of known.values()) {
        const isHeard = (): boolean => performance.now() - experiment.heardAtMs < UNHEARD_MS;
        if (experiment.declined || !isHeard() || signal.aborted) continue;
        setMaxListeners(0, experiment.gone.signal);
        experiment.declined = !await new JobTaker(machine, experiment.offer, experiment.gone.signal, isHeard).work();
      }
    }
    server.closed.throwIfAborted();
  } finally {
    clearInterval(watch);
  }
}

/** Each worker on a machine locks a folder of the cache, so the next to start clears what a killed one left. */
function takeScratchFolder(): { path: string } & Disposable {
  for (let slot = 1;; slot++) {
    const folder = makeCacheFolder(join(cacheFolder(), "workers", String(slot)));
    try {
      const lock = lockFolder(folder);
      const path = join(folder, "scratch");
      rmSync(path, { recursive: true, force: true });
      return { path, [Symbol.dispose]: () => lock.close() };
    } catch (error) {
      const taken = error instanceof InputError && error.message.startsWith("Another process");
      if (!taken) throw error;
    }
  }
}
