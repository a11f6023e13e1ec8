import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { InputError } from "../errors.ts";

/** Checks settings against their schema. The first fault becomes one line; an unknown key suggests the nearest. */
export function parseSettings<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject: string,
): z.output<Schema> {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  // A misspelt key explains the other faults, such as the right key being missing.
  const issue = result.error.issues.find(({ code }) => code === "unrecognized_keys") ?? result.error.issues[0];
  const path = issue.path.map(String);
  if (issue.code === "unrecognized_keys") {
    const key = [...path, issue.keys[0]].join(".");
    const nearest = closest(key, keysAt(schema, path));
    throw new InputError(`Unknown ${subject} key ${JSON.stringify(key)}: did you mean "${nearest}"?`);
  }
  // An address may have been refused for the password in it.
  const given = typeof issue.input === "object" || issue.input === undefined || path.join().endsWith("baseUrl")
    ? ""
    : ` ${JSON.stringify(issue.input).slice(0, 80)}`;
  const where = path.length ? ` setting ${path.join(".")}` : "";
  throw new InputError(`Invalid ${subject}${where}${given}: ${issue.message.replace(/^Invalid (input|option): /, "")}`);
}

type Node = z.core.JSONSchema.JSONSchema;

/** The dotted keys that are known at `path`, and those one level below it. */
function keysAt(schema: z.ZodType, path: string[]): string[] {
  let node = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Node | undefined;
  for (const step of path) node = (node?.properties?.[step] ?? node?.items ?? node?.additionalProperties) as Node;
  return Object.entries(node?.properties ?? {}).flatMap(([key, child]) => {
    const name = [...path, key].join(".");
    return [name, ...Object.keys((child as Node).properties ?? {}).map((inner) => `${name}.${inner}`)];
  });
}
