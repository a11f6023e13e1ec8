import { basename } from "node:path";
import { proxy } from "comlink";
import type { Draft } from "../../world/import/load_scenario.ts";
import type { OnProgress } from "../../workers/prepare/prepare_world.ts";
import type { RunSummary } from "../../workers/run/summary.ts";
import { writeJson } from "../../workers/store/files.ts";
import type { Kind } from "./kinds.ts";
import { Player } from "./player.ts";
import type { Policy } from "./policy.ts";
import { conflict } from "./refusals.ts";
import type { Activity, JobRequest, JobStatus, ResumeOptions } from "./schemas.ts";
import type { Shop, Shops } from "./shops.ts";

/** What the server knows of a job beyond its folder. It is saved at every change, and so survives a restart. */
export interface JobRecord {
  kind: Kind;
  name?: string;
  created?: string;
  /** As the request gave them. A folder that the command line made has none. */
  settings?: Draft;
  form?: string;
  /** As it was when the request came. */
  shop?: Shop;
  /** Caps that a run was given after its start. */
  budget?: ResumeOptions["budget"];
  wish: "run" | "pause" | "stop";
  /** When it joined the queue, while it waits there. */
  queuedAtMs?: number;
  paceSeconds?: number;
  /** Whether it has made its folder. */
  played?: boolean;
  failure?: string;
  /** Why a task stopped that writes no result until it is done. */
  stopped?: string;
  seconds?: RunSummary["seconds"];
}

export interface JobContext {
  folder: string;
  recordPath: string;
  policy: Policy;
  shops: Shops;
  workers?: number;
  /** Tells the queue that a job may want a thread, or has given one up. */
  reschedule(): void;
}

/** Work that waits in the server's queue, then takes a thread of its own. */
export abstract class Job {
  readonly id: string;
  protected player?: Player;
  /** The player has been told to stop, and has yet to end. */
  protected leaving = false;
  protected activity?: Activity;
  #change = Promise.withResolvers<void>();
  #ended: Promise<void> = Promise.resolve();

  constructor(protected readonly context: JobContext, readonly record: JobRecord) {
    this.id = basename(context.folder);
  }

  protected abstract play(player: Player, onProgress: OnProgress): Promise<void>;

  abstract status(): JobStatus;

  /** What it changes in the shop, in words. */
  abstract changes(): Promise<string[]>;

  /** Whether another process is playing it. */
  abstract get isElsewhere(): boolean;

  /** The settings in its folder. */
  protected abstract storedRequest(): Draft;

  requestAgain(): JobRequest {
    const { settings = this.storedRequest(), shop, form, paceSeconds } = this.record;
    return { name: this.status().name, shopId: shop?.id, settings, form, paceSeconds };
  }

  protected common(): Pick<JobStatus, "id" | "shopId" | "outdated" | "activity" | "pending"> {
    const { wish, shop } = this.record;
    const pending = this.isLive && !this.isIdle && wish !== "run" ? wish : undefined;
    const outdated = shop !== undefined && this.context.shops.wasCorrected(shop);
    return { id: this.id, shopId: shop?.id, outdated, activity: this.activity, pending };
  }

  requireOurs(): void {
    if (this.isElsewhere) throw conflict(`Another process is playing this ${this.record.kind}: stop it there.`);
  }

  get folder(): string {
    return this.context.folder;
  }

  get isLive(): boolean {
    return this.player !== undefined;
  }

  get isLeaving(): boolean {
    return this.leaving;
  }

  get isQueued(): boolean {
    return this.record.queuedAtMs !== undefined;
  }

  /** Whether it holds a thread and does nothing with it. */
  get isIdle(): boolean {
    return false;
  }

  /** Whether it needs a thread for a moment, while a request waits. */
  get hasErrand(): boolean {
    return false;
  }

  /** Settles at the next change. */
  changed(): Promise<void> {
    return this.#change.promise;
  }

  start(): void {
    const player = this.player = new Player(this.context.policy, this.context.workers);
    const onProgress: OnProgress = (task, done, total) => {
      this.activity = { task, done, total };
      this.notify();
    };
    this.#ended = this.#playToEnd(player, proxy(onProgress)).catch((error) => console.error(error));
  }

  async #playToEnd(player: Player, onProgress: OnProgress): Promise<void> {
    try {
      const playing = this.play(player, onProgress);
      await Promise.all([playing, Promise.try(() => this.update({ queuedAtMs: undefined, failure: undefined }))]);
      this.record.played = true;
    } catch (error) {
      Object.assign(this.record, { failure: (error as Error).message, wish: "stop", queuedAtMs: undefined });
    }
    player[Symbol.dispose]();
    this.player = this.activity = undefined;
    this.leaving = false;
    this.update({});
  }

  /** Gives up the thread, resumably. Settles once it has. */
  leave(): Promise<void> {
    if (this.player) {
      this.leaving = true;
      this.player.call((worker) => worker.stop()).catch(() => {});
      this.notify();
    }
    return this.#ended;
  }

  stop(): Promise<void> {
    const ended = this.leave();
    this.update({ wish: "stop", queuedAtMs: undefined });
    return ended;
  }

  /** Records a wish that needs a thread, and joins the queue unless there is one. */
  request(change: Partial<JobRecord>): void {
    const queuedAtMs = this.player && !this.leaving ? undefined : this.record.queuedAtMs ?? Date.now();
    this.update({ ...change, queuedAtMs });
  }

  update(change: Partial<JobRecord>): void {
    Object.assign(this.record, change);
    this.notify();
    this.context.reschedule();
    writeJson(this.context.recordPath, this.record);
  }

  protected notify(): void {
    this.#change.resolve();
    this.#change = Promise.withResolvers();
  }
}
