import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { HTTPException } from "hono/http-exception";
import { RESULT_FILE } from "../../analysis/experiment/folder.ts";
import { InputError } from "../../world/errors.ts";
import { newRunName } from "../../workers/run/run.ts";
import { writing } from "../../workers/store/files.ts";
import { FILES } from "../../workers/store/layout.ts";
import { ExperimentJob } from "./experiment_job.ts";
import type { Job, JobRecord } from "./job.ts";
import type { Policy } from "./policy.ts";
import { RunJob } from "./run_job.ts";

export const MAX_QUEUED = 100;
const KINDS = { run: RunJob, experiment: ExperimentJob };
type Kind = keyof typeof KINDS;
type JobOf<K extends Kind> = InstanceType<typeof KINDS[K]>;
type StatusOf<K extends Kind> = ReturnType<JobOf<K>["status"]>;

export interface QueueOptions {
  /** The folder of runs. */
  runs: string;
  /** How many runs and experiments play at once; the rest wait. */
  atOnce?: number;
  /** The worker threads of each. */
  workers?: number;
}

/** Everything in the folder of runs, whoever made it, and the queue of what is still to be played. */
export class Jobs implements AsyncDisposable {
  readonly #folder: string;
  readonly #jobs = new Map<string, Job>();
  readonly #lock: Deno.FsFile;
  #closed = false;

  constructor(private readonly options: QueueOptions, readonly policy: Policy) {
    this.#folder = resolve(options.runs);
    this.#lock = writing(options.runs, () => {
      mkdirSync(this.ownPath("jobs"), { recursive: true });
      return Deno.openSync(this.ownPath("lock"), { write: true, create: true });
    });
    if (!this.#lock.tryLockSync(true)) {
      this.#lock.close();
      throw new InputError(`Another server is serving "${options.runs}": stop it, or choose another --runs.`);
    }
    for (const file of readdirSync(this.ownPath("jobs")).filter((file) => /^[^.].*\.json$/.test(file))) {
      this.#adopt(file.slice(0, -".json".length), JSON.parse(readFileSync(this.ownPath("jobs", file), "utf8")));
    }
  }

  /** The server keeps its own files apart, so that looking at a run never changes the run's folder. */
  ownPath(...parts: string[]): string {
    return join(this.#folder, ".server", ...parts);
  }

  add(record: JobRecord): Job {
    if ([...this.#jobs.values()].filter((job) => job.isQueued).length >= MAX_QUEUED) {
      throw new HTTPException(429, { message: `${MAX_QUEUED} jobs are waiting already: try again later.` });
    }
    const job = this.#adopt(newRunName(), { ...record, created: new Date().toISOString() });
    job.request({});
    return job;
  }

  /** The status of each, newest first. */
  list<K extends Kind>(kind: K): StatusOf<K>[] {
    const ids = new Set([...this.#jobs.keys(), ...readdirSync(this.#folder)]);
    const statuses = [...ids].flatMap((id) => this.#find(kind, id)?.status() ?? []) as StatusOf<K>[];
    return statuses.sort((a, b) => b.started.localeCompare(a.started));
  }

  get<K extends Kind>(kind: K, id: string): JobOf<K> {
    const job = this.#find(kind, id);
    if (!job) throw new HTTPException(404, { message: `There is no ${kind} ${JSON.stringify(id)}.` });
    return job;
  }

  #find<K extends Kind>(kind: K, id: string): JobOf<K> | undefined {
    if (/^\.|[/\\\0]/.test(id)) return undefined;
    const known = this.#jobs.get(id);
    const mark = kind === "run" ? FILES.manifest : RESULT_FILE;
    if (existsSync(join(this.#folder, id, mark))) {
      const job = known ?? this.#adopt(id, { kind, wish: "stop" });
      return job.record.kind === kind ? job as JobOf<K> : undefined;
    }
    // A job that has been played and has no folder was deleted by hand.
    return known?.record.kind === kind && known.record.settings && !known.record.played ? known as JobOf<K> : undefined;
  }

  #adopt(id: string, record: JobRecord): Job {
    const job = new KINDS[record.kind]({
      folder: join(this.#folder, id),
      recordPath: this.ownPath("jobs", `${id}.json`),
      policy: this.policy,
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
