import type { APIError, OpenAI } from "openai";
import type { ModelRequest } from "../../actors/minds/model.ts";
import { InputError, StopError } from "../../world/errors.ts";
import type { ModelSettings } from "../../world/settings/model.ts";
import { answerTokens, CUT_OFF, schemaOf } from "./answer_format.ts";
import { classify, type FailureKind, retryAfterMs } from "./failure.ts";
import type { Usage } from "./ledger.ts";
import type { ServerAccess } from "./server_access.ts";

export type Content = string | OpenAI.ChatCompletionContentPart[];

/** What the model wrote. `problem` says why, if the server gave a reason for an answer being unusable. */
export interface Reply {
  text: string;
  problem?: string;
  usage: Usage;
}

/** A failure that may pass. Nothing was paid. */
export interface Setback {
  setback: "rateLimit" | "timeout" | "unreachable" | "error";
  message: string;
  waitMs: number;
}

/** The form of request that this server takes, learnt from what it rejects. */
interface Dialect {
  format: "schema" | "json" | "text";
  outputLimit: "max_tokens" | "max_completion_tokens";
  temperature?: number;
  reasoningEffort?: ModelSettings["reasoningEffort"];
}

/** What a picture is taken to cost where a server reports no usage. */
const PICTURE_TOKENS = 300;

/** Makes single calls to one OpenAI-compatible server, in the form that it takes. */
export class ModelClient {
  #library: typeof OpenAI;
  #client: OpenAI;
  #access: ServerAccess;
  #settings: ModelSettings;
  #dialect: Dialect;
  #name?: Promise<string>;
  #thinks: boolean;
  #answered = false;

  static async open(settings: ModelSettings, access: ServerAccess): Promise<ModelClient> {
    if (access.isOpenAi && !settings.name) {
      throw new InputError("Cannot call OpenAI with no model; name one with --model");
    }
    return new ModelClient((await import("openai")).OpenAI, settings, access);
  }

