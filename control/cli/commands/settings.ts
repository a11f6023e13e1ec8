import type { Command } from "commander";
import type { z } from "zod";
import { print } from "../terminal.ts";

type Schema = z.core.JSONSchema.JSONSchema;

export function addSettingsCommand(program: Command): void {
  program.command("settings")
    .description("List every scenario setting with its default")
    .argument("[prefix]", "only those whose key starts with this, such as memory")
    .option("--json", "print the scenario's JSON Schema")
    .action(async (prefix: string | undefined, { json }: { json?: boolean }) => {
      const { scenarioSettings } = await import("../../../world/settings/scenario.ts");
      const schema = scenarioSettings.toJSONSchema({ io: "input" }) as Schema;
      const matching = (schema: Schema): string[] =>
        entries(schema, "").filter((entry) => entry.startsWith(prefix ?? ""));
      print(json, schema, (schema) => matching(schema).join("\n") || `No setting starts with "${prefix}".`);
    });
}

function entries(schema: Schema, key: string): string[] {
  const item = (schema.items ?? schema) as Schema;
  const help = schema.description ? `\n    ${schema.description}` : "";
  if (!item.properties) {
    const choices = schema.enum ? ` (${schema.enum.join(", ")})` : "";
    return [`${key}${schema.default === undefined ? "" : ` = ${JSON.stringify(schema.default)}`}${choices}${help}`];
  }
  const prefix = key && `${key}${schema.items ? "[]" : ""}.`;
  const children = Object.entries(item.properties).flatMap(([name, child]) => entries(child as Schema, prefix + name));
  return help ? [key + help, ...children] : children;
}
