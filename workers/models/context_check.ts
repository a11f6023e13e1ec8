// Ollama answers a prompt that is too long for its context by dropping the front of it, and does not say so. Its count of
// tokens gives that away: words added at the front of a prompt that still fits must raise the count by as many.
import { StopError } from "../../world/errors.ts";
import { type Prompt, textBytes } from "./prompt.ts";

/** Also room for the answer. */
const ADDED_WORDS = 256;
const PADDING = "a" + " a".repeat(ADDED_WORDS - 1) + "\n";

/** Knows how large a prompt one model has been shown to read whole. */
export class ContextCheck {
  /** By the number of pictures, the most bytes of text. */
  readonly #proven: number[] = [];

  /** The prompt to send as a test of this one; none if a prompt as large has passed. */
  probeFor(prompt: Prompt): Prompt | undefined {
    if (this.#proven.slice(prompt.pictures).some((bytes) => bytes >= textBytes(prompt))) return;
    const { content } = prompt;
    if (typeof content === "string") return { ...prompt, content: PADDING + content };
    return { ...prompt, content: [{ type: "text", text: PADDING }, ...content] };
  }

  /** Throws a `StopError` unless the server read all of the probe. */
  judge(prompt: Prompt, promptTokens: number, probeTokens: number): void {
    if (probeTokens - promptTokens < 0.9 * ADDED_WORDS) {
      const remedy = prompt.pictures > 0 ? ", or start again with --set mind.images=false" : "";
      throw new StopError(
        "Ollama's context is too small for a prompt, and it drops the front of such a prompt; restart it with " +
          `OLLAMA_CONTEXT_LENGTH=16384 or more and resume${remedy}`,
      );
    }
    // A prompt of a byte more for each added word cannot have more tokens than the probe.
    this.#proven[prompt.pictures] = Math.max(this.#proven[prompt.pictures] ?? 0, textBytes(prompt) + ADDED_WORDS);
  }
}
