import process from "node:process";
import { Command, CommanderError } from "commander";
import { InputError, StopError } from "../../world/errors.ts";
import { addForecastCommand } from "./commands/forecast.ts";
import { addInspectCommand } from "./commands/inspect.ts";
import { addQueryCommand } from "./commands/query.ts";
import { addRunCommands } from "./commands/simulate.ts";
import { addInterviewCommand } from "./commands/interview.ts";
import { addValidationCommands } from "./commands/validate.ts";
import { addExperimentCommands } from "./commands/experiment.ts";
import { addServeCommands } from "./commands/serve.ts";
import { addSettingsCommand } from "./commands/settings.ts";
import { addWorkerCommand } from "./commands/worker.ts";
import { printable } from "./terminal.ts";

/** Each imports its work only when it is called, so that `--help` and small commands start quickly. */
const COMMANDS = [
  addRunCommands,
  addForecastCommand,
  addQueryCommand,
  addInterviewCommand,
  addInspectCommand,
  addValidationCommands,
  addExperimentCommands,
  addServeCommands,
  addWorkerCommand,
  addSettingsCommand,
];

/** Runs one command and sets the exit status: 0 done, 2 bad input, 3 stopped and resumable, 1 otherwise. */
export async function runCommandLine(args: string[]): Promise<void> {
  const program = new Command("lmagent")
    .description("Simulate a society of shoppers who browse, buy, review, chat, post and live-stream.")
    .configureOutput({ outputError: (text) => console.error("%s", printable(text).trim()) })
    .exitOverride();
  for (const add of COMMANDS) add(program);
  // A reader such as `head` may close the pipe early, which is no fault.
  process.stdout.on("error", () => process.exit());
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (cause) {
    // Files name their own failures, so this one is from printing.
    const isFull = (cause as NodeJS.ErrnoException).code === "ENOSPC";
    const error = isFull ? new StopError("The disk is full, so the output is not whole: free some space.") : cause;
    if (error instanceof CommanderError) return void (Deno.exitCode = error.exitCode && 2);
    const expected = error instanceof InputError || error instanceof StopError;
    console.error("%s", expected ? `error: ${printable(error.message)}` : (error as Error).stack ?? error);
    Deno.exitCode = error instanceof InputError ? 2 : error instanceof StopError ? 3 : 1;
  }
}
