import type { Command } from "commander";
import { loadScenario } from "../../../world/import/load_scenario.ts";
import { describeFit } from "../describe_validation.ts";
import { addFlags, type Flags, overridesOf, SHOP_FLAGS } from "../flags.ts";
import { print, progressBar } from "../terminal.ts";

export function addInspectCommand(program: Command): void {
  addFlags(program.command("inspect"), ...SHOP_FLAGS, "json")
    .description("Say what was read from a shop's files, and what was skipped and why")
    .argument("[scenario]", "a scenario file that names them")
    .option("--fit", "also fit the local mind, and show its weights")
    .action(async (path: string | undefined, flags: Flags & { fit?: boolean }) => {
      const { describeImport, inspect } = await import("../../api/inspect.ts");
      const report = await inspect(loadScenario(path, overridesOf(flags)), {
        fit: flags.fit,
        onProgress: progressBar(),
      });
      print(flags.json, report, ({ fit }) => describeImport(report) + (fit ? `\n\n${describeFit(fit)}` : ""));
    });
}
