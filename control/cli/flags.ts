import { type Command, InvalidArgumentError } from "commander";
import { InputError } from "../../world/errors.ts";
import { type Draft, mergeSettings, parseYaml } from "../../world/import/load_scenario.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { interruption, notice, progressBar } from "./terminal.ts";

/** Reads 10000, 10,000, 10_000 and 1e4 alike. */
export function numeric(text: string): number {
  const plain = /^\d{1,3}([,_]\d{3})+$/.test(text) ? text.replace(/[,_]/g, "") : text;
  if (plain.trim() === "" || !Number.isFinite(Number(plain))) throw new InvalidArgumentError("Expected a number.");
  return Number(plain);
}

interface Flag {
  usage: string;
  help: string;
  /** The scenario key that it overrides. */
  setting?: string;
  read?: (text: string, previous: never) => unknown;
}

const FLAGS = {
  products: {
    usage: "--products <file>",
    setting: "products",
    help: "the shop's products (default: the built-in shop)",
  },
  orders: {
    usage: "--orders <file>",
    setting: "orders",
    read: (text: string, previous?: string | string[]) => previous ? [previous, text].flat() : text,
    help: "its past orders; repeatable",
  },
  prices: { usage: "--prices <file>", setting: "prices", help: "its past and planned prices: product_id, date, price" },
  from: { usage: "--from <date>", setting: "from", help: "start on this day, ignoring the orders from it on" },
  weeks: { usage: "--weeks <n>", setting: "weeks", read: numeric, help: "how many weeks, in place of --rounds" },
  agents: { usage: "--agents <n>", setting: "agents", read: numeric, help: "how many shoppers" },
  rounds: { usage: "--rounds <n>", setting: "rounds", read: numeric, help: "how many rounds in all" },
  seed: { usage: "--seed <n>", setting: "seed", read: numeric, help: "keys every random draw" },
  mind: {
    usage: "--mind <kind>",
    setting: "mind.kind",
    help: "local (default; free, no language model), llm or hybrid",
  },
  baseUrl: { usage: "--base-url <url>", setting: "model.baseUrl", help: "an OpenAI-compatible server" },
  model: { usage: "--model <name>", setting: "model.name", help: "the model to ask; its key is OPENAI_API_KEY" },
  budgetTokens: {
    usage: "--budget-tokens <n>",
    setting: "budget.tokens",
    read: numeric,
    help: "stop, resumably, after this many tokens",
  },
  budgetUsd: {
    usage: "--budget-usd <n>",
    setting: "budget.usd",
    read: numeric,
    help: "stop, resumably, at this cost; needs model.prices",
  },
  set: {
    usage: "--set <key=value>",
    read: (text: string, previous: string[] = []) => [...previous, text],
    help: "any scenario setting, such as network.p=0.3; repeatable",
  },
  workers: {
    usage: "--workers <n>",
    read: numeric,
    help: "worker threads (default: one a core); results do not depend on it",
  },
  out: { usage: "--out <dir>", help: "a new folder for the results (default: one under runs)" },
  json: { usage: "--json", help: "print one JSON document" },
} satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

/** The flags as commander parsed them. */
export type Flags = Draft & { set?: string[]; workers?: number; out?: string; json?: boolean; baseUrl?: string };

export const SHOP_FLAGS: FlagName[] = ["products", "orders", "prices", "from", "set"];
export const MODEL_FLAGS: FlagName[] = ["baseUrl", "model", "budgetTokens", "budgetUsd"];
export const SCENARIO_FLAGS: FlagName[] = [...SHOP_FLAGS, "agents", "rounds", "weeks", "seed", "mind", ...MODEL_FLAGS];

export function addFlags(command: Command, ...names: FlagName[]): Command {
  for (const name of names) {
    const { usage, help, read }: Flag = FLAGS[name];
    if (read) command.option(usage, help, read as (text: string) => unknown);
    else command.option(usage, help);
  }
  return command;
}

/** The scenario settings that the flags override. */
export function overridesOf(flags: Flags): Draft {
  const named = Object.entries<Flag>(FLAGS).map(([name, { setting }]) => setting ? { [setting]: flags[name] } : {});
  return [...(flags.set ?? []).map(readAssignment), ...named].reduce(mergeSettings, {});
}

/** The value is YAML, so that numbers, lists, `false` and `null` are what they look like; anything else is text. */
function readAssignment(assignment: string): Draft {
  const [, key, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (key === undefined) throw new InputError(`Cannot read --set ${JSON.stringify(assignment)}: expected KEY=VALUE.`);
  if (!/^([[{"]|true$|false$|null$|-?[\d.]+(e-?\d+)?$)/.test(text)) return { [key]: text };
  try {
    return { [key]: parseYaml(text) };
  } catch (error) {
    throw new InputError(`Cannot read the value of --set ${key}: ${(error as Error).message.split("\n")[0]}`);
  }
}

/** How a command that plays rounds runs in a terminal. */
export function runOptionsOf(flags: Flags): RunOptions & { out?: string } {
  const { model } = overridesOf(flags) as { model?: { baseUrl?: string } };
  const { workers, out } = flags;
  // Arms that differ in one file read the others again, and would say the same of them.
  const said = new Set<string>();
  const warn = (message: string): void => {
    if (!said.has(message)) notice(message);
    said.add(message);
  };
  return { workers, out, userBaseUrl: model?.baseUrl, signal: interruption(), onProgress: progressBar(), warn };
}
