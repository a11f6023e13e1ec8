import { InputError } from "../../world/errors.ts";
import type { Draft } from "../../world/import/load_scenario.ts";

export const MAX_BODY_BYTES = 1_000_000;
/** Settings are merged key by key and level by level, on the thread that answers everybody. */
const MOST = { levels: 32, keys: 20_000, keysSideBySide: 500 };

/** A request's JSON object. */
export function readBody(text: string): Draft {
  let body: unknown;
  try {
    body = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new InputError(`Cannot read the request as JSON: ${(error as Error).message}`);
  }
  if (body?.constructor !== Object) throw new InputError("Cannot read the request: expected a JSON object.");
  if (countKeys(body, 0) > MOST.keys) throw tooLarge(`${MOST.keys.toLocaleString("en-US")} keys`);
  return body as Draft;
}

function countKeys(value: unknown, level: number): number {
  if (level > MOST.levels) throw tooLarge(`${MOST.levels} levels, of which each dot in a key is one`);
  if (typeof value !== "object" || value === null) return 0;
  if (Array.isArray(value)) return value.reduce((sum, item) => sum + countKeys(item, level + 1), 0);
  const entries = Object.entries(value);
  if (entries.length > MOST.keysSideBySide) throw tooLarge(`${MOST.keysSideBySide} keys side by side`);
  return entries.reduce((sum, [key, item]) => {
    const steps = key.split(".").length;
    return sum + steps + countKeys(item, level + steps);
  }, 0);
}

function tooLarge(limit: string): InputError {
  return new InputError(`Cannot read the request: expected at most ${limit}.`);
}
