import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { proxy } from "comlink";
import { viewsOf } from "../../analysis/tables/views.ts";
import { InputError } from "../../world/errors.ts";
import { type Draft, mergeSettings } from "../../world/import/load_scenario.ts";
import type { Intervention } from "../../world/settings/intervention.ts";
import { parseScenario, type Settings } from "../../world/settings/scenario.ts";
import { shopFiles, shopName } from "../../world/settings/shop_name.ts";
import { emptyAccount } from "../../workers/models/ledger.ts";
import { DEFAULT_AGENTS, type OnProgress } from "../../workers/prepare/prepare_world.ts";
import { type RunSpending, spendingOf } from "../../workers/run/run_spending.ts";
import { type RunState, summarise } from "../../workers/run/summary.ts";
import { FILES, tablesOf } from "../../workers/store/layout.ts";
import { isBeingWritten, readRun, type StoredRun } from "../../workers/store/run_folder.ts";
import { describeChanges, endIntervention } from "./interventions.ts";
import { Job } from "./job.ts";
import type { Player } from "./player.ts";
import { roundsOf } from "./policy.ts";
import { conflict } from "./refusals.ts";
import type { JobRequest, ResumeOptions, RunStatus } from "./schemas.ts";

/** A round that takes longer than this is followed by a checkpoint in any case. */
const VISITOR_WAITS_MS = 8000;

/** A run that can be paused, stepped, resumed and intervened in, whether or not it has a thread just now. */
export class RunJob extends Job {
  #steps = 0;
  /** More rounds than the stored run has, asked for with `resume`. */
  #rounds?: number;
  /** The player has reached its first round, and so can take an intervention. */
  #open = false;
  #resting = false;
  /** It is between rounds, and its checkpoint and memories are those of the last one. */
  #saved = false;
  /** Requests that hold it between rounds, to look at an agent. */
  #visitors = 0;
  #described = { key: "[]", changes: [] as string[] };
  readonly #errands: { input: object; answer: PromiseWithResolvers<Intervention> }[] = [];

