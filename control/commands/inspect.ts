import type { Command } from "commander";
import { loadScenario } from "../../world/import/load_scenario.ts";
import { addFlags, type Flags, overridesOf, SHOP_FLAGS } from "../flags.ts";
import { print } from "../terminal.ts";

export function addInspectCommand(program: Command): void {
  addFlags(program.command("inspect"), ...SHOP_FLAGS, "json")
    .description("Say what was read from a shop's files, and what was skipped and why")
    .argument("[scenario]", "a scenario file that names them")
    .action(async (path: string | undefined, flags: Flags) => {
      const { describeImport, inspect } = await import("../../analysis/inspect.ts");
      print(flags.json, await inspect(loadScenario(path, overridesOf(flags))), describeImport);
    });
}
