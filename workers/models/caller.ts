import { setTimeout as sleep } from "node:timers/promises";
import type { OpenAI } from "openai";
import { type BudgetSettings, type ModelChoice, modelOf, type ModelSettings } from "../../world/settings/model.ts";
import type { Attempt } from "./attempt.ts";
import { type Budget, NOTHING, requirePrices, type Spending } from "./budget.ts";
import { ContextCheck } from "./context_check.ts";
import { addUsage, costUsd, type Usage } from "./ledger.ts";
import { Limiter } from "./limiter.ts";
import { ModelClient, type Reply } from "./model_client.ts";
import type { Prompt } from "./prompt.ts";
import { Purse } from "./purse.ts";
import type { Setback } from "./reply.ts";
import { RetryPolicy } from "./retry_policy.ts";
import type { ServerAccess } from "./server_access.ts";
import { SilenceWatch } from "./silence_watch.ts";

interface CallerOptions {
  model: ModelSettings;
  caps: BudgetSettings;
  budget: Budget;
  access: ServerAccess;
  /** Is aborted, here or by the gateway, with the reason why no more calls are to start. */
  stopper: AbortController;
  warn: (message: string) => void;
}

export interface Errand<T> {
  /** By default the run's own. */
  model?: ModelChoice;
  /** Whether its question has been asked before. */
  again: boolean;
  /** Called only when the call's turn has come, so that waiting calls hold no pictures. */
  prompt(): Promise<Prompt>;
  /** Called before the budget is settled and the next call goes out. */
  keep(answered: Omit<Attempt, "purpose" | "agent" | "pardons" | "fallback">): T;
}

interface Model {
  client: ModelClient;
  context: ContextCheck;
  /** Unknown until the model has answered. */
  isOllama?: boolean;
  hasSeenPictures?: boolean;
  /** The one call that is out while its cost is unknown. */
  firstCall?: Promise<unknown>;
}

type Outcome<T> = { kept: T } | { waitMs: number };

/** Gets paid answers from the models of one server, through any setbacks and within the budget. */
export class Caller {
  readonly #models = new Map<string, Model>();
  readonly #said = new Set<string>();
  readonly #limiter: Limiter;
  readonly #retries: RetryPolicy;
  readonly #purse: Purse;
  readonly #silence: SilenceWatch;

  /** Calls no server. Throws an `InputError` for settings that cannot work. */
  static async open(options: CallerOptions): Promise<Caller> {
    return new Caller((await import("openai")).OpenAI, options);
  }

