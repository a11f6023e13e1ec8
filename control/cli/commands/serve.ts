import { once } from "node:events";
import { type Command, InvalidArgumentError } from "commander";
import { loadScenario } from "../../../world/import/load_scenario.ts";
import { addFlags, type Flags, MODEL_FLAGS, numeric, overridesOf, SHOP_FLAGS } from "../flags.ts";
import type { ServeOptions } from "../../http/serve.ts";
import { interruption, print } from "../terminal.ts";

function positive(text: string): number {
  const value = numeric(text);
  if (!Number.isInteger(value) || value < 1) throw new InvalidArgumentError("Expected a whole number from 1.");
  return value;
}

export function addServeCommands(program: Command): void {
  const command = program.command("serve")
    .description("Serve the live page and the HTTP endpoint; its token is LMAGENT_TOKEN, or made and printed")
    .option("--port <n>", "0 takes any free port (default: 8420)", numeric)
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--runs <dir>", "the folder of runs (default: runs)")
    .option("--data <dirs...>", "folders whose files a request may name")
    .option("--max-agents <n>", "the largest society (default: 1,000,000)", positive)
    .option("--at-once <n>", "runs that play at once; the rest wait (default: 2)", positive)
    .option("--fetch-pictures", "fetch, for the model, pictures that a products file names by URL");
  addFlags(command, ...SHOP_FLAGS, ...MODEL_FLAGS, "workers", "json").action(async (flags: Flags & ServeOptions) => {
    const { serve } = await import("../../http/serve.ts");
    const given = Deno.env.get("LMAGENT_TOKEN")?.trim() || undefined;
    await using server = serve({ ...flags, token: given, settings: loadScenario(undefined, overridesOf(flags)) });
    const { url, token, link } = server;
    const lines = [`lmagent is serving ${url}`, `Open this link, which signs you in:\n  ${link}`, `Token: ${token}`];
    print(flags.json, { url, token, link }, () => lines.join("\n"));
    await once(interruption(), "abort");
  });

  addFlags(program.command("report"), "json")
    .description("Write one self-contained HTML file of a run, a validation or an experiment")
    .argument("<folder>", "the folder of its results")
    .option("--out <file>", "where to write it (default: report.html in that folder)")
    .action(async (folder: string, { out, json }: Flags) => {
      const { report } = await import("../../report/report.tsx");
      print(json, await report(folder, { out }), ({ file }) => `Wrote ${file}`);
    });
}
