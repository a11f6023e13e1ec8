import type { APIError } from "openai";

/** What a failed call means, whichever server's words it came in. */
export type FailureKind =
  | "quota"
  | "rateLimit"
  | "key"
  | "context"
  | "vision"
  | "filtered"
  | "outputLimit"
  | "temperature"
  | "reasoningEffort"
  | "format"
  | "notFound"
  | "redirect"
  | "transient"
  | "rejected";

const QUOTA = /insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded|spend_limit_exceeded/;

/** Tried in order. llama.cpp reports some lasting faults with status 500, so those are matched at any status. */
const SIGNS: [kind: FailureKind, words: RegExp, anyStatus?: true][] = [
  ["context", /exceed_context_size|context_length_exceeded|maximum context length/i, true],
  ["context", /context (size|length|window)|maximum model length|prompt is too long/i],
  ["vision", /mmproj|image input is not supported|not a multimodal model|required for image input/i, true],
  ["filtered", /content_filter|content_policy|invalid_prompt/i],
  ["vision", /(image|vision|multi-?modal).*support|support.*(image|vision|multi-?modal)|image_url|at most 0 image/i],
  ["outputLimit", /max_(completion_)?tokens/i],
  ["temperature", /temperature/i],
  ["reasoningEffort", /reasoning[_. ]effort|support thinking/i],
  ["format", /response_format|json_schema|json_object/i, true],
  ["format", /schema|grammar|structured output|json mode/i],
  ["notFound", /model_not_found|model.*(not found|not exist)|(invalid|unknown) model/i],
];

export function classify({ status, type, code, param, message }: APIError): FailureKind {
  if (status === undefined) return "transient";
  const words = `${type} ${code} ${param} ${message}`;
  if (status === 402 || QUOTA.test(words)) return "quota";
  if (status >= 300 && status < 400) return "redirect";
  if (status === 429) return "rateLimit";
  if (status === 401 || (status === 403 && code !== "model_not_found")) return "key";
  const passing = status >= 500 || status === 408 || status === 409;
  const sign = SIGNS.find(([, pattern, anyStatus]) => (anyStatus || !passing) && pattern.test(words));
  return sign?.[0] ?? (passing ? "transient" : status === 404 ? "notFound" : "rejected");
}

/** How long the server asked us to wait; 0 if it did not say. */
export function retryAfterMs({ headers }: APIError): number {
  const after = headers?.get("retry-after") ?? "";
  const waitMs = Number(headers?.get("retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return waitMs > 0 ? waitMs : 0;
}