  private constructor(private readonly library: typeof OpenAI, private readonly options: CallerOptions) {
    const { model, budget, access, stopper, warn } = options;
    this.#limiter = new Limiter(model.concurrency);
    this.#retries = new RetryPolicy(access.baseUrl, model.outageSeconds);
    this.#purse = new Purse(budget);
    this.#silence = new SilenceWatch(access.baseUrl, model.timeoutSeconds, warn);
    this.#modelFor(undefined);
    stopper.signal.addEventListener("abort", () => this.#limiter.release());
  }

  call<T>(errand: Errand<T>): Promise<T> {
    const { stopper } = this.options;
    return this.#silence.during(async () => {
      for (let setbacks = 0;; setbacks++) {
        // Stopping inside the limiter keeps the next call in line from going out.
        const outcome = await this.#limiter.run(() =>
          this.#try(errand, setbacks).catch((error) => {
            stopper.abort(error);
            throw error;
          }), errand.again || setbacks > 0);
        if ("kept" in outcome) return outcome.kept;
        await sleep(outcome.waitMs, undefined, { signal: stopper.signal });
      }
    });
  }

  /** Only an answer shows what a model's text and its pictures can cost, so until there is one calls go out singly. */
  async #try<T>(errand: Errand<T>, setbacks: number): Promise<Outcome<T>> {
    const model = this.#modelFor(errand.model);
    this.options.stopper.signal.throwIfAborted();
    const prompt = await errand.prompt();
    while (model.firstCall) await model.firstCall;
    const isCostKnown = model.isOllama !== undefined && (prompt.pictures === 0 || model.hasSeenPictures);
    if (isCostKnown) return this.#send(model, prompt, errand, setbacks);
    const outcome = this.#send(model, prompt, errand, setbacks).finally(() => model.firstCall = undefined);
    return await (model.firstCall = outcome);
  }

  async #send<T>(model: Model, prompt: Prompt, errand: Errand<T>, setbacks: number): Promise<Outcome<T>> {
    const { signal } = this.options.stopper;
    signal.throwIfAborted();
    const { client, context } = model;
    const { prices } = client.settings;
    const call = client.prepare(prompt);
    // Reserved with its call, since a probe that the budget refused would waste a paid answer.
    const foreseen = model.isOllama !== false && context.probeFor(call.prompt);
    const most = spendingOn(foreseen ? addUsage(call.most, client.prepare(foreseen, 1).most) : call.most, prices);
    await this.#purse.reserve(most, signal);
    let usage: Usage | undefined;
    try {
      signal.throwIfAborted();
      const reply = await client.send(call);
      usage = reply.usage;
      if ("setback" in reply) return this.#setBack(reply, setbacks);
      // A prompt that was turned away unread shows nothing.
      if (reply.usage.inputTokens > 0) {
        model.isOllama ||= reply.isFromOllama;
        model.hasSeenPictures ||= prompt.pictures > 0;
      }
      const probe = reply.isFromOllama && context.probeFor(reply.prompt);
      if (probe) {
        const probed = await client.send(client.prepare(probe, 1));
        if (probed.usage) usage = addUsage(reply.usage, probed.usage);
        if ("setback" in probed) return this.#setBack(probed, setbacks);
        context.judge(reply.prompt, reply.usage.inputTokens, probed.usage.inputTokens);
      }
      return { kept: this.#succeed(errand, { ...reply, usage: usage! }, prices) };
    } finally {
      await this.#purse.settle(most, usage ? spendingOn(usage, prices) : NOTHING);
    }
  }

  #succeed<T>(errand: Errand<T>, { reading, usage, prompt }: Reply, prices: ModelSettings["prices"]): T {
    this.#retries.succeeded();
    this.#limiter.succeeded();
    this.#silence.heard();
    const { pictures, missingPictures } = prompt;
    return errand.keep({ ...usage, usd: costUsd(usage, prices), pictures, missingPictures, ...reading });
  }

  #setBack(setback: Setback, earlier: number): { waitMs: number } {
    const { access, stopper } = this.options;
    this.#silence.setback = setback.message;
    if (setback.setback === "timeout") {
      this.#limiter.timedOut();
      this.#warnOnce(
        `A call to ${access.baseUrl} got ${setback.message}. The server may bill it, so such calls count against ` +
          "the budget; for a slow model, raise model.timeoutSeconds",
      );
    }
    const waitMs = this.#retries.waitMs(setback, earlier + 1);
    if (!stopper.signal.aborted) this.#limiter.failed(waitMs);
    return { waitMs };
  }

  #modelFor(choice: ModelChoice | undefined): Model {
    const key = JSON.stringify(choice ?? null);
    if (!this.#models.has(key)) {
      const settings = modelOf(this.options.model, choice);
      requirePrices(settings, this.options.caps);
      const client = new ModelClient(this.library, settings, this.options.access, (text) => this.#warnOnce(text));
      this.#models.set(key, { client, context: new ContextCheck() });
    }
    return this.#models.get(key)!;
  }

  #warnOnce(message: string): void {
    if (!this.#said.has(message)) this.options.warn(message);
    this.#said.add(message);
  }
}

function spendingOn(usage: Usage, prices: ModelSettings["prices"]): Spending {
  return { calls: 1, tokens: usage.inputTokens + usage.outputTokens, usd: costUsd(usage, prices) ?? 0 };
}
