import { hash } from "node:crypto";
import { setMaxListeners } from "node:events";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import type { AskModel, ModelAnswer, ModelRequest } from "../../actors/minds/model.ts";
import { InputError, StopError } from "../../world/errors.ts";
import type { BudgetSettings, ModelSettings } from "../../world/settings/model.ts";
import { describeFields, readAnswer } from "./answer_format.ts";
import { type Attempt, isFinal, type ModelCall, rowOf } from "./attempt.ts";
import { type Budget, CappedBudget, requirePrices } from "./budget.ts";
import { FallbackWatch } from "./fallback_watch.ts";
import type { Journal } from "./journal.ts";
import { type Account, costUsd, Ledger } from "./ledger.ts";
import { Limiter } from "./limiter.ts";
import { ModelClient } from "./model_client.ts";
import { type PictureOptions, Pictures } from "./pictures.ts";
import { RetryPolicy } from "./retry_policy.ts";
import { type Environment, ServerAccess } from "./server_access.ts";

export interface GatewayOptions extends PictureOptions {
  model: ModelSettings;
  /** Caps on all that the journal holds, so they hold across resumes. */
  budget: BudgetSettings;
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
  /** Answered or fallen back on. `calls` is greater by the invalid answers. */
  questions: number;
  fallbacks: number;
}

export type { ModelCall };

type Paid = Omit<Attempt, "pardons" | "fallback">;

const ATTEMPT = "model ";
/** Counts how often a round was stopped for its fallbacks. Each time, those questions are open again. */
const PARDONS = "model pardons";

/** Makes every model call of a run: look in the journal, check the budget, call, validate, record. */
export class Gateway {
  #options: GatewayOptions;
  #server?: { client: ModelClient; retries: RetryPolicy };
  #ledger: Ledger;
  #watch: FallbackWatch;
  #budgets: Budget[];
  #limiter: Limiter;
  #pictures: Pictures;
  #asking = new Map<string, Promise<ModelAnswer | null>>();
  #calls: [key: string, call: ModelCall][] = [];
  #stopper = new AbortController();

  /** Calls no server. Throws an `InputError` for settings that cannot work. */
  static async open(options: GatewayOptions): Promise<Gateway> {
    const { model, budget, offline, userBaseUrl, environment = process.env } = options;
    const gateway = new Gateway(options);
    if (offline) return gateway;
    requirePrices(model, budget);
    const access = new ServerAccess(model.baseUrl, userBaseUrl, environment as Environment);
    const retries = new RetryPolicy(access.baseUrl, model.outageSeconds);
    gateway.#server = { client: await ModelClient.open(model, access), retries };
    return gateway;
  }

  private constructor(options: GatewayOptions) {
    const { model, budget, journal, sharedBudget } = options;
    this.#options = options;
    this.#ledger = new Ledger(model.prices);
    this.#watch = new FallbackWatch(model.maxFallbackShare);
    this.#limiter = new Limiter(model.concurrency);
    this.#pictures = new Pictures(options, model.picturePixels);
    setMaxListeners(0, this.#stopper.signal);
    const pardons = new Map<number, number>();
    for (const { round, key, value } of journal.entries<Attempt | number>(ATTEMPT)) {
      if (key === PARDONS) {
        pardons.set(round, value as number);
        this.#watch.pardon(round);
      } else this.#count(round, value as Attempt, pardons.get(round) ?? 0);
    }
    const { tokens, usd } = this.#ledger.total;
    this.#budgets = [new CappedBudget(budget, { tokens, usd: usd ?? 0 }), ...sharedBudget ? [sharedBudget] : []];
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
    const verdict = this.#server && this.#watch.verdictAfter(round);
    if (verdict) throw this.#stopForFallbacks(round, verdict);
  }

  /** Of the whole run, including what the journal held at the start. */
  totals(): ModelTotals {
    return { ...this.#ledger.total, ...this.#watch.total };
  }

  /** What the whole run has paid for, by purpose. */
  ledger(): Record<string, Account> {
    return Object.fromEntries(
      [...this.#ledger.byPurpose].sort(([a], [b]) => compare(a, b)).map(([purpose, account]) => [
        purpose,
        { ...account },
      ]),
    );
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
    this.#limiter.release();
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
      const attempt = { ...paid, pardons, fallback: !paid.answer && failures + 1 >= model.attempts };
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

  /** Gets one paid answer, through any setbacks. It is recorded and charged before its place in the limiter is freed. */
  async #call(request: ModelRequest, hint: string, record: (paid: Paid) => Attempt): Promise<Attempt> {
    const { purpose, agent, round, fields } = request;
    if (!this.#server) {
      throw new InputError(
        `Cannot replay: the journal has no answer to agent ${agent}'s "${purpose}" question in round ${round}; ` +
          "wanted a run made by this version, with its files unchanged",
      );
    }
    const { client, retries } = this.#server;
    const { signal } = this.#stopper;
    const once = async (setbacks: number): Promise<Attempt | number> => {
      signal.throwIfAborted();
      const { content, ...shown } = await this.#pictures.render(request.user, `\n${describeFields(fields)}${hint}`);
      for (const budget of this.#budgets) await budget.check();
      signal.throwIfAborted();
      const reply = await client.send(request, content);
      if ("setback" in reply) {
        const waitMs = retries.waitMs(reply, setbacks + 1);
        if (reply.setback === "timeout") this.#limiter.timedOut();
        if (!signal.aborted) this.#limiter.failed(waitMs);
        return waitMs;
      }
      retries.succeeded();
      this.#limiter.succeeded();
      const { usage, text } = reply;
      const { answer, problem } = readAnswer(text, fields);
      const usd = costUsd(usage, this.#options.model.prices);
      const attempt = record({
        purpose,
        agent,
        ...usage,
        usd,
        ...shown,
        answer,
        problem: problem && (reply.problem ?? problem),
      });
      const spending = { tokens: usage.inputTokens + usage.outputTokens, usd: usd ?? 0 };
      for (const budget of this.#budgets) await budget.charge(spending);
      return attempt;
    };
    for (let setbacks = 0;; setbacks++) {
      // Halting inside the limiter keeps the next call in line from going out.
      const outcome = await this.#limiter.run(() =>
        once(setbacks).catch((error) => {
          throw this.#halt(error);
        }), setbacks > 0 || hint !== "");
      if (typeof outcome !== "number") return outcome;
      await sleep(outcome, undefined, { signal });
    }
  }

  #count(round: number, attempt: Attempt, pardons: number): void {
    this.#ledger.add(attempt.purpose, attempt);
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
    if (!this.#stopper.signal.aborted) {
      this.#stopper.abort(error);
      this.#limiter.release();
    }
    return this.#stopper.signal.reason;
  }
}

/** Neither the server nor the model is part of the key, so a run can go on with another. */
function keyOf({ purpose, round, agent, sequence, system, user, fields }: ModelRequest): string {
  const content = JSON.stringify([purpose, round, agent, sequence, system, user, fields]);
  return hash("sha256", content, "base64url").slice(0, 22);
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
