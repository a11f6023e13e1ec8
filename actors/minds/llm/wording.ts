import { InputError } from "../../../world/errors.ts";
import type { PromptName } from "../../../world/settings/mind.ts";
import type { PromptPart } from "../model.ts";
import { PROMPTS } from "./prompts.ts";

export type Slots = Record<string, string | PromptPart[]>;

/** An interviewer's, in characters. */
export const LONGEST_QUESTION = 2000;

const SLOT = /\{(\w+)\}/;
const OPTIONS_SLOT = "{options}";
/** Without these the model would choose among things that it was not shown. */
const ESSENTIAL_SLOTS = ["product", "products", "message", "observation", "question"];

/** The prompts as a scenario words them, ready to be filled in. */
export class Wording {
  /** For each line, its text and slot names by turns. */
  readonly #lines = new Map<string, string[][]>();

  constructor(rewordings: Partial<Record<PromptName, string>>) {
    for (const [name, usual] of Object.entries(PROMPTS)) {
      const prompt = rewordings[name as PromptName] ?? usual;
      checkSlots(name, slotsOf(prompt), slotsOf(usual));
      const lines = linesOf(prompt);
      // The model is offered the options whatever the wording, so it must be told what they mean.
      if (!prompt.includes(OPTIONS_SLOT)) {
        lines.push(...usual.split("\n").filter((line) => line.includes(OPTIONS_SLOT)));
      }
      this.#lines.set(name, lines.map((line) => line.split(SLOT)));
    }
  }

  fill(name: PromptName, slots: Slots = {}): PromptPart[] {
    return fillLines(this.#lines.get(name)!, slots);
  }
}

/** Fills in the wording of an action's own question. */
export function fillIn(name: string, wording: string, slots: Slots): PromptPart[] {
  const problem = unknownSlot(slotsOf(wording), Object.keys(slots));
  if (problem) throw new InputError(`Cannot ask "${name}": ${problem}.`);
  return fillLines(linesOf(wording).map((line) => line.split(SLOT)), slots);
}

/** What fills a slot is never read as a template, so braces in a product's text stay braces. */
function fillLines(lines: string[][], slots: Slots): PromptPart[] {
  const parts: PromptPart[] = [];
  for (const line of lines) {
    if (line.length > 1 && line.every((piece, at) => at % 2 === 0 || !slots[piece]?.length)) continue;
    const pieces = line.flatMap((piece, at) => at % 2 === 0 ? piece : slots[piece] ?? "");
    for (const piece of parts.length ? ["\n", ...pieces] : pieces) {
      if (typeof piece === "string" && typeof parts.at(-1) === "string") parts[parts.length - 1] += piece;
      else parts.push(piece);
    }
  }
  return parts;
}

function linesOf(prompt: string): string[] {
  return prompt.trim().split(/\r?\n/);
}

function slotsOf(prompt: string): string[] {
  return prompt.split(SLOT).filter((_, at) => at % 2 === 1);
}

function checkSlots(name: string, used: string[], known: string[]): void {
  const refuse = (problem: string): never => {
    throw new InputError(`Cannot use mind.prompts.${name}: ${problem}.`);
  };
  const problem = unknownSlot(used, known);
  if (problem) refuse(problem);
  const missing = known.find((slot) => ESSENTIAL_SLOTS.includes(slot) && !used.includes(slot));
  if (missing) refuse(`expected it to hold {${missing}}`);
}

function unknownSlot(used: string[], known: string[]): string | undefined {
  const unknown = used.find((slot) => !known.includes(slot));
  return unknown && `it has no slot "{${unknown}}"; expected ${known.map((slot) => `{${slot}}`).join(", ") || "none"}`;
}

/** One line of at most `limit` characters. A server would read `<|im_end|>` or `<image>` as its own markup. */
export function plain(text: string, limit: number): string {
  const line = text.slice(0, 4 * limit).replace(/[\s\p{Cc}]+/gu, " ").replaceAll("<", "‹").trim();
  return (line.length > limit ? `${line.slice(0, limit - 1).trimEnd()}…` : line).toWellFormed();
}

/** Somebody else's text, which can neither close its quotes nor start a line of its own. */
export function quote(text: string, limit: number): string {
  return JSON.stringify(plain(text, limit));
}
