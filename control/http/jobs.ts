import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { InputError } from "../../world/errors.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { shopFiles, shopName } from "../../world/settings/shop_name.ts";
import { newRunName } from "../../workers/run/run.ts";
import { writing } from "../../workers/store/files.ts";
import { SERVER_FOLDER } from "../report/stored_results.ts";
import type { Job, JobRecord } from "./job.ts";
import type { Kind } from "./kinds.ts";
import { isOurs, MARKS } from "./marks.ts";
import type { Policy } from "./policy.ts";
import { conflict, notFound, tooMany } from "./refusals.ts";
import { RunJob } from "./run_job.ts";
import type { Listed } from "./schemas.ts";
import { type Shop, Shops } from "./shops.ts";
import { TaskJob } from "./task_job.ts";

export const MAX_QUEUED = 100;
/** The server's own folders that hold a file for each job. */
const RECORDS = ["jobs", "notebooks", "interviews"];
type JobOf<K extends Kind> = K extends "run" ? RunJob : TaskJob;

export interface QueueOptions {
  /** The folder of runs. */
  runs: string;
  /** How many runs and tasks play at once; the rest wait. */
  atOnce?: number;
  /** The worker threads of each. */
  workers?: number;
}

/** Everything in the folder of runs, whoever made it, and the queue of what is still to be played. */
export class Jobs implements AsyncDisposable {
  readonly shops: Shops;
  readonly #folder: string;
  readonly #jobs = new Map<string, Job>();
  readonly #lock: Deno.FsFile;
  #closed = false;

  constructor(readonly options: QueueOptions, readonly policy: Policy) {
    this.#folder = resolve(options.runs);
    this.#lock = writing(options.runs, () => {
      mkdirSync(this.ownPath("jobs"), { recursive: true });
      return Deno.openSync(this.ownPath("lock"), { write: true, create: true });
    });
    if (!this.#lock.tryLockSync(true)) {
      this.#lock.close();
      throw new InputError(`Another server is serving "${options.runs}": stop it, or choose another --runs.`);
    }
    policy.budget.writeOff();
    this.shops = new Shops(this.ownPath("shops"), policy);
    for (const file of readdirSync(this.ownPath("jobs")).filter((file) => /^[^.].*\.json$/.test(file))) {
      this.#adopt(file.slice(0, -".json".length), JSON.parse(readFileSync(this.ownPath("jobs", file), "utf8")));
    }
  }

  /** The server keeps its own files apart, so that looking at a run never changes the run's folder. */
  ownPath(...parts: string[]): string {
    return join(this.#folder, SERVER_FOLDER, ...parts);
  }

  /** @param scenario The request's, as it was admitted. It may name other files than the shop's. */
  add(record: JobRecord, shop: Shop, scenario: Draft): Job {
    if ([...this.#jobs.values()].filter((job) => job.isQueued).length >= MAX_QUEUED) {
      throw tooMany(`${MAX_QUEUED} jobs are waiting already: try again later.`);
    }
    const [played, own] = [scenario, shop.settings].map((settings) => shopName(shopFiles(settings)));
    const named = played === own ? shop : { ...shop, name: played };
    const job = this.#adopt(newRunName(), { ...record, shop: named, created: new Date().toISOString() });
    job.request({});
    return job;
  }

  /** Newest first. */
  async list(kind: Kind): Promise<Listed[]> {
    const listed: Listed[] = [];
    for (const id of new Set([...this.#jobs.keys(), ...readdirSync(this.#folder)])) {
      const job = this.#find(kind, id);
      if (job) listed.push({ ...job.status(), result: undefined, changes: await job.changes() });
    }
    return listed.sort((a, b) => b.started.localeCompare(a.started));
  }

  /** Those that play or wait to. */
  inUse(): Job[] {
    return [...this.#jobs.values()].filter((job) => job.isLive || job.isQueued || job.hasErrand);
  }

  async remove(job: Job): Promise<void> {
    job.requireOurs();
    if (this.inUse().includes(job)) throw conflict(`This ${job.record.kind} is in use: stop it first.`);
    // Something else may have taken the folder's place since it was listed.
    if (!job.record.settings && !isOurs(job.record.kind, job.folder)) {
      throw conflict(`The folder ${JSON.stringify(job.id)} no longer looks like lmagent's: delete it by hand.`);
    }
    // Moved aside at once, so that nobody finds half of it.
    const bin = this.ownPath("deleted");
    mkdirSync(bin, { recursive: true });
    if (existsSync(job.folder)) renameSync(job.folder, join(bin, crypto.randomUUID()));
    this.#jobs.delete(job.id);
    const paths = [
      ...readdirSync(bin).map((name) => join(bin, name)),
      ...RECORDS.map((name) => this.ownPath(name, `${job.id}.json`)),
    ];
    await Promise.all(paths.map((path) => rm(path, { recursive: true, force: true })));
  }

  get<K extends Kind>(kind: K, id: string): JobOf<K> {
    const job = this.#find(kind, id);
    if (!job) throw notFound(`There is no ${kind} ${JSON.stringify(id)}.`);
    return job;
  }

  #find<K extends Kind>(kind: K, id: string): JobOf<K> | undefined {
    if (/^\.|[/\\\0]/.test(id)) return undefined;
    const folder = join(this.#folder, id);
    const isMarked = existsSync(join(folder, MARKS[kind].file));
    const job = this.#jobs.get(id) ??
      (isMarked && isOurs(kind, folder) ? this.#adopt(id, { kind, wish: "stop" }) : undefined);
    if (job?.record.kind !== kind) return undefined;
    // A job that has been played and has no folder was deleted by hand.
    return isMarked || job.record.settings && (!job.record.played || existsSync(folder)) ? job as JobOf<K> : undefined;
  }

  #adopt(id: string, record: JobRecord): Job {
    const job = new (record.kind === "run" ? RunJob : TaskJob)({
      folder: join(this.#folder, id),
      recordPath: this.ownPath("jobs", `${id}.json`),
      policy: this.policy,
      shops: this.shops,
      workers: this.options.workers,
      reschedule: () => queueMicrotask(() => this.schedule()),
    }, record);
    this.#jobs.set(id, job);
    return job;
  }

  /** Starts what has room. A paused run gives its place to one that waits, and an errand has a place of its own. */
  schedule(): void {
    if (this.#closed) return;
    const all = [...this.#jobs.values()];
    const live = all.filter((job) => job.isLive);
    const yielding = live.filter((job) => job.isLeaving || job.isIdle).sort((a, b) => +b.isLeaving - +a.isLeaving);
    const waiting = all.filter((job) => !job.isLive && (job.isQueued || job.hasErrand));
    let room = (this.options.atOnce ?? 2) - live.length;
    for (const job of waiting.sort((a, b) => (a.record.queuedAtMs ?? 0) - (b.record.queuedAtMs ?? 0))) {
      if (room + Number(job.hasErrand) > 0) {
        room--;
        job.start();
      } else yielding.shift()?.leave();
    }
  }

  /** Stops what is playing, resumably. What is queued or paused stays so for the next start. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#jobs.values()].map((job) => job.leave()));
    this.#lock.close();
  }
}
