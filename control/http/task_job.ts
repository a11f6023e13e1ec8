import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { withoutKeys } from "../../analysis/tables/without_keys.ts";
import { StopError } from "../../world/errors.ts";
import { type Draft, mergeSettings } from "../../world/import/load_scenario.ts";
import { shopName } from "../../world/settings/shop_name.ts";
import { plus } from "../../workers/models/budget.ts";
import { readTally, TALLY_FILES } from "../../workers/models/stored_budget.ts";
import type { OnProgress } from "../../workers/prepare/prepare_world.ts";
import { isBeingWritten } from "../../workers/store/run_folder.ts";
import { Job } from "./job.ts";
import type { TaskKind } from "./kinds.ts";
import type { Player } from "./player.ts";
import { conflict } from "./refusals.ts";
import type { Cost, Results, ResumeOptions, TaskStatus } from "./schemas.ts";
import { TASKS } from "./tasks.ts";

type Result =
  & Results[TaskKind]
  & Partial<Pick<Results["experiment"], "status" | "reason" | "started" | "title" | "model">>;

interface Stored {
  writtenAtMs?: number;
  result?: Result;
  damage?: string;
}

/** An experiment, a forecast, a validation or a study. Stopped, it keeps what it has finished, and goes on from there. */
export class TaskJob extends Job {
  /** Lists ask often, and a result may be megabytes. */
  #stored: Stored = {};
  #files?: string[];

  get #kind(): TaskKind {
    return this.record.kind as TaskKind;
  }

  get isElsewhere(): boolean {
    return !this.isLive && isBeingWritten(this.folder);
  }

  status(): TaskStatus {
    const { folder, record: { settings, created = "", failure, stopped } } = this;
    const { result, damage } = this.#read();
    const written = result && (result.status ?? "done");
    const [atRest, reason]: [TaskStatus["status"], string?] = damage
      ? ["failed", damage]
      : written === "done"
      ? [written]
      : failure
      ? ["failed", failure]
      : written === "running"
      ? ["stopped", "Its process ended."]
      : [written ?? "stopped", result?.reason ?? stopped];
    const tables = join(folder, "tables");
    const elsewhere = this.isElsewhere;
    const status = this.isQueued ? "queued" : this.isLive || elsewhere ? "running" : atRest;
    const study = result && "study" in result ? result.study : settings?.study;
    const kind = study ? `The ${study} study` : this.#kind[0].toUpperCase() + this.#kind.slice(1);
    return {
      ...this.common(),
      name: this.record.name ?? result?.title ?? String(settings?.title ?? kind),
      status,
      reason: status === atRest ? reason : undefined,
      started: result?.started ?? created,
      elsewhere,
      shop: this.record.shop?.name ?? this.#shopName(),
      spent: this.#spent(result),
      folder,
      tables: existsSync(tables) ? readdirSync(tables).flatMap((file) => /^(\w+)\.csv$/.exec(file)?.[1] ?? []) : [],
      result,
    };
  }

  changes(): Promise<string[]> {
    const { result } = this.#read();
    const arms = result && "arms" in result
      ? result.arms.flatMap(({ name, actions }) => actions?.length ? actions : name)
      : undefined;
    return Promise.resolve(arms ?? Object.keys(this.record.settings?.arms ?? {}));
  }

  protected storedRequest(): Draft {
    return TASKS[this.#kind].requestOf?.(this.folder) ?? {};
  }

  #read(): Stored {
    const { resultFile, read } = TASKS[this.#kind];
    const writtenAtMs = statSync(join(this.folder, resultFile), { throwIfNoEntry: false })?.mtimeMs;
    if (writtenAtMs === this.#stored.writtenAtMs) return this.#stored;
    try {
      return this.#stored = { writtenAtMs, result: writtenAtMs ? withoutKeys(read(this.folder)) : undefined };
    } catch (error) {
      return this.#stored = { writtenAtMs, damage: (error as Error).message };
    }
  }

  #shopName(): string {
    try {
      this.#files ??= TASKS[this.#kind].filesOf(this.folder);
    } catch {
      // The status says what is wrong with the folder.
    }
    return this.#files ? shopName(this.#files) : "Not recorded";
  }

  /** The result knows only what had been spent when it was written. */
  #spent(result?: Result): Cost {
    const { spent, reserved } = readTally(join(this.folder, TALLY_FILES.shared));
    const counted = this.isLive || this.isElsewhere ? spent : plus(spent, reserved);
    const { calls, tokens, usd } = result?.model && result.model.tokens >= counted.tokens ? result.model : counted;
    return { calls, tokens, usd: usd || this.context.policy.operator.model.prices && usd === 0 ? usd : null };
  }

  override stop(): Promise<void> {
    this.requireOurs();
    return super.stop();
  }

  resume({ budget }: Pick<ResumeOptions, "budget">): void {
    this.requireOurs();
    this.context.policy.requireCaps(budget);
    let { settings } = this.record;
    if (!settings) throw conflict(`The command line made this ${this.#kind}: give it the folder to go on.`);
    if (budget) settings = mergeSettings(settings, TASKS[this.#kind].isScenario ? { budget } : { base: { budget } });
    this.#admit(settings);
    if (this.status().status !== "done") this.request({ wish: "run", settings, stopped: undefined });
  }

  #admit(settings: Draft): Draft {
    const { policy, shops } = this.context;
    return TASKS[this.#kind].admit(policy, settings, shops.settingsOf(this.record.shop));
  }

  protected async play(player: Player, onProgress: OnProgress): Promise<void> {
    const settings = this.#admit(this.record.settings!);
    if (!existsSync(this.folder)) mkdirSync(this.folder);
    await player.call((worker) => worker.playTask(this.#kind, this.folder, settings, onProgress)).catch((error) => {
      if (!(error instanceof StopError)) throw error;
      this.record.stopped = error.message;
    });
  }
}
