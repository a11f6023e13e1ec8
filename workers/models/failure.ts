import type { APIError } from "openai";

/** What a failed call means, whichever server's words it came in. */
export type FailureKind =
  | "quota"
  | "rateLimit"
  | "key"
  | "context"
  | "vision"
  | "pictureCount"
  | "filtered"
  | "badGeneration"
  | "cutOff"
  | "outputLimit"
  | "temperature"
  | "reasoningEffort"
  | "bounds"
  | "format"
  | "notFound"
  | "redirect"
  | "transient"
  | "rejected";

const QUOTA = new RegExp(
  "insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded|spend_limit_exceeded|" +
    "credit balance is too low|key limit exceeded",
  "i",
);

/** Tried in order. llama.cpp reports some lasting faults with status 500, so those are matched at any status. */
const SIGNS: [kind: FailureKind, words: RegExp, anyStatus?: true][] = [
  ["cutOff", /output limit was reached|max completion tokens reached/i],
  ["badGeneration", /json_validate_failed/],
  ["context", /exceed_context_size|context_length_exceeded|maximum context length/i, true],
  ["context", /context (size|length|window)|maximum model length|prompt is too long/i],
  ["vision", /mmproj|image input is not supported|not a multimodal model|required for image input/i, true],
  ["filtered", /content_filter|content_policy|invalid_prompt/i],
  ["pictureCount", /too many images|at most [1-9]\d* image|only supports one image/i],
  ["vision", /content.{0,3} must be a string/i],
  ["vision", /(image|vision|multi-?modal).*support|support.*(image|vision|multi-?modal)|image_url|at most 0 image/i],
  ["outputLimit", /max_(completion_)?tokens/i],
  ["temperature", /temperature/i],
  ["reasoningEffort", /reasoning[_. ]effort|support thinking/i],
  ["bounds", /\b(maxLength|minimum|maximum)\b.*\b(not (permitted|supported|allowed)|unsupported)/i],
  ["bounds", /\b(unsupported|not (permitted|supported|allowed))\b.*\b(maxLength|minimum|maximum)\b/i],
  ["format", /response_format|json_schema|json_object/i, true],
  ["format", /schema|grammar|structured output|json mode/i],
  ["notFound", /model_not_found|model.*(not found|not exist)|(invalid|unknown) model/i],
];

export function classify(error: APIError): FailureKind {
  const { status, type, code, param, message } = error;
  if (status === undefined) return "transient";
  // Groq gives this reason in place of the generation.
  if (failedGeneration(error).startsWith("max completion tokens reached")) return "cutOff";
  const words = `${type} ${code} ${param} ${message}`;
  if (status === 402 || QUOTA.test(words)) return "quota";
  if (status >= 300 && status < 400) return "redirect";
  if (status === 429) return "rateLimit";
  if (status === 403 && /moderation|flagged/i.test(words)) return "filtered";
  if (/API key not valid|pass a valid API key/i.test(words)) return "key";
  if (status === 401 || (status === 403 && code !== "model_not_found")) return "key";
  const passing = status >= 500 || status === 408 || status === 409;
  const sign = SIGNS.find(([, pattern, anyStatus]) => (anyStatus || !passing) && pattern.test(words));
  return sign?.[0] ?? (passing ? "transient" : status === 404 ? "notFound" : "rejected");
}

/** What the model wrote, where a server refuses to call it an answer. */
export function failedGeneration({ error }: APIError): string {
  const { failed_generation: text } = { ...error } as Record<string, unknown>;
  return typeof text === "string" ? text : "";
}

/** How long the server asked us to wait, in a header or as Gemini does; 0 if it did not say. */
export function retryAfterMs({ headers, error }: APIError): number {
  const after = headers?.get("retry-after") ?? /"retryDelay":"([\d.]+)s"/.exec(JSON.stringify(error ?? ""))?.[1] ?? "";
  const waitMs = Number(headers?.get("retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return waitMs > 0 ? waitMs : 0;
}
