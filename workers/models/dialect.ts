import type { OpenAI } from "openai";
import type { ModelSettings } from "../../world/settings/model.ts";
import { type Bounds, schemaOf } from "./answer_format.ts";
import type { FailureKind } from "./failure.ts";
import type { Prompt } from "./prompt.ts";

/** The form of request that a model takes, learnt from what its server rejects. */
export interface Dialect extends Pick<ModelSettings, "temperature" | "reasoningEffort" | "extra"> {
  format: "schema" | "json" | "text";
  bounds: Bounds;
  outputField: "max_tokens" | "max_completion_tokens";
  mostPictures: number;
}

export function firstDialect({ temperature, reasoningEffort, extra }: ModelSettings, isOpenAi: boolean): Dialect {
  return {
    temperature,
    reasoningEffort,
    extra: Object.fromEntries(Object.entries(extra ?? {}).filter(([, value]) => value !== null)),
    format: "schema",
    bounds: isOpenAi ? "numbers" : "all",
    outputField: isOpenAi ? "max_completion_tokens" : "max_tokens",
    mostPictures: Infinity,
  };
}

export function requestBody(
  model: string,
  { system, content, fields }: Prompt,
  outputLimit: number,
  dialect: Dialect,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const schema = schemaOf(fields, dialect.bounds);
  const formats = {
    schema: { type: "json_schema", json_schema: { name: "answer", strict: true, schema } },
    json: { type: "json_object" },
    text: undefined,
  } as const;
  return {
    model,
    messages: system ? [{ role: "system", content: system }, { role: "user", content }] : [{ role: "user", content }],
    [dialect.outputField]: outputLimit,
    temperature: dialect.temperature,
    reasoning_effort: dialect.reasoningEffort,
    response_format: formats[dialect.format],
    ...dialect.extra,
  };
}

/** What to give up after a rejection, if anything. Each step is a step down, so this ends. */
export function concession(now: Dialect, kind: FailureKind, { pictures }: Prompt): Partial<Dialect> | undefined {
  if (kind === "outputLimit" && now.outputField === "max_tokens") return { outputField: "max_completion_tokens" };
  if ((kind === "temperature" || kind === "reasoningEffort") && now[kind] !== undefined) return { [kind]: undefined };
  if (kind === "pictureCount" && pictures > 0) return { mostPictures: pictures - 1 };
  if (kind === "bounds" && now.bounds !== "none") return { bounds: "none" };
  if ((kind === "format" || kind === "bounds") && now.format !== "text") {
    return { format: now.format === "schema" ? "json" : "text" };
  }
}

/** Some servers take a schema or JSON mode and then garble the answer. This tells when plain text does better. */
export class FormatTrial {
  // Two good answers are assumed of the format, so that one bad answer does not unseat it.
  #formatted = { valid: 2, asked: 2 };
  #plain = { valid: 1, asked: 2 };

  get prefersPlainText(): boolean {
    const [formatted, plain] = [this.#formatted, this.#plain].map(({ valid, asked }) => valid / asked);
    return formatted <= Math.min(0.5, plain);
  }

  count(wasPlain: boolean, isValid: boolean): void {
    const score = wasPlain ? this.#plain : this.#formatted;
    score.asked++;
    if (isValid) score.valid++;
  }
}
