import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse, type ScalarTag } from "yaml";
import { InputError } from "../errors.ts";
import { isAddress } from "../settings/intervention.ts";
import { beforeSwitchTo } from "../settings/model.ts";

/** Settings that have not been checked yet. */
export type Draft = Record<string, unknown>;

function isDraft(value: unknown): value is Draft {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** YAML would read the product id 007 as the number 7. */
const LEADING_ZEROS: ScalarTag = { tag: "!id", default: true, test: /^0\d+$/, resolve: (digits) => digits };

/** By the code of an error or, for the decoder's, which has none, by its name. */
const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  TypeError: "it is not UTF-8 text; save it as UTF-8",
};

/** The parser does not end a line at a lone CR, so a first comment would swallow such a file. */
export function parseYaml(text: string): unknown {
  const value = parse(text.replace(/\r\n?/g, "\n"), { customTags: (tags) => [LEADING_ZEROS, ...tags] });
  if (isTooDeep(value)) throw new Error(TOO_DEEP);
  return value;
}

/** Far more than any setting has. */
const MAX_DEPTH = 32;
const TOO_DEEP = `keys and lists go over ${MAX_DEPTH} levels deep, or an alias holds itself`;

/** Each dot in a key is a level. */
function isTooDeep(value: unknown, room = MAX_DEPTH): boolean {
  if (room < 0) return true;
  return typeof value === "object" && value !== null &&
    Object.entries(value).some(([key, item]) => isTooDeep(item, room - key.split(".", MAX_DEPTH + 1).length));
}

/** Reads a YAML or JSON file of settings. `what` names it in errors. */
export function readSettingsFile(path: string, what: string): Draft {
  let content: unknown;
  try {
    content = parseYaml(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))) ?? {};
  } catch (error) {
    const { code, name, message } = error as NodeJS.ErrnoException;
    const problem = FILE_PROBLEMS[code ?? name] ?? message.split("\n")[0].replace(/:$/, "");
    throw new InputError(`Cannot read the ${what} "${path}": ${problem}.`);
  }
  if (isDraft(content)) return content;
  throw new InputError(`Cannot read the ${what} "${path}": expected keys and values, such as "agents: 1000".`);
}

/** A scenario file, or none, with `overrides` laid over it. Its paths are relative to it, and theirs to here. */
export function loadScenario(path: string | undefined, overrides: Draft = {}): Draft {
  const file = path === undefined ? {} : resolvePaths(readSettingsFile(path, "scenario"), dirname(path));
  if ("arms" in file || "grid" in file) {
    throw new InputError(`Cannot read the scenario "${path}": it is an experiment; run it with \`experiment\`.`);
  }
  return mergeSettings(file, resolvePaths(overrides, "."));
}

/**
 * Lays `over` on `base`, key by key. A key may be dotted, a list replaces a list, and `mind: llm` is `mind.kind`. A model
 * that takes another's place does not get its prices.
 */
export function mergeSettings(base: Draft, over: Draft): Draft {
  if (isTooDeep(over)) throw new InputError(`Cannot read the settings: ${TOO_DEEP}.`);
  const before = modelNameIn(base) === undefined ? base : beforeSwitchTo(base, modelNameIn(over));
  return layOver(before, over, new Set());
}

export function modelNameIn(settings: Draft): unknown {
  return settings["model.name"] ?? (isDraft(settings.model) ? settings.model.name : undefined);
}

/** `copies` are this merge's own to change. Copying again for each key would take minutes over a long file. */
function layOver(base: Draft, over: Draft, copies: Set<Draft>): Draft {
  const merged = copies.has(base) ? base : { ...base };
  copies.add(merged);
  // A length given in rounds replaces one in weeks.
  if (over.rounds !== undefined) delete merged.weeks;
  for (const [dotted, given] of Object.entries(over)) {
    if (given === undefined) continue;
    const [key, ...rest] = dotted === "mind" && typeof given === "string" ? ["mind", "kind"] : dotted.split(".");
    const laid = rest.length > 0 ? { [rest.join(".")]: given } : given;
    const below = merged[key];
    const value = isDraft(laid) ? layOver(isDraft(below) ? below : {}, laid, copies) : laid;
    // Plain assignment would take a key named __proto__ for the object's prototype.
    Object.defineProperty(merged, key, { value, enumerable: true, writable: true, configurable: true });
  }
  return merged;
}

/** Makes every path in a scenario absolute. */
export function resolvePaths(draft: Draft, folder: string): Draft {
  return mapPaths(draft, (path) => resolve(folder, path));
}

/** A copy of a scenario with `change` applied to each setting that names a file. `isCode` marks a module. */
export function mapPaths(draft: Draft, change: (path: string, isCode: boolean) => string): Draft {
  const scenario = structuredClone(mergeSettings({}, draft));
  const visit = (owner: unknown, key: string, isCode = false): void => {
    if (!isDraft(owner) || typeof owner[key] !== "string" || owner[key] === "") return;
    const named = key === "recommender" && !/[./\\]/.test(owner[key]);
    // An address is no file, but only those who may load code may name one.
    if (key === "recommender" && isAddress(owner[key])) change(owner[key], true);
    else if (!named) owner[key] = change(owner[key], isCode);
  };
  for (const key of ["products", "orders", "prices", "personas"]) visit(scenario, key);
  if (Array.isArray(scenario.orders)) {
    scenario.orders = scenario.orders.map((path) => typeof path === "string" && path ? change(path, false) : path);
  }
  visit(scenario.network, "file");
  visit(scenario.mind, "module", true);
  for (const owner of [scenario.shop, scenario.interventions].flat()) visit(owner, "recommender", true);
  return scenario;
}
