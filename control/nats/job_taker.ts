import { rmSync } from "node:fs";
import { join } from "node:path";
import type { JsMsg } from "@nats-io/jetstream";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { Pool } from "../../workers/pool/pool.ts";
import { unpack, writeWhole } from "../../workers/store/files.ts";
import { FILES } from "../../workers/store/layout.ts";
import { carriedFolder } from "../../analysis/experiment/carried_answers.ts";
import type { Job, Workload } from "../../analysis/experiment/job.ts";
import { runJob, runPath } from "../../analysis/experiment/run_job.ts";
import { type Call, caller, faultOf } from "./calls.ts";
import { filesUnder, Parcels } from "./parcels.ts";
import { admitJob } from "./portable_job.ts";
import { CONSUMER, HEARTBEAT_MS, namesOf, type Offer } from "./protocol.ts";
import { RemoteBudget } from "./remote_budget.ts";
import { type Server, type ServerOptions, unlessStalled } from "./server.ts";

export interface Machine extends Pick<ServerOptions, "environment"> {
  server: Server;
  name: string;
  /** For work in progress. A job taker leaves nothing in it. */
  folder: string;
  threads: number;
  baseUrl?: string;
  signal: AbortSignal;
}

type StoredWorld = Workload["worlds"] extends Map<string, infer Stored> ? Stored : never;

/** A machine's work for one experiment, for as long as its queue has jobs. */
export class JobTaker {
  readonly #call: Call;
  readonly #worlds = new Map<string, Promise<StoredWorld>>();
  #parcels!: Parcels;
  #failed = false;
  #inHand = 0;

  /** @param gone Aborts when nothing more can be said to the experiment. */
  constructor(
    private readonly machine: Machine,
    private readonly offer: Offer,
    private readonly gone: AbortSignal,
    private readonly isHeard: () => boolean,
  ) {
    this.#call = caller(machine.server, namesOf(offer.id).calls, gone);
  }

  /** False if something failed here. The fault may lie with this machine, so the other jobs are left to others. */
  async work(): Promise<boolean> {
    const { server, threads, folder } = this.machine;
    const lanes = Math.min(threads, this.offer.jobsAtOnce);
    const giveUp = (error: Error): void => {
      if (this.gone.aborted) return;
      this.#failed = true;
      server.log(`Leaving an experiment: ${error.message}`);
    };
    await Promise.all(Array.from({ length: lanes }, () => this.#lane(Math.floor(threads / lanes)).catch(giveUp)));
    rmSync(folder, { recursive: true, force: true });
    return !this.#failed;
  }

  async #lane(threads: number): Promise<void> {
    const { server, signal } = this.machine;
    const { stream, bucket } = namesOf(this.offer.id);
    const queue = await server.persist(() => server.jetstream.consumers.get(stream, CONSUMER), this.gone);
    this.#parcels = await Parcels.open(server, bucket, this.gone);
    const pool = new Pool(threads);
    try {
      while (!this.#failed && !signal.aborted && this.isHeard()) {
        const message = await server.persist(() => unlessStalled(queue.next({ expires: 1000 })), this.gone);
        if (!message && this.#inHand === 0) return;
        if (!message) continue;
        this.#inHand++;
        const holding = setInterval(() => server.closed.aborted || message.working(), HEARTBEAT_MS / 2);
        await this.#take(message, pool).finally(() => {
          clearInterval(holding);
          this.#inHand--;
        });
      }
    } finally {
      pool.close();
    }
  }

  async #take(message: JsMsg, pool: Pool): Promise<void> {
    const { name, server, signal } = this.machine;
    if (this.#failed || signal.aborted) return message.nak();
    const claim = await this.#call("claim", name, message.string());
    if (claim === "done") return message.ack();
    if (claim === "refused") return message.nak(HEARTBEAT_MS);
    const { lease } = claim;
    const recalled = new AbortController();
    const stop = AbortSignal.any([recalled.signal, signal, this.gone]);
    const budget = new RemoteBudget(this.#call, lease, recalled, stop);
    const heartbeat = setInterval(() => budget.heartbeat(), HEARTBEAT_MS);
    const folder = join(this.machine.folder, lease);
    try {
      server.log(`Job ${message.string()} begun.`);
      await this.#do(lease, folder, pool, budget, stop);
      message.ack();
      server.log(`Job ${message.string()} done.`);
    } catch (error) {
      const fault = stop.aborted ? undefined : faultOf(error);
      this.#failed ||= fault !== undefined;
      server.log(`Job ${message.string()} ${fault ? `failed: ${fault.message}` : "given back."}`);
      await budget.flush();
      await this.#call("release", lease, fault);
      message.nak();
    } finally {
      clearInterval(heartbeat);
      rmSync(folder, { recursive: true, force: true });
    }
  }

  async #do(lease: string, folder: string, pool: Pool, budget: RemoteBudget, signal: AbortSignal): Promise<void> {
    const { baseUrl, environment, server } = this.machine;
    const parcels = this.#parcels;
    const sent = await parcels.take<{ job: unknown; answers: boolean }>(`job-${lease}`);
    const job = admitJob(sent.job, baseUrl);
    if (sent.answers) await parcels.takeFiles(`answers-${lease}`, carriedFolder(folder, job));
    const worlds: Workload["worlds"] = new Map();
    for (const { world: key } of job.runs) worlds.set(key, await this.#world(key));
    budget.follow(job.runs.map((_, index) => join(folder, runPath(job, index), FILES.journal)));
    const outcome = await runJob(job, {
      folder,
      worlds,
      pool,
      budget,
      signal,
      environment,
      userBaseUrl: baseUrl,
      warn: server.log,
      progress: (_, runsDone) => budget.moveOn(runsDone),
      loadPicture: (image, pixels) => this.#picture(image, pixels),
    });
    await budget.flush();
    await parcels.put(`outcome-${lease}`, outcome);
    if (job.keep) await parcels.putFiles(`runs-${lease}`, runFiles(folder, job));
    await this.#call("finish", lease);
  }

  #world(key: string): Promise<StoredWorld> {
    const download = async (): Promise<StoredWorld> => {
      const bytes = await this.#parcels.getBytes(`world-${key}`);
      const file = join(this.machine.folder, `${key}.cbor`);
      writeWhole(file, bytes);
      return { world: unpack<World>(bytes), file };
    };
    if (!this.#worlds.has(key)) this.#worlds.set(key, download());
    return this.#worlds.get(key)!;
  }

  /** A picture's path or address is only ever a name here: the experiment reads it. */
  async #picture(image: string, pixels: number): Promise<string> {
    const url = unpack<string>(await this.#parcels.getBytes(await this.#call("picture", image, pixels)));
    // Anything else could make the model server fetch an address.
    if (/^data:image\/jpeg;base64,/.test(url)) return url;
    throw new InputError("Cannot use a picture that was sent: expected a JPEG.");
  }
}

/** The experiment has the world already. */
function runFiles(folder: string, job: Job): Map<string, string> {
  const paths = job.runs.flatMap((_, index) => {
    const run = runPath(job, index).replaceAll("\\", "/");
    return filesUnder(join(folder, run)).filter((path) => path !== FILES.world).map((path) => `${run}/${path}`);
  });
  return new Map(paths.map((path) => [path, join(folder, path)]));
}
