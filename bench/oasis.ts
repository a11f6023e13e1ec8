import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { columns, count, percent } from "../control/cli/terminal.ts";
import type { RunResult } from "../mod.ts";
import { startModelServer, textOf } from "../tests/support/model_server.ts";
import { modelFolder } from "../workers/store/cache.ts";
import { Purpose, Random } from "../world/random.ts";
import { hardware, measure, measureCommand, scratchFolder } from "./support/measure.ts";

interface Sample {
  seconds: number;
  turns: number;
  decisions: number;
  lastRoundCalls: number;
  peakMegabytes: number;
}

const LATENCY_MS = 200;
const POST = "I tried this for a week and it seems good for the price, so maybe it is worth a look for you too.";

/**
 * The `llm` mind beside OASIS, against one loopback server that answers at once; then how busy it keeps a slow server.
 * `--python` needs what peers/oasis_reddit.py lists; without it OASIS is left out. `--slow-rounds 0` skips the second part.
 */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      python: { type: "string" },
      agents: { type: "string", default: "1000" },
      rounds: { type: "string", default: "10" },
      concurrency: { type: "string", default: "128" },
      images: { type: "boolean", default: false },
      "slow-rounds": { type: "string", default: "2" },
      "slow-concurrency": { type: "string", default: "32" },
    },
  });
  const [agents, rounds] = [Number(values.agents), Number(values.rounds)];
  /** By request: the letters of its messages, and those of its tools or its answer's schema. */
  const sizes: [number, number][] = [];
  const callTool = toolCaller();
  await using server = await startModelServer({
    cheapTokens: true,
    record: false,
    answer(body) {
      sizes.push([textOf(body).length, JSON.stringify(body.tools ?? body.response_format).length]);
      return body.tools && callTool(body);
    },
  });

  async function ours(rounds: number, concurrency: string): Promise<Sample> {
    using out = scratchFolder();
    // A real model's words are new, so their vectors must not come from an earlier run's cache.
    using cache = scratchFolder();
    const environment = { LMAGENT_CACHE: cache.path, LMAGENT_MODELS: modelFolder() };
    const { stdout, peakMegabytes } = await measureCommand([
      ...["simulate", "--mind", "llm", "--base-url", server.baseUrl, "--budget-tokens", 1e12, "--json"],
      ...["--agents", agents, "--rounds", rounds, "--out", out.path],
      ...["--set", `model.concurrency=${concurrency}`, "--set", `mind.images=${values.images}`],
    ], environment);
    const { seconds, turns, model }: RunResult = JSON.parse(stdout);
    const sql = `SELECT count(*) AS calls FROM model_calls WHERE round = ${rounds}`;
    const [{ calls }] = JSON.parse((await measureCommand(["query", out.path, sql, "--json"])).stdout);
    const decisions = model.questions - model.fallbacks;
    return { seconds: seconds.rounds, turns, decisions, lastRoundCalls: calls, peakMegabytes };
  }

  async function oasis(): Promise<Sample> {
    using out = scratchFolder();
    const script = fileURLToPath(new URL("./peers/oasis_reddit.py", import.meta.url));
    const flags = [server.baseUrl, values.agents, values.rounds, values.concurrency, out.path];
    const { stdout, peakMegabytes } = await measure(values.python!, [script, ...flags]);
    const { seconds, actions } = JSON.parse(stdout);
    // A turn of OASIS is one call and one action.
    return { seconds, turns: actions, decisions: actions, lastRoundCalls: agents, peakMegabytes };
  }

  async function figuresOf(play: () => Promise<Sample>): Promise<number[]> {
    const { seconds, turns, decisions, lastRoundCalls, peakMegabytes } = await play();
    const last = sizes.splice(0).slice(-lastRoundCalls);
    const [text, schema] = [0, 1].map((part) => last.reduce((sum, size) => sum + size[part], 0) / agents);
    return [turns, decisions / seconds, turns / seconds, text, text + schema, peakMegabytes];
  }

  console.log(`${hardware()}; ${count(agents)} agents, ${rounds} rounds, ${values.concurrency} calls at once`);
  const our = await figuresOf(() => ours(rounds, values.concurrency));
  const their = values.python ? await figuresOf(oasis) : undefined;
  console.log(columns([
    ["", "turns done", "decisions/s", "turns/s", "letters/turn in last round", "with schemas", "peak MB"],
    ["lmagent", ...our.map(count)],
    ...their
      ? [["OASIS", ...their.map(count)], ["ratio", ...our.map((each, at) => (each / their[at]).toFixed(2))]]
      : [],
  ]));
  if (!Number(values["slow-rounds"])) return;
  server.options.latencyMs = LATENCY_MS;
  const allowed = values["slow-concurrency"];
  const { decisions, seconds } = await ours(Number(values["slow-rounds"]), allowed);
  const busy = decisions * LATENCY_MS / 1000 / seconds / Number(allowed);
  console.log(`With ${LATENCY_MS} ms of latency, ${percent(busy)} of the ${allowed} calls allowed were in flight.`);
}

/** Answers OASIS with one action that it can finish: a post, a comment on or a vote for a post in view, or nothing. */
function toolCaller(): (body: { messages: { content: string }[] }) => Response {
  const random = new Random(1, Purpose.study);
  const liked = new Set<string>();
  return ({ messages }) => {
    const inView = [...messages.at(-1)!.content.matchAll(/"post_id": (\d+)/g)].map(([, id]) => Number(id));
    const post = random.pick(inView);
    const actions: [string, object][] = [["create_post", { content: POST }], ["do_nothing", {}]];
    if (post) actions.push(["create_comment", { post_id: post, content: POST }]);
    // A second like of one post is refused, and would not count as finished.
    const like = `${/shopper\d+/.exec(messages[0].content)} ${post}`;
    if (post && !liked.has(like)) actions.push(["like_post", { post_id: post }]);
    const [name, parameters] = random.pick(actions);
    if (name === "like_post") liked.add(like);
    const call = { id: `call-${random.below(1e9)}`, type: "function" };
    const tool_calls = [{ ...call, function: { name, arguments: JSON.stringify(parameters) } }];
    return Response.json({
      id: call.id,
      object: "chat.completion",
      created: 0,
      model: "test",
      choices: [{ index: 0, finish_reason: "tool_calls", message: { role: "assistant", content: null, tool_calls } }],
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    });
  };
}
