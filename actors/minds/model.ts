import type { ModelChoice } from "../../world/settings/model.ts";

/** One field of the flat JSON object that a model must answer with. Fields are asked for in the order given. */
export type Field =
  | { type: "text"; maxLength: number }
  | { type: "choice"; options: string[] }
  | { type: "integer"; minimum: number; maximum: number };

/** Text, or the picture of the product with this index. */
export type PromptPart = string | { picture: number };

/** One call to a language model. It is plain data, so that it crosses workers and keys the journal. */
export interface ModelRequest {
  /** What the ledger files the call under, such as `plan` or `compress`. */
  purpose: string;
  round: number;
  agent: number;
  /** Tells apart calls of one agent in one round that read the same. */
  sequence: number;
  /** Fixed text, sent first so that servers can cache it. */
  system: string;
  user: PromptPart[];
  fields: Record<string, Field>;
  /** Another model of the same server than the run's, for an agent whose cohort has one. */
  model?: ModelChoice;
}

/** A valid answer: every field present, choices among those offered, text cut to its limit. */
export type ModelAnswer = Record<string, string | number>;

/**
 * Asks the model. Resolves to null where the answer stayed invalid, and the caller then falls back.
 * Rejects with a `StopError` where the run must stop.
 */
export type AskModel = (request: ModelRequest) => Promise<ModelAnswer | null>;
