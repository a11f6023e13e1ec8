import type { Junk } from "../../actors/minds/llm/junk.ts";
import type { ModelAnswer, ModelRequest } from "../../actors/minds/model.ts";
import type { Usage } from "./ledger.ts";

/** One paid answer, as the journal keeps it. */
export interface Attempt extends Usage {
  purpose: string;
  agent: number;
  /** Unless it is a server's only one, and was not named. */
  model?: string;
  usd: number | null;
  pictures: number;
  missingPictures: number;
  answer?: ModelAnswer;
  problem?: string;
  junk?: Partial<Junk>;
  /** Whether the agent fell back after this attempt. */
  fallback: boolean;
  /** How often its round had been stopped for fallbacks. Failures from before the latest stop no longer count. */
  pardons: number;
}

/** A row of the `model_calls` table: one question, with all the attempts at it. */
export interface ModelCall extends Omit<Usage, "cacheWriteTokens"> {
  round: number;
  agent: number;
  sequence: number;
  purpose: string;
  pictures: number;
  missingPictures: number;
  attempts: number;
  fallback: boolean;
}

/** Whether this attempt settles its question, in a round that has been pardoned so many times. */
export function isFinal(attempt: Attempt, pardons: number): boolean {
  return attempt.answer !== undefined || (attempt.fallback && attempt.pardons === pardons);
}

export function rowOf({ round, agent, sequence, purpose }: ModelRequest, attempts: Attempt[]): ModelCall {
  const sum = (column: keyof Usage) => attempts.reduce((total, attempt) => total + attempt[column], 0);
  const { pictures, missingPictures, answer } = attempts.at(-1)!;
  return {
    round,
    agent,
    sequence,
    purpose,
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    cachedTokens: sum("cachedTokens"),
    reasoningTokens: sum("reasoningTokens"),
    pictures,
    missingPictures,
    attempts: attempts.length,
    fallback: !answer,
  };
}