  get #hasBegun(): boolean {
    return existsSync(join(this.folder, FILES.manifest));
  }

  override get isIdle(): boolean {
    return this.isLive && this.#resting && this.record.wish !== "run" && this.#steps === 0;
  }

  override get hasErrand(): boolean {
    return this.#errands.length > 0;
  }

  get isElsewhere(): boolean {
    return !this.isLive && isBeingWritten(this.folder);
  }

  stored(): StoredRun {
    if (!this.#hasBegun) throw conflict(`The run ${this.id} has not started yet.`);
    return readRun(this.folder);
  }

  status(): RunStatus {
    const { name, shop, wish, failure, paceSeconds = 0, seconds } = this.record;
    const { state, settings, spent } = this.#read();
    const held = wish === "pause" ? "paused" : "stopped";
    const status = this.isQueued
      ? "queued"
      : this.isLive
      ? this.isIdle ? held : "running"
      : state.status !== "stopped"
      ? state.status
      : failure
      ? "failed"
      : held;
    const reason = status === "failed" || status === "stopped" ? failure ?? state.reason : undefined;
    return {
      ...this.common(),
      ...{ name, ...state, status, reason, paceSeconds, seconds, spent },
      elsewhere: this.isElsewhere,
      shop: shop?.name ?? shopName(shopFiles(settings)),
      budget: settings.budget,
      tables: [...tablesOf(settings), ...Object.keys(viewsOf(settings))],
      interventions: settings.interventions.length,
    };
  }

  #read(): { state: RunState; settings: Settings; spent: RunSpending } {
    let damage: string | undefined;
    try {
      const run = this.#hasBegun && readRun(this.folder);
      if (run) return { state: summarise(run), settings: run.scenario, spent: spendingOf(this.folder) };
    } catch (error) {
      damage = (error as Error).message;
    }
    const settings = parseScenario(mergeSettings(this.context.policy.operator, this.record.settings ?? {}));
    const { agents = DEFAULT_AGENTS, seed, mind } = settings;
    const state: RunState = {
      ...{ round: 0, turns: 0, events: 0, messages: 0, purchases: 0, digest: "", modelByPurpose: {} },
      ...{ folder: this.folder, started: this.record.created ?? "", agents, seed, mind: mind.kind },
      rounds: roundsOf(settings),
      status: damage ? "failed" : "stopped",
      reason: damage,
      model: { ...emptyAccount(), questions: 0, fallbacks: 0 },
    };
    const nothing = { calls: 0, tokens: 0, usd: null };
    return { state, settings, spent: { ...nothing, interviews: nothing } };
  }

  async changes(): Promise<string[]> {
    const { state: { digest }, settings: { interventions } } = this.#read();
    const key = JSON.stringify(interventions);
    if (key === this.#described.key) return this.#described.changes;
    const changes = await describeChanges(interventions, digest && this.folder);
    if (digest) this.#described = { key, changes };
    return changes;
  }

  protected storedRequest(): Draft {
    const { model: _model, budget: _budget, ...scenario } = this.stored().scenario;
    return scenario;
  }

  /** A copy has the interventions that were made while this one played. */
  override requestAgain(): JobRequest {
    const request = super.requestAgain();
    const { interventions } = this.#read().settings;
    return {
      ...request,
      settings: { ...request.settings, interventions: interventions.length ? interventions : undefined },
    };
  }

  pause(): void {
    this.#steps = 0;
    if (this.isLive || this.isQueued) this.update({ wish: "pause" });
    else this.requireOurs();
  }

  step(): void {
    if (!this.#mayGoOn()) throw conflict("The run has played all its rounds: resume it with more `rounds`.");
    this.#steps++;
    this.request({ wish: "pause" });
  }

  resume({ rounds, budget, paceSeconds = this.record.paceSeconds }: ResumeOptions): void {
    this.context.policy.requireCaps(budget);
    if (!this.#mayGoOn(rounds)) return;
    // A thread that is playing has its number of rounds and its caps already.
    if (rounds !== undefined || budget) this.leave();
    this.#rounds = rounds ?? this.#rounds;
    this.#steps = 0;
    this.request({ wish: "run", paceSeconds, ...budget && { budget: { ...this.record.budget, ...budget } } });
  }

  override async stop(): Promise<void> {
    this.requireOurs();
    const isQuick = this.isIdle;
    this.#steps = 0;
    const ended = super.stop();
    if (isQuick) await ended;
  }

  /** Settles once the intervention is checked and stored. */
  intervene(input: object): Promise<Intervention> {
    if (this.#open && !this.leaving) {
      return this.player!.call((worker) => worker.intervene(input)).finally(() => this.notify());
    }
    if (!this.isLive) this.stored();
    if (!this.#mayGoOn()) throw conflict("The run has no round left to intervene in.");
    const answer = Promise.withResolvers<Intervention>();
    this.#errands.push({ input, answer });
    this.context.reschedule();
    return answer.promise;
  }

  /** Removes an intervention that has not begun, and ends any other with the last round played. */
  async endIntervention(index: number): Promise<void> {
    this.requireOurs();
    const plan = JSON.stringify(this.stored().scenario.interventions);
    const wasLive = this.isLive;
    // A thread that is playing has its interventions already.
    await this.leave();
    try {
      await endIntervention(this.folder, index, plan);
    } finally {
      if (wasLive && this.record.wish === "run") this.request({});
      this.notify();
    }
  }

  /** Does some work on the run's agents as they now are, and holds the run between rounds meanwhile. */
  async whileStill<T>(work: () => Promise<T>): Promise<T> {
    this.#visitors++;
    this.notify();
    try {
      let waited = false;
      const patience = sleep(VISITOR_WAITS_MS, null, { ref: false }).then(() => waited = true);
      while (this.isLive && !this.#saved && !waited) await Promise.race([this.changed(), patience]);
      return await work();
    } finally {
      this.#visitors--;
      this.notify();
    }
  }

  #mayGoOn(rounds = this.#rounds): boolean {
    if (!this.#hasBegun) {
      if (rounds !== undefined) this.stored();
      return true;
    }
    this.requireOurs();
    const { scenario, manifest } = this.stored();
    rounds ??= scenario.rounds;
    if (rounds < manifest.round) throw new InputError(`Cannot end at round ${rounds}: ${manifest.round} are done.`);
    this.context.policy.admitStored({ ...scenario, rounds });
    return manifest.status !== "done" || rounds > manifest.round;
  }

  protected async play(player: Player, onProgress: OnProgress): Promise<void> {
    // Started for an errand alone, it stays as it was: paused or stopped.
    this.#resting = !this.isQueued;
    if (this.#resting && this.record.wish === "run") this.record.wish = "stop";
    let refusal: Error = conflict("The run has no round left to intervene in.");
    try {
      const what = this.#assignment();
      const between = proxy(() => this.#betweenRounds(player));
      const { seconds } = await player.call((worker) => worker.playRun(this.folder, what, onProgress, between));
      if (!this.isQueued && !this.leaving) this.record.wish = "stop";
      this.record.seconds = seconds;
    } catch (error) {
      this.leaving = false;
      throw refusal = error as Error;
    } finally {
      this.#open = this.#saved = false;
      if (!this.leaving) {
        this.#steps = 0;
        for (const { answer } of this.#errands.splice(0)) answer.reject(refusal);
      }
      // From here on a request must queue the run again.
      this.leaving = true;
    }
  }

  #assignment() {
    const { policy, shops } = this.context;
    const { settings, shop, budget: raised } = this.record;
    if (this.#hasBegun) {
      // A run that the operator's cap stopped goes on once the server has a higher one.
      const budget = { ...settings && { ...policy.operator.budget, ...settings.budget as object }, ...raised };
      const changes = { ...policy.admitStored(this.stored().scenario), budget, rounds: this.#rounds };
      this.#rounds = undefined;
      return { changes };
    }
    // The server may have been killed while this run was being set up, and may have other settings now.
    const scenario = policy.admit(mergeSettings(settings!, { budget: raised }), shops.settingsOf(shop));
    rmSync(this.folder, { recursive: true, force: true });
    return { scenario };
  }

  /** Holds the run for as long as it is paused, or its pace demands. */
  async #betweenRounds(player: Player): Promise<void> {
    const sinceMs = this.#open ? performance.now() : -Infinity;
    this.#open = true;
    for (const { input, answer } of this.#errands.splice(0)) {
      await player.call((worker) => worker.intervene(input)).then(answer.resolve, answer.reject);
    }
    // A model's rounds are slow, and nobody should wait for the next one to see an agent's memories.
    if (this.stored().scenario.mind.kind !== "local") await this.#save(player);
    let rested = false;
    while (!this.leaving) {
      const { wish, paceSeconds = 0 } = this.record;
      const waitMs = sinceMs + paceSeconds * 1000 - performance.now();
      const isDue = this.#steps > 0 || wish === "run" && waitMs <= 0;
      if (this.#visitors > 0 && !this.#saved) await this.#save(player);
      else if (isDue && this.#visitors === 0) break;
      else if (isDue) await this.changed();
      else if (wish === "stop") this.leave();
      else if (wish === "run") await Promise.race([this.changed(), sleep(waitMs, null, { ref: false })]);
      else if (rested) await this.changed();
      else {
        await this.#save(player);
        await player.call((worker) => worker.setStatus("paused"));
        rested = this.#resting = true;
        this.update({});
      }
    }
    // The stop must have arrived before the run is let go, or it would play one more round.
    if (this.leaving) return await player.call((worker) => worker.stop());
    this.#resting = this.#saved = false;
    if (this.#steps > 0) this.#steps--;
    if (rested) await player.call((worker) => worker.setStatus("running"));
  }

  async #save(player: Player): Promise<void> {
    if (!this.#saved) await player.call((worker) => worker.save());
    this.#saved = true;
    this.notify();
  }
}
