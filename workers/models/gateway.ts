import { hash } from "node:crypto";
import { setMaxListeners } from "node:events";
import process from "node:process";
import { addJunk, type Junk, junkIn, noJunk } from "../../actors/minds/llm/junk.ts";
import type { AskModel, ModelAnswer, ModelRequest } from "../../actors/minds/model.ts";
import { InputError, StopError } from "../../world/errors.ts";
import type { BudgetSettings, ModelSettings } from "../../world/settings/model.ts";
import { describeFields } from "./answer_format.ts";
import { type Attempt, isFinal, type ModelCall, rowOf } from "./attempt.ts";
import { allOf, type Budget, CappedBudget } from "./budget.ts";
import { Caller } from "./caller.ts";
import { FallbackWatch } from "./fallback_watch.ts";
import type { Journal } from "./journal.ts";
import { type Account, Ledger } from "./ledger.ts";
import { type PictureOptions, Pictures } from "./pictures.ts";
import { type Environment, ServerAccess } from "./server_access.ts";

export interface GatewayOptions extends PictureOptions {
  model: ModelSettings;
  budget: BudgetSettings;
  /** Holds `budget`'s caps and counts every call for this journal, its earlier answers included. By default in memory. */
  ownBudget?: CappedBudget;
  /** Stays the caller's to close, after the gateway. */
  journal: Journal;
  /** Replay: no server is called, and a question that is not in the journal is an `InputError`. */
  offline?: boolean;
  /** A budget that other gateways draw on too. It is charged for new calls alone. */
  sharedBudget?: Budget;
  /** The address that the user gave in person, as `--base-url`, and never one read from a file. It may get the key. */
  userBaseUrl?: string;
  /** By default the process's own. */
  environment?: Environment;
}

export interface ModelTotals extends Account {
  /** Answered or fallen back on. `calls` is greater by the invalid and the lost answers. */
  questions: number;
  fallbacks: number;
  junk: Junk;
}

export type { ModelCall };

type Paid = Omit<Attempt, "pardons" | "fallback">;

const ATTEMPT = "model ";
/** Counts how often a round was stopped for its fallbacks. Each time, those questions are open again. */
const PARDONS = "model pardons";

/** Makes every model call of a run: look in the journal, check the budget, call, validate, record. */
export class Gateway {
  #options: GatewayOptions;
  #caller?: Caller;
  #ledger: Ledger;
  #watch: FallbackWatch;
  #ownBudget: CappedBudget;
  #pictures: Pictures;
  #junk = noJunk();
  #asking = new Map<string, Promise<ModelAnswer | null>>();
  #calls: [key: string, call: ModelCall][] = [];
  #stopper = new AbortController();

