import type { OpenAI } from "openai";
import { NO_USAGE, type Usage } from "./ledger.ts";
import { type Prompt, textBytes } from "./prompt.ts";

/** English takes about a token for four bytes. */
const TOKENS_PER_BYTE = { least: 1 / 5, usual: 1 / 4, most: 1 / 3 };
const PICTURE_TOKENS = { usual: 300, most: 1000 };
/** The chat template and the schema. */
const FRAME_TOKENS = 100;
/** No model reads or writes this many tokens in a call, so a greater count is the server's fault. */
const BELIEVABLE_TOKENS = 10_000_000;

/** Reads what one model's calls were billed, and learns from that the most that its next can cost. */
export class UsageMeter {
  #tokensPerByte = TOKENS_PER_BYTE.most;
  #pictureTokens?: number;
  /** A server may not count thinking towards the output limit. */
  #longestOutput = 0;

  most(prompt: Prompt, outputLimit: number): Usage {
    const pictureTokens = prompt.pictures * (this.#pictureTokens ?? PICTURE_TOKENS.most);
    const inputTokens = Math.ceil(FRAME_TOKENS + textBytes(prompt) * this.#tokensPerByte + pictureTokens);
    return { ...NO_USAGE, inputTokens, outputTokens: Math.max(outputLimit, this.#longestOutput) };
  }

  /** Guesses stand in for what a server does not report, or a cap would never be reached. */
  read(reported: Partial<OpenAI.CompletionUsage> | null | undefined, prompt: Prompt, written: string): Usage {
    const { prompt_tokens: input, completion_tokens: output, total_tokens: total, ...details } = { ...reported };
    const inputDetails: Record<string, unknown> = { ...details.prompt_tokens_details };
    const inputTokens = count(input) ||
      Math.ceil(textBytes(prompt) * TOKENS_PER_BYTE.usual + prompt.pictures * PICTURE_TOKENS.usual);
    // Some servers count reasoning in the total alone.
    const outputTokens = Math.max(count(output), count(total) - inputTokens) ||
      Math.ceil(written.length * TOKENS_PER_BYTE.usual);
    this.#learn(prompt, inputTokens, outputTokens);
    return {
      inputTokens,
      outputTokens,
      cachedTokens: count(inputDetails.cached_tokens),
      cacheWriteTokens: count(inputDetails.cache_write_tokens),
      reasoningTokens: count(details.completion_tokens_details?.reasoning_tokens),
    };
  }

  #learn(prompt: Prompt, inputTokens: number, outputTokens: number): void {
    const bytes = textBytes(prompt);
    this.#longestOutput = Math.max(this.#longestOutput, outputTokens);
    if (prompt.pictures === 0) {
      this.#tokensPerByte = Math.max(this.#tokensPerByte, (inputTokens - FRAME_TOKENS) / bytes);
    } else {
      const each = (inputTokens - bytes * TOKENS_PER_BYTE.least) / prompt.pictures;
      this.#pictureTokens = Math.max(this.#pictureTokens ?? 0, each);
    }
  }
}

function count(value: unknown): number {
  return typeof value === "number" && value > 0 && value < BELIEVABLE_TOKENS ? Math.ceil(value) : 0;
}
