import type { APIError, OpenAI } from "openai";
import { InputError, StopError } from "../../world/errors.ts";
import type { ModelSettings } from "../../world/settings/model.ts";
import { answerTokens, CUT_OFF, readAnswer, type Reading } from "./answer_format.ts";
import { concession, type Dialect, firstDialect, FormatTrial, requestBody } from "./dialect.ts";
import { classify, failedGeneration, type FailureKind, retryAfterMs } from "./failure.ts";
import { NO_USAGE, type Usage } from "./ledger.ts";
import { type Prompt, withoutPictures } from "./prompt.ts";
import { FILTERED, readChoice, type Setback, type Writing } from "./reply.ts";
import type { ServerAccess } from "./server_access.ts";
import { fetchFrom, LostAnswer } from "./transport.ts";
import { UsageMeter } from "./usage_meter.ts";

/** A call that is ready to go, and the most that it can be billed. */
export interface Call {
  prompt: Prompt;
  outputLimit: number;
  most: Usage;
}

/** A paid answer, valid or not. */
export interface Reply {
  reading: Reading;
  usage: Usage;
  /** As it was sent. */
  prompt: Prompt;
  isFromOllama: boolean;
}

type Written = Writing & { usage: Usage; isFromOllama?: boolean };

/** A proxy gave up on the model's server, which may have gone on. */
const PROXY_TIMEOUTS = [504, 524];

/** Makes single calls to one model of an OpenAI-compatible server, in the form that it takes. */
export class ModelClient {
  readonly #client: OpenAI;
  readonly #meter = new UsageMeter();
  readonly #trial = new FormatTrial();
  #dialect: Dialect;
  #name?: Promise<string>;
  #thinks: boolean;
  #answered = false;