  /** Calls no server. Throws an `InputError` for settings that cannot work. */
  static async open(options: GatewayOptions): Promise<Gateway> {
    const { model, budget: caps, sharedBudget, userBaseUrl, environment = process.env, warn = console.error } = options;
    const gateway = new Gateway(options);
    if (options.offline) return gateway;
    gateway.#caller = await Caller.open({
      model,
      caps,
      budget: allOf(sharedBudget, gateway.#ownBudget),
      access: new ServerAccess(model.baseUrl, userBaseUrl, environment as Environment),
      stopper: gateway.#stopper,
      warn,
    });
    return gateway;
  }

  private constructor(options: GatewayOptions) {
    const { model, budget, journal, ownBudget = new CappedBudget(budget) } = options;
    this.#options = options;
    this.#ledger = new Ledger(model);
    this.#watch = new FallbackWatch(model.maxFallbackShare);
    this.#pictures = new Pictures(options, model.picturePixels);
    setMaxListeners(0, this.#stopper.signal);
    const pardons = new Map<number, number>();
    for (const { round, key, value } of journal.entries<Attempt | number>(ATTEMPT)) {
      if (key === PARDONS) {
        pardons.set(round, value as number);
        this.#watch.pardon(round);
      } else this.#count(round, value as Attempt, pardons.get(round) ?? 0);
    }
    this.#ownBudget = ownBudget;
    ownBudget.raiseTo(this.#ledger.spending);
  }

  /** After one rejection, every call that is not yet with the server rejects with the same error. */
  readonly ask: AskModel = (request) => {
    const key = keyOf(request);
    let asking = this.#asking.get(key);
    if (!asking) {
      asking = this.#answer(request, key).catch((error) => {
        throw this.#halt(error);
      }).finally(() => this.#asking.delete(key));
      this.#asking.set(key, asking);
    }
    return asking;
  };

  /** Call once a round's questions are answered and before it is committed. Throws if too many fell back. */
  endRound(round: number): void {
    const verdict = this.#caller && this.#watch.verdictAfter(round);
    if (verdict) throw this.#stopForFallbacks(round, verdict);
  }

  /** Of the whole run, including what the journal held at the start. */
  totals(): ModelTotals {
    return { ...this.#ledger.accounts(this.#ownBudget.spent).total, ...this.#watch.total, junk: { ...this.#junk } };
  }

  /** What the whole run has paid for, by purpose. */
  ledger(): Record<string, Account> {
    return this.#ledger.accounts(this.#ownBudget.spent).byPurpose;
  }

  /** The questions settled since this was last called, from the journal or not, in an order that timing cannot change. */
  takeCalls(): ModelCall[] {
    return this.#calls.splice(0).sort(([keyA, a], [keyB, b]) =>
      a.round - b.round || a.agent - b.agent || a.sequence - b.sequence || compare(keyA, keyB)
    ).map(([, call]) => call);
  }

  /** Starts no more calls: they reject with a `StopError` that gives this reason. */
  stop(reason: string): void {
    this.#halt(new StopError(reason));
  }

  /** Stops, and waits until the calls in flight are in the journal. */
  async close(): Promise<void> {
    this.stop("The model gateway is closed");
    await Promise.allSettled(this.#asking.values());
  }

  async #answer(request: ModelRequest, key: string): Promise<ModelAnswer | null> {
    const { signal } = this.#stopper;
    signal.throwIfAborted();
    const { journal, model } = this.#options;
    const { round } = request;
    const pardons = this.#pardons(round);
    const attempts: Attempt[] = [];
    let failures = 0;
    const record = (name: string, paid: Paid): Attempt => {
      const junk = paid.answer && junkIn(request, paid.answer);
      const attempt = { ...paid, junk, pardons, fallback: !paid.answer && failures + 1 >= model.attempts };
      journal.put(round, name, attempt);
      this.#count(round, attempt, this.#pardons(round));
      const verdict = attempt.fallback && !signal.aborted && this.#watch.verdictSoFar(round);
      if (verdict) this.#stopForFallbacks(round, verdict);
      return attempt;
    };
    while (true) {
      const name = `${ATTEMPT}${key} ${attempts.length + 1}`;
      const hint = failures === 0 ? "" : `\nReply ${failures} was unusable: ${attempts.at(-1)!.problem}.`;
      const attempt = journal.get<Attempt>(round, name) ??
        await this.#call(request, hint, (paid) => record(name, paid));
      attempts.push(attempt);
      if (isFinal(attempt, pardons)) {
        // A fallback that has just been pardoned must not be acted on.
        if (attempt.fallback) signal.throwIfAborted();
        this.#calls.push([key, rowOf(request, attempts)]);
        return attempt.answer ? { ...attempt.answer } : null;
      }
      if (attempt.pardons === pardons) failures++;
    }
  }

  async #call(request: ModelRequest, hint: string, record: (paid: Paid) => Attempt): Promise<Attempt> {
    const { purpose, agent, round, system, user, fields, model } = request;
    if (!this.#caller) {
      throw new InputError(
        `Cannot replay: the journal has no answer to agent ${agent}'s "${purpose}" question in round ${round}; ` +
          "wanted a run made by this version, with its files unchanged",
      );
    }
    return await this.#caller.call({
      model,
      again: hint !== "",
      prompt: async () => ({
        system,
        fields,
        ...await this.#pictures.render(user, `\n${describeFields(fields)}${hint}`),
      }),
      keep: (answered) => record({ purpose, agent, model: (model ?? this.#options.model).name, ...answered }),
    });
  }

  #count(round: number, attempt: Attempt, pardons: number): void {
    this.#ledger.add(attempt.purpose, attempt);
    addJunk(this.#junk, attempt.junk);
    if (isFinal(attempt, pardons)) this.#watch.count(round, attempt.problem);
  }

  #pardons(round: number): number {
    return this.#options.journal.get<number>(round, PARDONS) ?? 0;
  }

  /** The round was never committed, so a resumed run may put its failed questions to a better model. */
  #stopForFallbacks(round: number, verdict: StopError): unknown {
    this.#options.journal.put(round, PARDONS, this.#pardons(round) + 1);
    this.#watch.pardon(round);
    return this.#halt(verdict);
  }

  /** Returns the first reason given, which is the one that every caller hears. */
  #halt(error: unknown): unknown {
    this.#stopper.abort(error);
    return this.#stopper.signal.reason;
  }
}

/**
 * Neither the server nor the run's model is part of the key, so a run can go on with another. A question's own model is,
 * with all that bears on its answers.
 */
function keyOf({ purpose, round, agent, sequence, system, user, fields, model }: ModelRequest): string {
  const asked = model ? [model.name, model.temperature, model.reasoningEffort, model.extra] : [];
  const content = JSON.stringify([purpose, round, agent, sequence, system, user, fields, ...asked]);
  return hash("sha256", content, "base64url").slice(0, 22);
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
