import { statSync } from "node:fs";
import type { Command } from "commander";
import type { Experiment } from "../../analysis/experiment/settings.ts";
import { mergeSettings } from "../../world/import/load_scenario.ts";
import { describeExperiment } from "../describe_experiment.ts";
import { addFlags, type Flags, numeric, overridesOf, runOptionsOf, SCENARIO_FLAGS } from "../flags.ts";
import { print } from "../terminal.ts";

type ExperimentFlags = Flags & { seeds?: number; keep?: string; sensitivity?: boolean };

export function addExperimentCommands(program: Command): void {
  addFlags(program.command("experiment"), ...SCENARIO_FLAGS, "workers", "out", "json")
    .description("Compare arms with a control over many seeds, with 95% intervals")
    .argument("<file>", "a YAML or JSON experiment, whose base the flags override; or its folder, to go on with it")
    .option("--seeds <n>", "how many seeds", numeric)
    .option("--keep <runs>", "whose run folders to keep: none, first (seed) or all")
    .option("--no-sensitivity", "skip the runs at low and high assumptions")
    .action(async (path: string, flags: ExperimentFlags) => {
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return await continueExperiment(path, flags);
      const { loadExperiment } = await import("../../analysis/experiment/settings.ts");
      await runExperiment(loadExperiment(path), flags);
    });
}

export async function continueExperiment(folder: string, flags: ExperimentFlags): Promise<void> {
  const { storedExperiment } = await import("../../analysis/experiment/folder.ts");
  await runExperiment(storedExperiment(folder), { out: folder, ...flags });
}

async function runExperiment(settings: Experiment, flags: ExperimentFlags): Promise<void> {
  const { experiment } = await import("../../analysis/experiment/experiment.ts");
  const result = await experiment({
    ...settings,
    base: mergeSettings(settings.base, overridesOf(flags)),
    seeds: flags.seeds ?? settings.seeds,
    keep: flags.keep ?? settings.keep,
    sensitivity: flags.sensitivity !== false && settings.sensitivity,
  }, runOptionsOf(flags));
  print(flags.json, result, describeExperiment);
  if (result.status !== "stopped") return;
  if (flags.json) console.error("%s", `Stopped: ${result.reason}`);
  Deno.exitCode = 3;
}
