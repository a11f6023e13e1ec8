import { z } from "zod";
import type { ModelAnswer, ModelRequest } from "../model.ts";

// A grammar makes any model's answers valid. These are the signs that they mean nothing all the same.

const count = z.int().min(0);

export const junkSchema = z.object({
  answers: count.describe("Valid answers."),
  junk: count.describe("Those with an echo or a contradiction."),
  echoes: count.describe("Those with a text that only repeats the prompt."),
  contradictions: count.describe("Those whose words contradict their stars. Only English is read."),
  picks: count.describe("Those that chose one of several lettered things."),
  firstPicks: count.describe("The picks that were of the first."),
  firstByChance: z.number().min(0).describe("How many would be, by chance."),
});

export type Junk = z.infer<typeof junkSchema>;

/** A shorter text may be in a prompt by chance. */
const LEAST_ECHO_WORDS = 4;
/** These may rightly quote a title or a message. */
const QUOTING = ["query", "gist", "answer"];
/** Sums of such fractions are exact, so the order of answers cannot change them. */
const CHANCE_STEPS = 1024;
/** The fewest cases to judge by, the share of junk, and how far first picks lie from chance towards all. */
const ALARM = { cases: 20, junk: 0.1, first: 0.6 };
const FORMAT = /\bmax \d+ words?\b|^\d+ words?$|^reply in json\b/;

const PRAISE = new Set(
  ("amazing awesome best excellent fantastic favorite favourite good great happy love loved loves lovely perfect " +
    "perfectly pleased recommend recommended wonderful").split(" "),
);
const BLAME = new Set(
  ("avoid awful bad badly broke broken disappointed disappointing hate hated horrible poor poorly refund regret " +
    "terrible useless waste worse worst").split(" "),
);
/** Where a text hedges or denies, counting its words cannot tell what it means. */
const HEDGE =
  /\b(not|no|never|\w+n t|cannot|but|though|although|however|yet|except|hardly|hoped|expected|wanted|wish)\b/;

export function noJunk(): Junk {
  return { answers: 0, junk: 0, echoes: 0, contradictions: 0, picks: 0, firstPicks: 0, firstByChance: 0 };
}

/** Changes `total`, and returns it. */
export function addJunk(total: Junk, more: Partial<Junk> = {}): Junk {
  for (const [name, value] of Object.entries(more)) total[name as keyof Junk] += value;
  return total;
}

/** Whether there is more junk than a capable model's odd slip, or more first picks than a page's order explains. */
export function isUntrustworthy({ answers, junk, picks, firstPicks, firstByChance }: Junk): boolean {
  return (answers >= ALARM.cases && junk > ALARM.junk * answers) ||
    (picks >= ALARM.cases && firstPicks - firstByChance > ALARM.first * (picks - firstByChance));
}

/** What one valid answer adds to the counts. Zeros are left out, as it is journaled. */
export function junkIn(request: ModelRequest, answer: ModelAnswer): Partial<Junk> {
  const fields = Object.entries(request.fields);
  const echoes = fields.some(([name, { type }]) => type === "text" && isEcho(request, name, answer[name]));
  const contradictions = contradicts(answer);
  const [name, field] = fields.find(([, field]) => field.type === "choice" && field.options[0] === "A") ?? [];
  const letters = field?.type === "choice" ? field.options.filter((option) => /^[A-Z]\d*$/.test(option)) : [];
  const place = letters.length > 1 ? letters.indexOf(answer[name!] as string) : -1;
  return {
    answers: 1,
    ...(echoes || contradictions) && { junk: 1 },
    ...echoes && { echoes: 1 },
    ...contradictions && { contradictions: 1 },
    ...place >= 0 && { picks: 1, firstByChance: Math.round(CHANCE_STEPS / letters.length) / CHANCE_STEPS },
    ...place === 0 && { firstPicks: 1 },
  };
}

/** Whether the text of the field `name` repeats the prompt, or the description of the answer that follows it. */
export function isEcho({ system, user }: ModelRequest, name: string, text: string | number): boolean {
  const said = wordsOf(String(text));
  if (said === name || FORMAT.test(said)) return true;
  if (QUOTING.includes(name) || said.split(" ").length < LEAST_ECHO_WORDS) return false;
  return wordsOf([system, ...user.filter((part) => typeof part === "string")].join(" ")).includes(said);
}

function contradicts({ stars, review, message, product }: ModelAnswer): boolean {
  if (!stars || product === "none") return false;
  const said = wordsOf(String(review ?? message ?? ""));
  const [praises, blames] = [PRAISE, BLAME].map((kind) => said.split(" ").some((word) => kind.has(word)));
  return praises !== blames && !HEDGE.test(said) && (praises ? Number(stars) <= 2 : Number(stars) >= 4);
}

function wordsOf(text: string): string {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? "";
}
