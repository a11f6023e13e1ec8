// A loopback OpenAI-compatible server for tests and benchmarks. It is no language model: what it answers follows from
// a hash of the messages, so it is valid, varied and the same whenever the same thing is asked.
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../world/random.ts";

// deno-lint-ignore no-explicit-any
type Json = any;

/** The first three can be understood; the rest cannot. */
export const MALFORMATIONS = ["think", "fenced", "chatty", "null", "cutOff", "notOffered", "refusal", "prose"] as const;

/** Read on every request, so a test may change `server.options` as it goes. */
export interface ModelServerOptions {
  /** Fields to lay over the usual answer; or the whole content, as a string; or the whole response. */
  answer?: (body: Json, usual: Json) => Json;
  latencyMs?: number;
  /** Up to this much more latency, at random, which shuffles the order of answers. */
  shuffleMs?: number;
  /** The share of requests that are answered, and billed, `lateMs` late. */
  lateRate?: number;
  lateMs?: number;
  /** The share of requests that get a 429, a 500 or a dropped connection. */
  failureRate?: number;
  /** Requests beyond this many at once get a 429. */
  capacity?: number;
  /** How many answers are given before the quota is spent. */
  quota?: number;
  /** The values of `response_format.type` that get a 400. */
  refuseFormats?: ("json_schema" | "json_object")[];
  refusePictures?: boolean;
  /** The key that is demanded. */
  key?: string;
  /** The names that are listed and accepted. By default one is listed and any accepted. */
  models?: string[];
  malformed?: typeof MALFORMATIONS[number];
  /** The share of prompts, chosen by their hash, whose answer is malformed. By default all. */
  malformedRate?: number;
  /** Counts four letters as a token, where the tokenizer would be what a benchmark measures. */
  cheapTokens?: boolean;
  /** Draws each text from this many sentences, so that a run has few to embed. By default nearly all differ. */
  sentences?: number;
  /** False keeps `requests` empty, for long runs. */
  record?: boolean;
  seed?: number;
}

export interface RecordedRequest {
  body: Json;
  headers: Headers;
  /** 0 for a dropped connection. */
  status: number;
}

export interface ModelServer extends AsyncDisposable {
  baseUrl: string;
  options: ModelServerOptions;
  requests: RecordedRequest[];
  /** `answers` and the tokens are what would be billed. `textTokens` leaves out the pictures. */
  stats: Record<"requests" | "answers" | "tokens" | "textTokens" | "pictures" | "mostAtOnce" | "largestCall", number>;
  close(): Promise<void>;
}

const PICTURE_TOKENS = 85;
const MESSAGE_TOKENS = 4;
const WORDS = ("I it the a and but for with my this really looks seems good fair price quality friend need want like " +
  "colour size daily useful gift budget reviews brand try today better cheap simple worth maybe later").split(" ");

export async function startModelServer(options: ModelServerOptions = {}): Promise<ModelServer> {
  const count = options.cheapTokens ? (text: string) => Math.ceil(text.length / 4) : await loadTokenizer();
  const luck = new Random(options.seed ?? 1, 0);
  const stats = { requests: 0, answers: 0, tokens: 0, textTokens: 0, pictures: 0, mostAtOnce: 0, largestCall: 0 };
  const requests: RecordedRequest[] = [];
  let atOnce = 0;

  async function complete(body: Json): Promise<Response> {
    const { failureRate = 0, latencyMs = 0, shuffleMs = 0, capacity = Infinity, quota = Infinity } = options;
    if (atOnce > capacity) return failure(429, "Rate limit reached", "rate_limit_exceeded");
    if (latencyMs + shuffleMs > 0) await sleep(latencyMs + shuffleMs * luck.next());
    if (options.lateRate && luck.next() < options.lateRate) await sleep(options.lateMs);
    if (luck.next() < failureRate) return luck.pick(TRANSIENT_FAILURES)();
    if (options.models && !options.models.includes(body.model)) {
      return failure(404, `The model ${body.model} does not exist`, "model_not_found");
    }
    if (options.refuseFormats?.includes(body.response_format?.type)) {
      return failure(400, `response_format of type ${body.response_format.type} is not supported`);
    }
    const pictures = picturesOf(body).length;
    if (pictures && options.refusePictures) return failure(400, "image_url is only supported by certain models");
    const digest = hash("sha256", JSON.stringify(body.messages), "buffer");
    const random = new Random(digest.readInt32LE(0), 0, digest.readInt32LE(4));
    const schema = body.response_format?.json_schema?.schema ?? schemaInPrompt(textOf(body));
    const usual = invent(schema, random, options.sentences);
    const own = await options.answer?.(body, usual);
    if (own instanceof Response) return own;
    if (stats.answers >= quota) return failure(429, "You exceeded your current quota", "insufficient_quota");
    const malformed = random.at(0) < (options.malformedRate ?? 1) ? options.malformed : undefined;
    const content = typeof own === "string" ? own : write({ ...usual, ...own }, malformed);
    const input = count(textOf(body)) + MESSAGE_TOKENS * body.messages.length + PICTURE_TOKENS * pictures;
    const output = count(content ?? "");
    stats.answers++;
    stats.largestCall = Math.max(stats.largestCall, input + output);
    stats.pictures += pictures;
    stats.tokens += input + output;
    stats.textTokens += input + output - PICTURE_TOKENS * pictures;
    const message = { role: "assistant", content, refusal: malformed === "refusal" ? "I cannot help." : null };
    return Response.json({
      id: `answer-${stats.answers}`,
      object: "chat.completion",
      created: 0,
      model: body.model,
      choices: [{ index: 0, message, finish_reason: malformed === "cutOff" ? "length" : "stop" }],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    });
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { headers, url, method } = request;
    const denied = options.key !== undefined && headers.get("authorization") !== `Bearer ${options.key}`
      ? failure(401, `Incorrect API key provided: ${headers.get("authorization")}`, "invalid_api_key")
      : undefined;
    if (url.endsWith("/v1/models")) {
      return denied ?? Response.json({ object: "list", data: (options.models ?? ["test"]).map((id) => ({ id })) });
    }
    if (method !== "POST" || !url.endsWith("/v1/chat/completions")) return failure(404, "Not found");
    const recorded = { headers: options.record === false ? headers : new Headers(headers), body: null, status: 0 };
    // A client that is killed leaves half a request.
    recorded.body = await request.json().catch(() => null);
    if (!recorded.body) return failure(400, "Not JSON");
    if (options.record !== false) requests.push(recorded);
    stats.requests++;
    stats.mostAtOnce = Math.max(stats.mostAtOnce, ++atOnce);
    try {
      const response = denied ?? await complete(recorded.body);
      recorded.status = response.headers.has("x-dropped") ? 0 : response.status;
      return response;
    } finally {
      atOnce--;
    }
  });
  const close = () => server.shutdown();
  const baseUrl = `http://127.0.0.1:${server.addr.port}/v1`;
  return { baseUrl, options, requests, stats, close, [Symbol.asyncDispose]: close };
}

