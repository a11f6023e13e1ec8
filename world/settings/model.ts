import { z } from "zod";

/** Settings are stored with a run, so an address must have no part that can hold a secret. */
function isPlainAddress(address: string): boolean {
  const url = URL.parse(address);
  return url !== null && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash);
}

const prices = z.strictObject({
  input: z.number().min(0).describe("US dollars for a million input tokens."),
  output: z.number().min(0).describe("US dollars for a million output tokens, reasoning included."),
  cached: z.number().min(0).optional().describe("For input read from the server's cache. By default as `input`."),
  cacheWrite: z.number().min(0).optional().describe("For input written to the server's cache. By default as `input`."),
});

/** The answer is read, and the most that a call can cost is worked out, from these. */
const OWN_FIELDS = [
  "model",
  "messages",
  "response_format",
  "max_tokens",
  "max_completion_tokens",
  "n_predict",
  "n",
  "best_of",
  "stream",
  "tools",
];

const extra = z.record(z.string(), z.unknown()).superRefine((fields, context) => {
  for (const name of OWN_FIELDS.filter((name) => name in fields)) {
    context.addIssue({ code: "custom", path: [name], message: "lmagent decides this field itself; leave it out" });
  }
});

/** The scenario's `model`: which server answers, and how it is asked. The key is never a setting. */
export const modelSettings = z.strictObject({
  baseUrl: z.string().refine(isPlainAddress, {
    error: "wanted an http(s) address such as http://localhost:8080/v1, with no password or query; " +
      "a key belongs in OPENAI_API_KEY",
  }).optional().describe("An OpenAI-compatible server. By default OPENAI_BASE_URL, or else OpenAI."),
  name: z.string().min(1).optional().describe("The model. A server that has only one needs no name."),
  concurrency: z.int().min(1).max(4096).default(32)
    .describe("The most calls in flight. Fewer are made while the server is overloaded."),
  timeoutSeconds: z.number().positive().max(3600).default(120).describe("How long one call may take."),
  outageSeconds: z.number().positive().default(30)
    .describe("How long the server may fail every call before the run stops. A rate limit gets four times as long."),
  temperature: z.number().min(0).max(2).optional()
    .describe("By default the server's own. Left out, with a warning, if rejected."),
  reasoningEffort: z.enum(["none", "minimal", "low", "medium", "high"]).optional()
    .describe("How hard a reasoning model thinks. By default the server's own. Left out, with a warning, if rejected."),
  reasoningTokens: z.int().min(0).default(4000)
    .describe("Output tokens allowed beyond the answer itself, for a model that thinks first."),
  attempts: z.int().min(1).max(10).default(3)
    .describe("How many invalid answers to one question are paid for before the agent falls back."),
  maxFallbackShare: z.number().min(0).max(1).default(0.05)
    .describe("The run stops once more than this share of questions has fallen back."),
  picturePixels: z.int().min(32).max(2048).default(256).describe("The longest side of a picture as it is sent."),
  prices: prices.optional().describe("What the model costs. Needed for a cost in dollars and for `budget.usd`."),
  extra: extra.optional().describe(
    "More fields for every request, such as `service_tier: flex`; null drops one. Stored with the run.",
  ),
});

/** Another model of the run's server, for some of its questions. */
export const modelChoice = modelSettings
  .pick({ name: true, prices: true, temperature: true, reasoningEffort: true, extra: true }).required({ name: true });

/** The scenario's `budget`: caps on the whole run, resumes included. */
export const budgetSettings = z.strictObject({
  tokens: z.int().min(0).default(2_000_000).describe("The run stops, resumably, once it has used this many tokens."),
  usd: z.number().min(0).optional()
    .describe("The run stops, resumably, once it has cost this many US dollars. Needs `model.prices`."),
});

export type ModelSettings = z.infer<typeof modelSettings>;
export type BudgetSettings = z.infer<typeof budgetSettings>;
export type ModelChoice = z.infer<typeof modelChoice>;

/** The settings over which to lay a change to the model `name`. Prices are one model's own, so another has none yet. */
export function beforeSwitchTo<T extends { model?: Partial<ModelSettings> }>(settings: T, name: unknown): T {
  if (name === undefined || !settings.model?.prices || name === settings.model.name) return settings;
  const { prices: _prices, ...model } = settings.model;
  return { ...settings, model };
}

/** The settings with which a choice is asked: the run's, wherever it gives none of its own. */
export function modelOf(model: ModelSettings, choice?: ModelChoice): ModelSettings {
  const given = Object.entries(choice ?? {}).filter(([, value]) => value !== undefined);
  return { ...beforeSwitchTo({ model }, choice?.name).model, ...Object.fromEntries(given) };
}
