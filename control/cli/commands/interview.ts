import type { Command } from "commander";
import type { Interview } from "../../../analysis/interview.ts";
import { addFlags, type Flags, MODEL_FLAGS, numeric, overridesOf } from "../flags.ts";
import { print, printable } from "../terminal.ts";

export function addInterviewCommand(program: Command): void {
  addFlags(program.command("interview"), ...MODEL_FLAGS, "json")
    .description("Ask an agent of a saved run a question, changing nothing")
    .argument("<run>", "the run's folder")
    .argument("<question...>", "such as: Why did you buy that?")
    .requiredOption("--agent <id>", "who is asked, counting from 0", numeric)
    .action(async (folder: string, words: string[], flags: Flags & { agent: number }) => {
      const { interview } = await import("../../../analysis/interview.ts");
      const options = { changes: overridesOf(flags), userBaseUrl: flags.baseUrl };
      print(flags.json, await interview(folder, flags.agent, words.join(" "), options), describeInterview);
    });
}

function describeInterview({ agent, name, round, answer, note }: Interview): string {
  const lines = [`${name} (agent ${agent}, after round ${round}):`, ...answer.split("\n"), ...note ? ["", note] : []];
  return lines.map(printable).join("\n");
}
