import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { columns, count } from "../control/cli/terminal.ts";
import { Cluster } from "../tests/nats/cluster.ts";
import { emptyCache, hardware, measureCommand, type Measured, scratchFolder } from "./support/measure.ts";
import { writeSyntheticShop } from "./support/synthetic_shop.ts";

/** A small input, a middling one, a large shop and a large society. */
const CASES = ["200x100", "5000x10000", "100000x10000", "200x1000000"];
const CATEGORY = "Video Games";

type Timing = Omit<Measured, "stdout">;

/** By label, whose first word is the command. Each may use what an earlier one left. */
type Steps = Record<string, () => Promise<Timing>>;

/**
 * The wall time and peak memory of every command, from an empty cache on. Each `--case` is PRODUCTSxAGENTS. `--only`
 * names the commands to time; the first run and `simulate` always are, since the others need what they leave.
 */
export async function run(args: string[]): Promise<void> {
  const list = { type: "string", multiple: true } as const;
  const { case: cases, only } = parseArgs({ args, options: { case: { ...list, default: CASES }, only: list } }).values;
  const timings = new Map<string, Timing[]>();
  for (const name of cases) {
    const [products, agents] = name.split("x").map(Number);
    using scratch = scratchFolder();
    for (const [label, step] of Object.entries(await stepsOf(scratch.path, products, agents))) {
      if (only && !["simulate", ...only].includes(commandOf(label))) continue;
      const timing = await step();
      timings.getOrInsert(label, []).push(timing);
      console.error(`${name}: ${label}: ${describe(timing)}`);
    }
  }
  console.log(hardware());
  console.log(columns([
    ["Products x agents", ...cases],
    ...Array.from(timings, ([label, own]) => [label, ...own.map(describe)]),
  ]));
}

export function commandOf(label: string): string {
  return label.split(/[ ,]/)[0];
}

function describe({ seconds, peakMegabytes }: Timing): string {
  return `${seconds.toFixed(1)} s${peakMegabytes ? `, ${count(peakMegabytes)} MB` : ""}`;
}

/** Writes the inputs into `folder`, where the commands also keep their cache and their results. */
export async function stepsOf(folder: string, products: number, agents: number): Promise<Steps> {
  const path = (name: string): string => join(folder, name);
  const env = emptyCache(folder);
  const command = (...args: (string | number)[]) => () => measureCommand(args, env);
  const files = await writeSyntheticShop(folder, products);
  const shop = ["--products", files.products, "--orders", files.orders, "--prices", files.prices];
  const society = [...shop, "--agents", agents];
  const briefly = [...shop, "--agents", 1, "--rounds", 1];
  const series = [...society, "--seeds", 2];
  const [run, arms] = [path("run"), path("experiment.json")];
  const sale = { interventions: [{ round: 2, price: { categories: [CATEGORY], factor: 0.8 } }] };
  Deno.writeTextFileSync(arms, JSON.stringify({ base: { rounds: 2 }, arms: { sale } }));

  return {
    "help": command("help"),
    "settings": command("settings"),
    "inspect": command("inspect", ...shop),
    "simulate, first run: embed and fit": command("simulate", ...briefly, "--out", path("first")),
    "inspect --fit, after new orders: fit": () => {
      Deno.removeSync(join(env.LMAGENT_CACHE, "shops"), { recursive: true });
      return measureCommand(["inspect", "--fit", ...shop], env);
    },
    "simulate, 4 rounds": command("simulate", ...society, "--rounds", 4, "--out", run),
    "resume, 1 more round": command("resume", run, "--rounds", 5),
    "replay, 5 rounds": command("replay", run, "--out", path("replayed")),
    "query, PMI": command("query", run, "FROM pmi"),
    "query, events by kind": command("query", run, "SELECT kind, count(*) FROM events GROUP BY 1"),
    "query --csv, all purchases": command("query", run, "FROM purchases", "--csv"),
    "query --json, all purchases": command("query", run, "FROM purchases", "--json"),
    "interview": command("interview", run, "--agent", 7, "What did you buy?"),
    "export, personas and network": command("export", run, "--personas", path("p.csv"), "--network", path("n.csv")),
    "report": command("report", run, "--out", path("report.html")),
    "serve, until its page has loaded": () => timeServing(["--runs", folder, ...shop], env),
    "predict": command("predict", ...shop, "--cases", files.cases, "--out", path("picks.csv")),
    "forecast, 4 weeks": command("forecast", ...society, "--out", path("forecast.csv")),
    "validate, 2 weeks": command("validate", ...society, "--weeks", 2, "--rounds", 2, "--out", path("validation")),
    "price, the best for a week, 2 seeds": command(
      ...["price", ...series, "--category", CATEGORY, "--weeks", 1, "--out", path("price")],
    ),
    "experiment, 2 seeds of 2 rounds": command("experiment", arms, ...series, "--out", path("experiment")),
    "study feedback, 2 seeds of 1 round": command(
      ...["study", "feedback", ...series, "--rounds", 1, "--no-sensitivity", "--out", path("study")],
    ),
    "worker, playing that experiment": async () => {
      await using cluster = await Cluster.start();
      await cluster.workers(1, ["--workers", String(availableParallelism())], env);
      const flags = [...series, "--nats", cluster.url, "--out", path("spread")];
      // The memory would be that of the command that hands out the runs, and not the worker's.
      return { ...await measureCommand(["experiment", arms, ...flags], env), peakMegabytes: NaN };
    },
  };
}

async function timeServing(flags: string[], env: Record<string, string>): Promise<Timing> {
  const startedMs = performance.now();
  await using programs = new Cluster();
  const [, url] = await programs.run(["serve", "--port", "0", ...flags], env).printed(/is serving (\S+)\n/);
  for (const name of ["/", "/page.js"]) {
    const response = await fetch(new URL(name, url));
    if (!response.ok) throw new Error(`The server answered ${response.status} for ${name}.`);
    await response.arrayBuffer();
  }
  return { seconds: (performance.now() - startedMs) / 1000, peakMegabytes: NaN };
}
