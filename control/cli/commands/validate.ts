import type { Command } from "commander";
import type { Predicted } from "../../../analysis/validation/predict.ts";
import { StopError } from "../../../world/errors.ts";
import { loadScenario } from "../../../world/import/load_scenario.ts";
import { describeSpending } from "../describe_run.ts";
import { describeValidation } from "../describe_validation.ts";
import {
  addFlags,
  type Flags,
  MODEL_FLAGS,
  numeric,
  overridesOf,
  runOptionsOf,
  SCENARIO_FLAGS,
  SHOP_FLAGS,
} from "../flags.ts";
import { count, print } from "../terminal.ts";

const SCENARIO = "a YAML or JSON file of settings; flags override it";

export function addValidationCommands(program: Command): void {
  addFlags(program.command("predict"), ...SHOP_FLAGS, "seed", "mind", ...MODEL_FLAGS, "workers", "json")
    .description("Say which of some products each customer would buy")
    .argument("[scenario]", SCENARIO)
    .requiredOption("--cases <file>", "case_id, customer_id, picks and product_id: a row for each product of a case")
    .requiredOption("--out <file>", "where to write the picks, as case_id and product_id")
    .action(async (path: string | undefined, flags: Flags & { cases: string; out: string }) => {
      const { predict } = await import("../../../analysis/validation/predict.ts");
      const options = { ...runOptionsOf(flags), cases: flags.cases, out: flags.out };
      print(flags.json, await predict(loadScenario(path, overridesOf(flags)), options).catch(advise), describePicks);
    });

  addFlags(program.command("validate"), ...SCENARIO_FLAGS.filter((name) => name !== "weeks"), "workers", "out", "json")
    .description("Score the agents against held-out orders, beside simple baselines")
    .argument("[scenario]", SCENARIO)
    .option("--weeks <n>", "how many of the last weeks to hold out and forecast (default: 4)", numeric)
    .option("--customers <n>", "how many customers' purchases to predict (default: 2,000; with a model, 30)", numeric)
    .action(async (path: string | undefined, flags: Flags & { customers?: number }) => {
      const { validate } = await import("../../../analysis/validation/validate.ts");
      const options = { ...runOptionsOf(flags), customers: flags.customers };
      const validation = await validate(loadScenario(path, overridesOf(flags)), options).catch(advise);
      print(flags.json, validation, describeValidation);
    });

  addFlags(program.command("export"), "json")
    .description("Write a run's personas and network as files that a scenario can name")
    .argument("<run>", "the run's folder")
    .option("--personas <file>", "a new CSV file")
    .option("--network <file>", "a new file: an edge list (.csv) or GEXF (.gexf)")
    .action(async (folder: string, { json, ...files }: { json?: boolean; personas?: string; network?: string }) => {
      const { exportRun } = await import("../../../analysis/tables/export.ts");
      const paths = Object.values(files).join(" and ");
      print(json, await exportRun(folder, files), ({ agents }) => `Wrote ${count(agents)} agents to ${paths}`);
    });
}

function advise(error: Error): never {
  if (!(error instanceof StopError)) throw error;
  throw new StopError(
    `${error.message.replace(/\.$/, "")}. Run this command again to go on; no answer is paid for twice.`,
  );
}

function describePicks({ cases, unknownCustomers, mind, out, journal, model }: Predicted): string {
  return [
    `The ${mind} mind answered ${count(cases)} cases into ${out}`,
    unknownCustomers &&
    `${count(unknownCustomers)} name no customer in the orders, and were answered as for a new one.`,
    describeSpending(model),
    journal && `The answers are kept in ${journal}, so that asking again pays for none.`,
  ].filter(Boolean).join("\n");
}
