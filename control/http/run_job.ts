import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { proxy } from "comlink";
import { HTTPException } from "hono/http-exception";
import { InputError } from "../../world/errors.ts";
import { mergeSettings } from "../../world/import/load_scenario.ts";
import type { Intervention } from "../../world/settings/intervention.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { emptyAccount } from "../../workers/models/ledger.ts";
import { DEFAULT_AGENTS, type OnProgress } from "../../workers/prepare/prepare_world.ts";
import { type RunState, summarise } from "../../workers/run/summary.ts";
import { FILES } from "../../workers/store/layout.ts";
import { readRun, type StoredRun } from "../../workers/store/run_folder.ts";
import { Job } from "./job.ts";
import type { Player } from "./player.ts";
import { roundsOf } from "./policy.ts";
import type { RunStatus } from "./schemas.ts";

function conflict(message: string): HTTPException {
  return new HTTPException(409, { message });
}

/** A run that can be paused, stepped, resumed and intervened in, whether or not it has a thread just now. */
export class RunJob extends Job {
  #steps = 0;
  /** More rounds than the stored run has, asked for with `resume`. */
  #rounds?: number;
  /** The player has reached its first round, and so can take an intervention. */
  #open = false;
  #resting = false;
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

  stored(): StoredRun {
    if (!this.#hasBegun) throw conflict(`The run ${this.id} has not started yet.`);
    return readRun(this.folder);
  }

  status(): RunStatus {
    const { name, wish, failure, paceSeconds = 0, seconds } = this.record;
    const state = this.#state();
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
    return { id: this.id, name, ...state, status, reason, activity: this.activity, paceSeconds, seconds };
  }

  #state(): RunState & { interventions: number } {
    let damage: string | undefined;
    try {
      const run = this.#hasBegun && readRun(this.folder);
      if (run) return { ...summarise(run), interventions: run.scenario.interventions.length };
    } catch (error) {
      damage = (error as Error).message;
    }
    const settings = parseScenario(mergeSettings(this.context.policy.operator, this.record.settings ?? {}));
    const { agents = DEFAULT_AGENTS, seed, mind, interventions } = settings;
    const rounds = roundsOf(settings);
    const nothing = { round: 0, turns: 0, events: 0, messages: 0, purchases: 0, digest: "", modelByPurpose: {} };
    return {
      ...nothing,
      ...{ folder: this.folder, started: this.record.created ?? "", agents, rounds, seed, mind: mind.kind },
      interventions: interventions.length,
      status: damage ? "failed" : "stopped",
      reason: damage,
      model: { ...emptyAccount(), questions: 0, fallbacks: 0 },
    };
  }

  pause(): void {
    this.#steps = 0;
    if (this.isLive || this.isQueued) this.update({ wish: "pause" });
    else this.#requireOurs();
  }

  step(): void {
    if (!this.#mayGoOn()) throw conflict("The run has played all its rounds: resume it with more `rounds`.");
    this.#steps++;
    this.request({ wish: "pause" });
  }

  resume({ rounds, paceSeconds = this.record.paceSeconds }: { rounds?: number; paceSeconds?: number }): void {
    if (!this.#mayGoOn(rounds)) return;
    // A thread that is playing has its number of rounds already.
    if (rounds !== undefined) this.leave();
    this.#rounds = rounds ?? this.#rounds;
    this.#steps = 0;
    this.request({ wish: "run", paceSeconds });
  }

  override async stop(): Promise<void> {
    if (!this.isLive && !this.isQueued) this.#requireOurs();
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

  #requireOurs(): void {
    const { status } = this.#state();
    if (status === "running" || status === "paused") throw conflict("Another process is playing this run.");
  }

  #mayGoOn(rounds = this.#rounds): boolean {
    if (!this.#hasBegun) {
      if (rounds !== undefined) this.stored();
      return true;
    }
    if (!this.isLive) this.#requireOurs();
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
      this.#open = false;
      if (!this.leaving) {
        this.#steps = 0;
        for (const { answer } of this.#errands.splice(0)) answer.reject(refusal);
      }
      // From here on a request must queue the run again.
      this.leaving = true;
    }
  }

  #assignment() {
    const { policy } = this.context;
    if (this.#hasBegun) {
      // A run that the operator's cap stopped goes on once the server has a higher one.
      const { settings } = this.record;
      const budget = settings && { ...policy.operator.budget, ...settings.budget as object };
      const changes = { ...policy.admitStored(this.stored().scenario), budget, rounds: this.#rounds };
      this.#rounds = undefined;
      return { changes };
    }
    // The server may have been killed while this run was being set up, and may have other settings now.
    const scenario = policy.admit(this.record.settings!);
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
    let saved = false;
    while (!this.leaving && this.#steps === 0) {
      const { wish, paceSeconds = 0 } = this.record;
      const waitMs = sinceMs + paceSeconds * 1000 - performance.now();
      if (wish === "stop") this.leave();
      else if (wish === "run" && waitMs <= 0) break;
      else if (wish === "run") await Promise.race([this.changed(), sleep(waitMs, null, { ref: false })]);
      else if (saved) await this.changed();
      else {
        await player.call((worker) => worker.rest());
        saved = this.#resting = true;
        this.update({});
      }
    }
    // The stop must have arrived before the run is let go, or it would play one more round.
    if (this.leaving) return await player.call((worker) => worker.stop());
    this.#resting = false;
    if (this.#steps > 0) this.#steps--;
    if (saved) await player.call((worker) => worker.wake());
  }
}