  private constructor(library: typeof OpenAI, settings: ModelSettings, access: ServerAccess) {
    const { temperature, reasoningEffort } = settings;
    this.#library = library;
    this.#settings = settings;
    this.#access = access;
    this.#thinks = reasoningEffort !== undefined && reasoningEffort !== "none";
    const outputLimit = access.isOpenAi ? "max_completion_tokens" : "max_tokens";
    this.#dialect = { format: "schema", outputLimit, temperature, reasoningEffort };
    this.#client = new library({
      baseURL: access.baseUrl,
      apiKey: access.key ?? "unused",
      maxRetries: 0,
      timeout: Math.ceil(settings.timeoutSeconds * 1000),
      logLevel: "off",
      // The library adds headers from the environment, which are for OpenAI alone. A redirect is another server.
      fetch: (url, init) => {
        const own = { "content-type": "application/json", ...access.key && { authorization: `Bearer ${access.key}` } };
        return fetch(url, { ...init, headers: access.isOpenAi ? init?.headers : own, redirect: "manual" });
      },
    });
  }

  /** Throws an `InputError` or a `StopError` for a failure that waiting will not mend. */
  async send(request: ModelRequest, content: Content): Promise<Reply | Setback> {
    while (true) {
      const dialect = this.#dialect;
      const hadKey = this.#access.key !== undefined;
      let name = this.#settings.name;
      try {
        name ??= await (this.#name ??= this.#onlyModel());
        const body = this.#body(name, request, content, dialect);
        return this.#read(await this.#client.chat.completions.create(body), request, content);
      } catch (thrown) {
        if (thrown instanceof InputError) throw thrown;
        if (name === undefined) this.#name = undefined;
        // Anything else is an answer that broke off while it was read.
        const error = thrown instanceof this.#library.APIError
          ? thrown
          : new this.#library.APIError(undefined, undefined, "its answer broke off or was not JSON", undefined);
        const kind = classify(error);
        if (kind === "transient" || kind === "rateLimit") return this.#setback(kind, error);
        if (kind === "filtered") {
          return { text: "", problem: "the server's filter refused it", usage: usageOf({}, 0, 0) };
        }
        if (kind === "key" && !hadKey && this.#access.grantKey()) continue;
        // Another call may have learnt the same lesson meanwhile.
        if (dialect !== this.#dialect || this.#adapt(kind)) continue;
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
      `Cannot choose among the models at ${this.#access.baseUrl} (${offered}); name one with --model`,
    );
  }

  #body(model: string, { system, fields }: ModelRequest, content: Content, dialect: Dialect) {
    const body: OpenAI.ChatCompletionCreateParamsNonStreaming = {
      model,
      messages: system ? [{ role: "system", content: system }, { role: "user", content }] : [{ role: "user", content }],
      [dialect.outputLimit]: answerTokens(fields) + (this.#thinks ? this.#settings.reasoningTokens : 0),
      temperature: dialect.temperature,
      reasoning_effort: dialect.reasoningEffort,
    };
    if (dialect.format === "json") body.response_format = { type: "json_object" };
    if (dialect.format === "schema") {
      const schema = schemaOf(fields, !this.#access.isOpenAi);
      body.response_format = { type: "json_schema", json_schema: { name: "answer", strict: true, schema } };
    }
    return body;
  }

  #read(completion: OpenAI.ChatCompletion, request: ModelRequest, content: Content): Reply | Setback {
    const choice = completion?.choices?.[0];
    if (!choice && !completion?.usage) {
      // A router that has already sent status 200 reports its provider's failure in the body.
      const { error } = { ...completion } as { error?: { code?: unknown } };
      if (!error) return { setback: "error", message: "its answer was not a chat completion", waitMs: 0 };
      const status = typeof error.code === "number" && error.code >= 400 ? error.code : 500;
      throw new this.#library.APIError(status, error, undefined, new Headers());
    }
    this.#answered = true;
    const message: Record<string, unknown> = { ...choice?.message };
    const text = this.#access.redactAnswer(textOf(message.content));
    const usage = usageOf(completion.usage ?? {}, request.system.length / 4 + guessTokens(content), text.length / 4);
    if (message.refusal) return { text: "", problem: "the model refused", usage };
    if (choice?.finish_reason !== "length") return { text, usage };
    if (usage.reasoningTokens || message.reasoning_content || message.reasoning || !text.includes("{")) {
      this.#thinks = true;
    }
    this.#thinks ||= /<think/i.test(text);
    return { text, problem: CUT_OFF, usage };
  }

  #setback(kind: FailureKind, error: APIError): Setback {
    const { APIConnectionError, APIConnectionTimeoutError } = this.#library;
    if (error instanceof APIConnectionTimeoutError) {
      return { setback: "timeout", message: `no answer in ${this.#settings.timeoutSeconds} s`, waitMs: 0 };
    }
    if (error instanceof APIConnectionError) return { setback: "unreachable", message: "no connection", waitMs: 0 };
    const setback = kind === "rateLimit" ? kind : "error";
    return { setback, message: this.#quote(error.message), waitMs: retryAfterMs(error) };
  }

  /** Gives up what the server rejected. Each step is taken once, so this ends. */
  #adapt(kind: FailureKind): boolean {
    const now = this.#dialect;
    let change: Partial<Dialect> | undefined;
    if (kind === "outputLimit" && now.outputLimit === "max_tokens") change = { outputLimit: "max_completion_tokens" };
    if ((kind === "temperature" || kind === "reasoningEffort") && now[kind] !== undefined) {
      change = { [kind]: undefined };
    }
    // Some servers reject a schema without saying so.
    if ((kind === "format" || (kind === "rejected" && !this.#answered)) && now.format !== "text") {
      change = { format: now.format === "schema" ? "json" : "text" };
    }
    if (change) this.#dialect = { ...now, ...change };
    return change !== undefined;
  }

  #explain(kind: FailureKind, error: APIError, name = ""): Error {
    const server = this.#access.baseUrl;
    const said = `(${this.#quote(error.message)})`;
    if (kind === "quota") return new StopError(`The quota at ${server} is spent ${said}; add credit, then resume`);
    const advice: Partial<Record<FailureKind, string>> = {
      context: `a prompt does not fit its context ${said}; give it a larger one (llama.cpp: -c; vLLM: --max-model-len)`,
      vision: `it cannot see pictures ${said}; use a vision model, or pass --set mind.images=false`,
      redirect: `it redirects to another address ${said}; give that one with --base-url`,
      notFound: `the server has no such model or path ${said}; check --model, and that --base-url ends in /v1`,
    };
    const message = kind === "key"
      ? this.#access.refusal().message
      : `Cannot use the model "${this.#quote(name)}" at ${server}: ${
        advice[kind] ?? `it rejected the request ${said}`
      }`;
    // Settings that have worked are not the user's mistake: the server has changed.
    const changed = this.#answered && kind !== "context" && kind !== "vision";
    return changed ? new StopError(message) : new InputError(message);
  }

  /** A server's words, fit for one line of a terminal. */
  #quote(text: string): string {
    return this.#access.redact(text).replace(/[\s\p{Cc}]+/gu, " ").slice(0, 200).trim();
  }
}

/** Some servers give a reasoning model's content in parts, of which the thinking is one. */
function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map((part) => part?.type === "text" ? part.text : "").join("");
  return typeof content === "string" ? content : "";
}

function guessTokens(content: Content): number {
  if (typeof content === "string") return content.length / 4;
  return content.reduce((sum, part) => sum + (part.type === "text" ? part.text.length / 4 : PICTURE_TOKENS), 0);
}

/** The guesses stand in where a server reports nothing, or a cap would never be reached. */
function usageOf(usage: Partial<OpenAI.CompletionUsage>, inputGuess: number, outputGuess: number): Usage {
  const count = (value: unknown) => typeof value === "number" && value > 0 ? Math.ceil(value) : 0;
  const details: Record<string, unknown> = { ...usage.prompt_tokens_details };
  const inputTokens = count(usage.prompt_tokens) || count(inputGuess);
  // Some servers count reasoning in the total alone.
  const reportedOutput = Math.max(count(usage.completion_tokens), count(usage.total_tokens) - inputTokens);
  return {
    inputTokens,
    outputTokens: reportedOutput || count(outputGuess),
    cachedTokens: count(details.cached_tokens),
    cacheWriteTokens: count(details.cache_write_tokens),
    reasoningTokens: count(usage.completion_tokens_details?.reasoning_tokens),
  };
}