/** All the text of a request's messages. */
export function textOf(body: Json): string {
  return partsOf(body).flatMap((part) => part.type === "text" ? [part.text] : []).join("\n");
}

/** The data URLs of a request's pictures, in order. */
export function picturesOf(body: Json): string[] {
  return partsOf(body).flatMap((part) => part.type === "image_url" ? [part.image_url.url] : []);
}

/** An error in OpenAI's form. */
export function failure(status: number, message: string, code?: string, headers?: HeadersInit): Response {
  return Response.json({ error: { message, type: code ?? "invalid_request_error", code } }, { status, headers });
}

const TRANSIENT_FAILURES = [
  () => failure(429, "Rate limit reached", "rate_limit_exceeded", { "retry-after-ms": "10" }),
  () => failure(500, "The server had an error", "server_error"),
  // A body shorter than its stated length makes the server hang up.
  () => {
    const headers = { "content-type": "application/json", "content-length": "500", "x-dropped": "yes" };
    return new Response(new Blob(['{"choices":']).stream().pipeThrough(new TransformStream()), { headers });
  },
];

async function loadTokenizer(): Promise<(text: string) => number> {
  const { countTokens } = await import("gpt-tokenizer");
  return (text) => countTokens(text, { disallowedSpecial: new Set() });
}

function partsOf(body: Json): Json[] {
  return body.messages.flatMap(({ content }: Json) =>
    typeof content === "string" ? [{ type: "text", text: content }] : content ?? []
  );
}

/** With no schema in the request, the fields are read from the prompt's own description, as a model would. */
function schemaInPrompt(prompt: string): Json {
  const description = [...prompt.matchAll(/^Reply in JSON: \{(.*)\}$/gm)].at(-1)?.[1] ?? "";
  const fields = [...description.matchAll(/(\w+): (.*?)(?=, \w+: |$)/g)].map(([, name, wanted]) => {
    const words = /^max (\d+) words$/.exec(wanted);
    const range = /^(-?\d+)-(-?\d+)$/.exec(wanted);
    if (words) return [name, { maxLength: 7 * Number(words[1]) }];
    return [name, range ? { type: "integer", minimum: +range[1], maximum: +range[2] } : { enum: wanted.split("|") }];
  });
  return { properties: Object.fromEntries(fields) };
}

function invent(schema: Json, random: Random, sentences?: number): Json {
  const value = ({ type, enum: options, minimum = 0, maximum = 10, maxLength = 140 }: Json) => {
    if (options) return random.pick(options);
    if (type === "integer") return minimum + random.below(maximum - minimum + 1);
    const writer = sentences ? new Random(random.below(sentences), 0) : random;
    // Between half and all of the words that the prompt allows.
    const length = Math.ceil(Math.max(1, Math.floor(maxLength / 7)) * (0.5 + writer.next() / 2));
    return Array.from({ length }, () => writer.pick(WORDS)).join(" ") + ".";
  };
  return Object.fromEntries(Object.entries(schema.properties).map(([name, field]) => [name, value(field)]));
}

function write(answer: Json, malformed: ModelServerOptions["malformed"]): string | null {
  const json = JSON.stringify(answer);
  if (!malformed) return json;
  const notOffered = JSON.stringify(Object.fromEntries(Object.keys(answer).map((name) => [name, "a yacht"])));
  return {
    think: `<think>Perhaps ${notOffered}? No.</think>\n${json}`,
    fenced: "```json\n" + JSON.stringify(answer, null, 2) + "\n```",
    chatty: `Sure! Here is my answer: ${json} I hope that helps.`,
    null: null,
    cutOff: json.slice(0, json.length >> 1),
    notOffered,
    refusal: null,
    prose: "I would rather not say.",
  }[malformed];
}