  constructor(
    private readonly library: typeof OpenAI,
    readonly settings: ModelSettings,
    private readonly access: ServerAccess,
    private readonly warn: (message: string) => void,
  ) {
    const { name, reasoningEffort, timeoutSeconds } = settings;
    if (access.isOpenAi && !name) throw new InputError("Cannot call OpenAI with no model; name one with --model");
    this.#thinks = reasoningEffort !== undefined && reasoningEffort !== "none";
    this.#dialect = firstDialect(settings, access.isOpenAi);
    this.#client = new library({
      baseURL: access.baseUrl,
      apiKey: access.key ?? "unused",
      maxRetries: 0,
      timeout: Math.ceil(timeoutSeconds * 1000),
      logLevel: "off",
      fetch: fetchFrom(access),
    });
  }

  prepare(prompt: Prompt, outputLimit?: number): Call {
    outputLimit ??= answerTokens(prompt.fields) + (this.#thinks ? this.settings.reasoningTokens : 0);
    return { prompt, outputLimit, most: this.#meter.most(prompt, outputLimit) };
  }

  /** Throws an `InputError` or a `StopError` for a failure that waiting will not mend, and that was not billed. */
  async send(call: Call): Promise<Reply | Setback> {
    let name = this.settings.name;
    while (true) {
      const dialect = this.#dialect;
      const hadKey = this.access.key !== undefined;
      // Pictures for only some of a page's products would favour those.
      const prompt = call.prompt.pictures > dialect.mostPictures ? withoutPictures(call.prompt) : call.prompt;
      const format = this.#trial.prefersPlainText ? "text" : dialect.format;
      const reply = (written: Written): Reply => this.#judge(written, { ...call, prompt }, format === "text");
      try {
        name ??= await (this.#name ??= this.#onlyModel());
        const body = requestBody(name, prompt, call.outputLimit, { ...dialect, format });
        const outcome = this.#read(await this.#client.chat.completions.create(body), prompt);
        return "setback" in outcome ? outcome : reply(outcome);
      } catch (thrown) {
        if (thrown instanceof InputError) throw thrown;
        if (name === undefined) this.#name = undefined;
        const error = thrown instanceof this.library.APIError
          ? thrown
          : new this.library.APIError(undefined, undefined, "its answer was not JSON", undefined);
        const kind = classify(error);
        if (kind === "transient" || kind === "rateLimit") {
          return this.#setback(kind, error, name === undefined ? undefined : call.most);
        }
        if (kind === "filtered") return reply({ ...FILTERED, usage: NO_USAGE });
        // The model did write, and the server does not say how much.
        if (kind === "cutOff") return reply({ text: "", problem: CUT_OFF, neededRoom: true, usage: call.most });
        if (kind === "badGeneration") return reply({ text: failedGeneration(error), usage: call.most });
        if (kind === "key" && !hadKey && this.access.grantKey()) continue;
        // Another call may have learnt the same lesson meanwhile.
        if (dialect !== this.#dialect || this.#adapt(kind, error, prompt)) continue;
        throw this.#explain(kind, error, name);
      }
    }
  }

  /** A server with one model needs no name, and one that lists none is likely to ignore it. */
  async #onlyModel(): Promise<string> {
    const page = await this.#client.models.list().catch((error) => {
      if (!["notFound", "rejected"].includes(classify(error))) throw error;
    });
    const names = page?.data.map(({ id }) => id) ?? [];
    if (names.length <= 1) return names[0] ?? "default";
    const offered = this.#quote(names.join(", "));
    throw new InputError(
      `Cannot choose among the models at ${this.access.baseUrl} (${offered}); name one with --model`,
    );
  }

  #read(completion: OpenAI.ChatCompletion, prompt: Prompt): Written | Setback {
    const { choices, usage: reported, system_fingerprint: fingerprint } = { ...completion };
    const choice = choices?.[0];
    // A router that has already sent status 200 reports its provider's failure in the body, or in the choice.
    const { error } = { ...completion, ...choice } as { error?: { code?: unknown } };
    if (error || choice?.finish_reason as string === "error") {
      const status = typeof error?.code === "number" && error.code >= 400 ? error.code : 500;
      const failure = new this.library.APIError(status, error ?? undefined, "its provider failed", new Headers());
      if (!choice && !reported) throw failure;
      return { ...this.#setback(classify(failure), failure), usage: this.#meter.read(reported, prompt, "") };
    }
    if (!choice && !reported) return { setback: "error", message: "its answer was not a chat completion", waitMs: 0 };
    const { thinking, ...writing } = readChoice(choice, reported);
    const usage = this.#meter.read(reported, prompt, writing.text + thinking);
    return { ...writing, usage, isFromOllama: fingerprint === "fp_ollama" };
  }

  #judge(written: Written, { prompt, outputLimit }: Call, wasPlain: boolean): Reply {
    const { text, problem, neededRoom = false, usage, isFromOllama = false } = written;
    const reading = readAnswer(this.access.redactAnswer(text), prompt.fields);
    const usual = answerTokens(prompt.fields);
    this.#answered = true;
    if (outputLimit >= usual) {
      this.#thinks ||= neededRoom;
      // A refusal, or a want of room to think, is no fault of the format.
      const isExcused = problem === CUT_OFF ? neededRoom && outputLimit === usual : problem !== undefined;
      if (!isExcused) this.#trial.count(wasPlain, reading.answer !== undefined);
    }
    if (wasPlain && reading.answer && this.#dialect.format !== "text") {
      this.warn(`The model at ${this.access.baseUrl} garbles its answers in JSON mode, so it is asked in plain text`);
    }
    return { reading: !reading.answer && problem ? { problem } : reading, usage, prompt, isFromOllama };
  }

  /** @param most Is billed where the call may have been carried out. */
  #setback(kind: FailureKind, error: APIError, most?: Usage): Setback {
    const { APIConnectionError, APIConnectionTimeoutError } = this.library;
    if (error instanceof APIConnectionTimeoutError) {
      return { setback: "timeout", message: `no answer in ${this.settings.timeoutSeconds} s`, waitMs: 0, usage: most };
    }
    const { cause, status, message } = error;
    if (cause instanceof LostAnswer) return { setback: "error", message: cause.message, waitMs: 0, usage: most };
    if (error instanceof APIConnectionError) return { setback: "unreachable", message: "no connection", waitMs: 0 };
    return {
      setback: kind === "rateLimit" ? kind : "error",
      message: this.#quote(message),
      waitMs: retryAfterMs(error),
      usage: status === undefined || PROXY_TIMEOUTS.includes(status) ? most : undefined,
    };
  }

  /** Gives up what the server rejected, and says so where that changes what the user asked for. */
  #adapt(kind: FailureKind, error: APIError, prompt: Prompt): boolean {
    // Some servers reject a schema without saying so.
    const change = concession(this.#dialect, kind === "rejected" && !this.#answered ? "format" : kind, prompt);
    if (!change) return false;
    this.#dialect = { ...this.#dialect, ...change };
    const start = `The model at ${this.access.baseUrl} rejects`;
    const said = `(${this.#quote(error.message)})`;
    if (kind === "temperature" || kind === "reasoningEffort") {
      this.warn(`${start} model.${kind} ${said}, so the server's default applies`);
    } else if (kind === "pictureCount") {
      this.warn(`${start} too many pictures at once ${said}, so such prompts go with their text alone`);
    }
    return true;
  }

  #explain(kind: FailureKind, error: APIError, name = ""): Error {
    const server = this.access.baseUrl;
    const said = `(${this.#quote(error.message)})`;
    if (kind === "quota") return new StopError(`The quota at ${server} is spent ${said}; add credit, then resume`);
    const field = Object.keys(this.#dialect.extra ?? {}).find((name) => error.message.includes(name));
    const advice: Partial<Record<FailureKind, string>> = {
      rejected: field && `it rejected the request ${said}; to drop that field, --set 'model.extra={${field}: null}'`,
      context: `a prompt does not fit its context ${said}; give it a larger one (llama.cpp: -c; vLLM: --max-model-len)`,
      vision: `it cannot see pictures ${said}; use a vision model, or pass --set mind.images=false`,
      redirect: `it redirects to another address ${said}; give that one with --base-url`,
      notFound: `the server has no such model or path ${said}; check --model, and that --base-url ends in /v1`,
    };
    const message = kind === "key"
      ? this.access.refusal().message
      : `Cannot use the model "${this.#quote(name)}" at ${server}: ${
        advice[kind] ?? `it rejected the request ${said}`
      }`;
    // Settings that have worked are not the user's mistake: the server has changed.
    const changed = this.#answered && kind !== "context" && kind !== "vision";
    return changed ? new StopError(message) : new InputError(message);
  }

  /** A server's words, fit for one line of a terminal. */
  #quote(text: string): string {
    return this.access.redact(text).replace(/[\s\p{Cc}]+/gu, " ").slice(0, 200).trim();
  }
}
