import { statSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import type { ExperimentOptions } from "../../../analysis/experiment/experiment.ts";
import { natsExecutor } from "../../nats/mod.ts";
import { STUDY_NAMES } from "../../../analysis/studies/result.ts";
import type { StudyInput } from "../../../analysis/studies/settings.ts";
import { type Draft, mergeSettings } from "../../../world/import/load_scenario.ts";
import { describeExperiment, describeStudy } from "../describe_experiment.ts";
import { addFlags, type Flags, numeric, overridesOf, runOptionsOf, SCENARIO_FLAGS } from "../flags.ts";
import { notice, print } from "../terminal.ts";

type SeriesFlags = Flags & {
  seeds?: number;
  keep?: string;
  sensitivity: boolean;
  product?: string;
  judge?: string;
  purchases?: number;
  nats?: string;
};

type PriceFlags = Flags & {
  seeds?: number;
  product?: string[];
  category?: string[];
  all?: boolean;
  change?: number[];
  to?: number[];
};

export function addExperimentCommands(program: Command): void {
  addFlags(program.command("price"), ...SCENARIO_FLAGS, "workers", "out", "json")
    .description("What a price does to profit or, with no --change or --to, the best price")
    .option("--product <name>", "a product's id or title; repeatable", repeated(String))
    .option("--category <name>", "a category; repeatable", repeated(String))
    .option("--all", "the whole shop")
    .option("--change <percent>", "such as -10% or +5%; repeatable", repeated(factorOf))
    .option("--to <price>", "a new price; repeatable", repeated(numeric))
    .option("--seeds <n>", "how many seeds", numeric)
    .action(async (flags: PriceFlags) => {
      const { price } = await import("../../api/price.ts");
      const { product: products, category: categories, all, change: factors, to: prices, seeds } = flags;
      const question = { products, categories, all, factors, prices, seeds };
      conclude(await price(overridesOf(flags), question, runOptionsOf(flags)), describeExperiment, flags);
    });

  addSeriesFlags(program.command("experiment"))
    .description("Compare arms with a control over many seeds, with 95% intervals")
    .argument("<file>", "a YAML or JSON experiment, whose base the flags override; or its folder, to go on with it")
    .action(async (path: string, flags: SeriesFlags) => {
      const { experiment } = await import("../../../analysis/experiment/experiment.ts");
      const { storedExperiment } = await import("../../../analysis/experiment/folder.ts");
      const { loadExperiment } = await import("../../../analysis/experiment/settings.ts");
      const resuming = statSync(path, { throwIfNoEntry: false })?.isDirectory();
      const settings = withFlags(resuming ? storedExperiment(path) : loadExperiment(path), flags);
      const result = await experiment(settings, optionsOf(resuming ? { out: path, ...flags } : flags));
      conclude(result, describeExperiment, flags);
    });

  addSeriesFlags(program.command("study"))
    .description("Run one of the paper's studies, with controls and intervals")
    .argument("<name>", `${STUDY_NAMES.join(", ")}; or a study's folder, to go on with it`)
    .option("--product <id>", "the product of `influence` (default: the best seller) or `topology` (the slowest)")
    .option("--purchases <n>", "how many each world of `worlds` has (default: 1,000)", numeric)
    .option("--judge <model>", "the model that rates `believability` (default: the agents' own)")
    .action(async (name: string, flags: SeriesFlags) => {
      const { storedStudy, study } = await import("../../../analysis/studies/study.ts");
      const stored = (STUDY_NAMES as readonly string[]).includes(name) ? undefined : storedStudy(name);
      const { product, judge, purchases } = flags;
      const settings = mergeSettings(withFlags(stored ?? { study: name }, flags), { product, judge, purchases });
      const result = await study(settings as StudyInput, optionsOf(stored ? { out: name, ...flags } : flags));
      conclude(result, describeStudy, flags);
    });
}

function repeated<Value>(read: (text: string) => Value): (text: string, previous?: Value[]) => Value[] {
  return (text, previous = []) => [...previous, read(text)];
}

/** A bare number could be a factor, a percentage or an amount, and one with no sign a cut or a rise. */
function factorOf(text: string): number {
  if (!/^[+-][\d.]+%$/.test(text)) throw new InvalidArgumentError("Expected a signed percentage, such as -10% or +5%.");
  const factor = (100 + numeric(text.slice(0, -1))) / 100;
  if (factor <= 0) throw new InvalidArgumentError("Expected a cut of under 100%.");
  return factor;
}

function addSeriesFlags(command: Command): Command {
  return addFlags(command, ...SCENARIO_FLAGS, "workers", "out", "json")
    .option("--seeds <n>", "how many seeds", numeric)
    .option("--keep <runs>", "whose run folders to keep: none, first (seed) or all")
    .option("--nats <url>", "spread the runs over the workers of this NATS server")
    .option("--no-sensitivity", "skip the runs at low and high assumptions");
}

function optionsOf(flags: SeriesFlags): ExperimentOptions {
  const executor = flags.nats === undefined ? undefined : natsExecutor(flags.nats, { log: notice });
  return { ...runOptionsOf(flags), executor };
}

function withFlags(settings: Draft, flags: SeriesFlags): Draft {
  const { seeds = settings.seeds, keep = settings.keep } = flags;
  const base = mergeSettings(settings.base as Draft ?? {}, overridesOf(flags));
  return { ...settings, base, seeds, keep, sensitivity: flags.sensitivity && settings.sensitivity };
}

function conclude<Result extends { status: string; reason?: string }>(
  result: Result,
  describe: (result: Result) => string,
  { json }: Flags,
): void {
  print(json, result, describe);
  if (result.status !== "stopped") return;
  if (json) console.error("%s", `Stopped: ${result.reason}`);
  Deno.exitCode = 3;
}
