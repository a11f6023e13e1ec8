import { runCommandLine } from "./control/command_line.ts";

await runCommandLine(Deno.args);
