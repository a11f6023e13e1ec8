import { runCommandLine } from "./control/cli/command_line.ts";

await runCommandLine(Deno.args);
