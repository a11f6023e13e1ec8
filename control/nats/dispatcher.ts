import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, linkSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { InputError, StopError } from "../../world/errors.ts";
import type { Spending } from "../../workers/models/budget.ts";
import { Journal } from "../../workers/models/journal.ts";
import { loadPicture } from "../../workers/models/pictures.ts";
import { pack, writeJson, writeWhole, writing } from "../../workers/store/files.ts";
import { FILES } from "../../workers/store/layout.ts";
import { carriedFolder, carriedJournal, mergeJournal } from "../../analysis/experiment/carried_answers.ts";
import type { Job, Outcome, Workload } from "../../analysis/experiment/job.ts";
import { perturb } from "../../analysis/experiment/perturb.ts";
import { runPath } from "../../analysis/experiment/run_job.ts";
import type { Lease, Leases } from "./leases.ts";
import type { Parcels } from "./parcels.ts";
import { jobToSend } from "./portable_job.ts";
import type { Calls, Fault, JournalLines, Settlement } from "./protocol.ts";

/** How often a job may fail, or take its worker down, before the experiment gives up. */
const MAX_SETBACKS = 3;

/** The experiment's side of the protocol: who holds which job, what may be spent, and what comes back. */
export class Dispatcher implements Calls {
  /** The jobs that are not recorded yet. */
  readonly open: Map<Job["id"], Job>;
  /** The workers that have left, each with the fault that it met. */
  readonly faults = new Map<string, Error>();
  readonly #setbacks = new Map<Job["id"], number>();
  readonly #images: Set<string | null>;
  readonly #pictures = new Map<string, Promise<string>>();
  #unreadablePictures = 0;

  /** @param stop Is aborted, here or by the caller, with the reason why no more work is to be done. */
  constructor(
    jobs: Job[],
    private readonly workload: Workload,
    private readonly parcels: Parcels,
    private readonly leases: Leases,
    private readonly stop: AbortController,
    private readonly log: (message: string) => void,
  ) {
    this.open = new Map(jobs.map((job) => [job.id, job]));
    const products = workload.worlds.values().flatMap(({ world }) => world.products);
    this.#images = new Set(products.map(({ image }) => image));
  }

