import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { InputError } from "../errors.ts";

const LONGEST_KEY = 200;
const TYPES: Record<string, string> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "keys and values",
  record: "keys and values",
};
const MEASURES: Record<string, string> = { string: " character", array: " item" };

/** Checks settings against their schema. The first fault becomes one line; an unknown key suggests the nearest. */
export function parseSettings<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject: string,
): z.output<Schema> {
  const result = schema.safeParse(input, { reportInput: true, error: inPlainWords });
  if (result.success) return result.data;
  // A misspelt key explains the other faults, such as the right key being missing.
  const issue = result.error.issues.find(({ code }) => code === "unrecognized_keys") ?? result.error.issues[0];
  const path = issue.path.map(String);
  if (issue.code === "unrecognized_keys") {
    const key = [...path, issue.keys[0]].join(".").slice(0, LONGEST_KEY);
    const nearest = closest(key, keysAt(schema, path));
    throw new InputError(`Unknown ${subject} key ${JSON.stringify(key)}: did you mean "${nearest}"?`);
  }
  // An address may have been refused for the password in it.
  const isAddress = path.join().endsWith("baseUrl") || typeof issue.input === "string" && /^https?:/i.test(issue.input);
  const given = typeof issue.input === "object" || issue.input === undefined || isAddress
    ? ""
    : ` ${JSON.stringify(issue.input).slice(0, 80)}`;
  const where = path.length ? ` setting ${path.join(".")}` : "";
  throw new InputError(`Invalid ${subject}${where}${given}: ${issue.message}`);
}

/** Stands in for Zod's messages, which speak of types. A schema's own message comes first. */
function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  const bound = (words: string, limit: number | bigint, origin: string): string => {
    const measure = origin in MEASURES ? MEASURES[origin] + (limit === 1 ? "" : "s") : "";
    return `expected ${words} ${limit.toLocaleString("en-US")}${measure}`;
  };
  switch (issue.code) {
    case "invalid_type":
      return `${issue.input === undefined ? "it is missing; " : ""}expected ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_small":
      return bound(issue.inclusive ? "at least" : "more than", issue.minimum, issue.origin);
    case "too_big":
      return bound(issue.inclusive ? "at most" : "less than", issue.maximum, issue.origin);
    case "not_multiple_of":
      return `expected a multiple of ${issue.divisor}`;
    case "invalid_value":
      return `expected one of ${issue.values.join(", ")}`;
    case "invalid_union":
      return [...new Set(issue.errors.map(([first]) => first.message))].join(", or ").replace(
        /(or )expected /g,
        "$1",
      ) ||
        undefined;
  }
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
