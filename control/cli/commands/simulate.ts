import type { Command } from "commander";
import type { RunResult } from "../../api/simulate.ts";
import { loadScenario } from "../../../world/import/load_scenario.ts";
import { describeEstimate } from "../describe_estimate.ts";
import { describeRun } from "../describe_run.ts";
import { addFlags, type Flags, MODEL_FLAGS, overridesOf, runOptionsOf, SCENARIO_FLAGS } from "../flags.ts";
import { print } from "../terminal.ts";

export function addRunCommands(program: Command): void {
  addFlags(program.command("simulate"), ...SCENARIO_FLAGS, "workers", "out", "json")
    .description("Run a society: by default 10,000 agents for 10 rounds in the built-in shop, with the local mind")
    .argument("[scenario]", "a YAML or JSON file of settings; flags override it")
    .option("--estimate", "print the expected tokens, cost and time instead, from a small pilot")
    .action(async (path: string | undefined, flags: Flags) => {
      const scenario = loadScenario(path, overridesOf(flags));
      if (flags.estimate) {
        const { estimate } = await import("../../api/estimate.ts");
        return print(flags.json, await estimate(scenario, runOptionsOf(flags)), describeEstimate);
      }
      const { simulate } = await import("../../api/simulate.ts");
      conclude(await simulate(scenario, runOptionsOf(flags)), flags);
    });

  addFlags(program.command("resume"), "rounds", ...MODEL_FLAGS, "set", "workers", "json")
    .description("Continue a stopped run, or a finished one for more rounds")
    .argument("<run>", "the run's folder")
    .action(async (folder: string, flags: Flags) => {
      const { resume } = await import("../../api/simulate.ts");
      conclude(await resume(folder, { ...runOptionsOf(flags), changes: overridesOf(flags) }), flags);
    });

  addFlags(program.command("replay"), "workers", "out", "json")
    .description("Run a stored run again from its journal, with no model server, and check its digest")
    .argument("<run>", "the run's folder")
    .action(async (folder: string, flags: Flags) => {
      const { replay } = await import("../../api/simulate.ts");
      conclude(await replay(folder, runOptionsOf(flags)), flags);
    });
}

function conclude(result: RunResult, { json }: Flags): void {
  // Starting the process is set-up too, so that the three parts add up to the command's time.
  result.seconds.setup = performance.now() / 1000 - result.seconds.rounds - result.seconds.analysis;
  print(json, result, describeRun);
  if (result.status !== "stopped") return;
  if (json) console.error("%s", `Stopped: ${result.reason}`);
  Deno.exitCode = 3;
}