  async claim(worker: string, id: string): ReturnType<Calls["claim"]> {
    const job = this.open.get(id);
    if (!job) return "done";
    const earlier = this.leases.on(job);
    if (earlier && this.leases.isAlive(earlier)) return "refused";
    if (earlier) this.#setBack(earlier, new StopError("It fell silent, as when a machine runs out of memory."));
    if (this.stop.signal.aborted) return "refused";
    const lease = this.leases.grant(worker, job);
    await this.#vital(async () => {
      const { folder } = this.workload;
      const answers = new Map<string, string>();
      for (const index of job.runs.keys()) {
        const carried = carriedJournal(folder, job, index);
        // The experiment may have begun on this machine.
        await mergeJournal(join(folder, runPath(job, index), FILES.journal), carried);
        if (!existsSync(carried)) continue;
        // Opening it drops a line that a crash tore, before more are added.
        Journal.open(carried).close();
        answers.set(relative(carriedFolder(folder, job), carried), carried);
      }
      await this.parcels.put(`job-${lease.id}`, { job: jobToSend(job), answers: answers.size > 0 });
      if (answers.size > 0) await this.parcels.putFiles(`answers-${lease.id}`, answers);
    }, lease);
    return { lease: lease.id };
  }

  heartbeat(id: string, runsDone: number): boolean {
    const lease = this.leases.renew(id);
    if (lease) this.workload.progress(lease.job, Math.min(runsDone, lease.job.runs.length - 1));
    return lease !== undefined && !this.stop.signal.aborted;
  }

  permit(id: string, most: Spending): ReturnType<Calls["permit"]> {
    const lease = this.leases.renew(id);
    if (!lease || this.stop.signal.aborted) return "stop";
    try {
      this.workload.budget.reserve(most);
    } catch (error) {
      // The calls in flight will cost less than is reserved for them.
      if (error instanceof StopError && this.leases.anyCalling) return "wait";
      this.stop.abort(error);
      return "stop";
    }
    lease.calls++;
    return "go";
  }

  /** A call is settled whoever made it, but a job's answers come only from its holder, so that they fit together. */
  keep(id: string, { run, text }: JournalLines, settlement?: Settlement): void {
    const lease = this.leases.renew(id);
    this.#vital(() => {
      if (settlement) {
        if (lease) lease.calls--;
        this.workload.budget.settle(...settlement);
      }
      if (!lease || !text) return;
      const path = carriedJournal(this.workload.folder, lease.job, run);
      writing(path, () => {
        mkdirSync(dirname(path), { recursive: true });
        appendFileSync(path, text);
      });
    }).catch(() => {});
  }

  async picture(image: string, pixels: number): Promise<string> {
    if (!this.#images.has(image)) throw new Error("it is no picture of this shop");
    const key = `${pixels} ${image}`;
    const upload = async (url: string): Promise<string> => {
      const name = `picture-${randomUUID()}`;
      await this.#vital(() => this.parcels.put(name, url));
      return name;
    };
    const unreadable = (error: Error): never => {
      // An `InputError` means that the cache cannot be written, which is no fault of this picture.
      if (error instanceof InputError) this.stop.abort(error);
      else if (++this.#unreadablePictures === 1) {
        this.log("Cannot read some products' pictures, so the model sees their text alone; the workers name them.");
      }
      throw error;
    };
    // A failure is kept too, so that all workers see the same shop.
    if (!this.#pictures.has(key)) this.#pictures.set(key, loadPicture(image, pixels).then(upload, unreadable));
    return await this.#pictures.get(key)!;
  }

  async finish(id: string): Promise<void> {
    const lease = this.leases.renew(id);
    if (!lease) throw new Error("The job has gone to another worker.");
    const { job } = lease;
    await this.#vital(async () => {
      const outcome = await this.parcels.take<Outcome>(`outcome-${id}`);
      const incoming = join(carriedFolder(this.workload.folder, job), id);
      if (job.keep) await this.parcels.takeFiles(`runs-${id}`, incoming);
      this.#placeRuns(job, incoming);
      this.workload.record(job, outcome);
      rmSync(carriedFolder(this.workload.folder, job), { recursive: true, force: true });
      this.open.delete(job.id);
      this.leases.end(lease);
    }, lease);
  }

  release(id: string, fault?: Fault): void {
    const lease = this.leases.renew(id);
    if (!lease) return;
    if (!fault || this.stop.signal.aborted) return this.leases.end(lease);
    const Kind = fault.name === "StopError" ? StopError : InputError;
    this.faults.set(lease.worker, this.#setBack(lease, new Kind(fault.message)));
  }

  /** Takes a job from a worker that could not do it. */
  #setBack(lease: Lease, cause: Error): Error {
    const { job: { id }, worker } = lease;
    this.leases.end(lease);
    const count = (this.#setbacks.get(id) ?? 0) + 1;
    this.#setbacks.set(id, count);
    const times = count > 1 ? ` ${count} times, last` : "";
    cause.message = `Job ${id} failed${times} on worker ${worker}: ${cause.message}`;
    if (count >= MAX_SETBACKS) this.stop.abort(cause);
    else this.log(cause.message);
    return cause;
  }

  /** Makes the run folders what a run on this machine would have left. */
  #placeRuns(job: Job, incoming: string): void {
    for (const [index, { scenario, name, world: key, perturb: perturbation }] of job.runs.entries()) {
      const [from, to] = [incoming, this.workload.folder].map((folder) => join(folder, runPath(job, index)));
      if (!to.endsWith(name)) continue;
      const { world, file } = this.workload.worlds.get(key)!;
      writing(to, () => {
        rmSync(to, { recursive: true, force: true });
        if (!job.keep) return;
        writeJson(join(from, FILES.scenario), scenario);
        if (perturbation) writeWhole(join(from, FILES.world), pack(perturb(world, scenario, perturbation)));
        else linkSync(file, join(from, FILES.world));
        mkdirSync(dirname(to), { recursive: true });
        renameSync(from, to);
      });
    }
  }

  /** Work whose failure, such as a full disk, is no worker's fault and stops the experiment. */
  async #vital(work: () => void | Promise<void>, lease?: Lease): Promise<void> {
    if (lease) lease.busy = true;
    try {
      await work();
    } catch (error) {
      this.stop.abort(error);
      if (lease) this.leases.end(lease);
      throw error;
    } finally {
      if (lease) Object.assign(lease, { busy: false, heardAtMs: performance.now() });
    }
  }
}
