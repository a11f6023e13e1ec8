import type { OpenAI } from "openai";
import { CUT_OFF } from "./answer_format.ts";
import type { Usage } from "./ledger.ts";
import { textOf } from "./prompt.ts";

/** What the model wrote. */
export interface Writing {
  text: string;
  /** Why it may be unusable, if the server gave a reason. */
  problem?: string;
  /** Whether it was cut off while it seemed to be thinking. */
  neededRoom?: boolean;
}

/** A failure that may pass. */
export interface Setback {
  setback: "rateLimit" | "timeout" | "unreachable" | "error";
  message: string;
  waitMs: number;
  /** What it was billed, or may have been. */
  usage?: Usage;
}

export const FILTERED: Writing = { text: "", problem: "the server's filter refused it" };

export function readChoice(
  choice: OpenAI.ChatCompletion.Choice | undefined,
  usage: OpenAI.CompletionUsage | undefined,
): Writing & { thinking: string } {
  const message: Record<string, unknown> = { ...choice?.message };
  const [text, thinking] = [textOf(message.content), textOf(message.reasoning_content || message.reasoning)];
  if (message.refusal) return { text: "", problem: "the model refused", thinking };
  if (choice?.finish_reason === "content_filter") return { ...FILTERED, thinking };
  // A server that cannot tell where the thinking ends files the answer under it. Unfinished thinking holds only drafts.
  if (choice?.finish_reason !== "length") return text.trim() ? { text, thinking } : { text: thinking, thinking: "" };
  const thought = usage?.completion_tokens_details?.reasoning_tokens || thinking || /<think/i.test(text);
  return { text, problem: CUT_OFF, neededRoom: Boolean(thought) || !text.includes("{"), thinking };
}
