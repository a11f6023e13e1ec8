import type { Field, ModelAnswer } from "../../actors/minds/model.ts";

type Fields = Record<string, Field>;

/** A valid answer, or what was wrong in words that are fit for both the model and the user. */
export type Reading = { answer: ModelAnswer; problem?: undefined } | { answer?: undefined; problem: string };

export const CUT_OFF = "it was too long and was cut off";
/** Only the end of a long reply is searched, since the search can take time that grows with its square. */
const SEARCHED_LETTERS = 20_000;

function mapFields<T>(fields: Fields, convert: (field: Field) => T): [string, T][] {
  return Object.entries(fields).map(([name, field]) => [name, convert(field)]);
}

function wanted(field: Field): string {
  if (field.type === "choice") return field.options.join("|");
  if (field.type === "integer") return `${field.minimum}-${field.maximum}`;
  // Models count words far better than letters.
  return `max ${Math.max(1, Math.floor(field.maxLength / 7))} words`;
}

/** The line that ends every prompt: some servers turn a schema into a grammar and never show it to the model. */
export function describeFields(fields: Fields): string {
  return `Reply in JSON: {${mapFields(fields, wanted).map(([name, text]) => `${name}: ${text}`).join(", ")}}`;
}

/** What a schema bounds. A grammar that bounds a text ends one that a small model would never end. */
export type Bounds = "all" | "numbers" | "none";

/** A strict JSON schema. */
export function schemaOf(fields: Fields, bounds: Bounds): Record<string, unknown> {
  const properties = mapFields(fields, (field) => {
    if (field.type === "choice") return { type: "string", enum: field.options };
    if (field.type === "text") return { type: "string", ...bounds === "all" && { maxLength: field.maxLength } };
    return { type: "integer", ...bounds !== "none" && { minimum: field.minimum, maximum: field.maximum } };
  });
  const required = Object.keys(fields);
  return { type: "object", properties: Object.fromEntries(properties), required, additionalProperties: false };
}

/** Enough output tokens for the longest valid answer in any script. */
export function answerTokens(fields: Fields): number {
  return Object.values(fields).reduce((sum, field) => sum + 24 + (field.type === "text" ? field.maxLength : 0), 64);
}

/** Finds the answer in what a model wrote, past thinking, code fences and chatter. It never guesses a choice. */
export function readAnswer(content: string, fields: Fields): Reading {
  let reading: Reading = { problem: content.trim() ? "it held no complete JSON object" : "it was empty" };
  for (const object of objectsIn(content)) {
    reading = validate(object, fields);
    if (reading.answer) break;
  }
  return reading;
}

/** Flat objects, last first: a model that corrects itself means its last word. */
function objectsIn(content: string): Record<string, unknown>[] {
  const whole = parseObject(content);
  if (whole.length > 0 && !Object.values(whole[0]).some((value) => value instanceof Object)) return whole;
  // A chat template may open the thinking itself, and a cut-off answer never closes it.
  const spoken = content.split(/<\/think(?:ing)?>/i).at(-1)!.split(/<think(?:ing)?>/i)[0];
  const flat = spoken.slice(-SEARCHED_LETTERS).match(/\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}/g) ?? [];
  return [...whole, ...flat.reverse().flatMap(parseObject)];
}

function parseObject(text: string): Record<string, unknown>[] {
  try {
    const value = JSON.parse(text);
    return value instanceof Object ? [value] : [];
  } catch {
    return [];
  }
}

function validate(object: Record<string, unknown>, fields: Fields): Reading {
  const answer: ModelAnswer = {};
  const aside = asideOf(fields);
  for (const [name, field] of Object.entries(fields)) {
    const value = readField(object[name] ?? (name === aside ? "" : undefined), field);
    if (value === undefined) {
      return { problem: `"${name}" must be ${field.type === "text" ? "text" : wanted(field)}` };
    }
    answer[name] = value;
  }
  return { answer };
}

/** A last text after a choice, such as a search's query, serves one option. Without a schema, models leave it out. */
function asideOf(fields: Fields): string | undefined {
  const [choice, text] = Object.keys(fields).slice(-2);
  return fields[choice]?.type === "choice" && fields[text]?.type === "text" ? text : undefined;
}

function readField(value: unknown, field: Field): string | number | undefined {
  if (typeof value !== "string" && typeof value !== "number") return;
  const text = String(value).trim();
  if (field.type === "text") {
    // Cutting may split a surrogate pair.
    return text.slice(0, field.maxLength).replace(/[\ud800-\udbff]$/, "").toWellFormed().trimEnd();
  }
  if (field.type === "choice") {
    return field.options.find((option) => option === text) ??
      field.options.find((option) => option.toLowerCase() === text.toLowerCase());
  }
  const number = text === "" ? NaN : Number(text);
  return Number.isInteger(number) && number >= field.minimum && number <= field.maximum ? number : undefined;
}
