/** What can lead to a purchase. */
export type Channel = "recommender" | "search" | "chat" | "post" | "stream";

export type EventKind =
  | "plan"
  | "browse"
  | "search"
  | "view"
  | "pass"
  | "leave"
  | "purchase"
  | "sold_out"
  | "review"
  | "chat"
  | "reply"
  | "post"
  | "stream"
  | "hear"
  | "watch"
  | "skip"
  | "comment"
  | "reflect";

/** Who decided something, and why. */
export interface Decision {
  /** `local`, `llm`, `fitted`, `fallback`, `scenario`, or the name of a user's own mind. */
  mind: string;
  reason: string;
}

/** The particulars of an event. `NONE` and empty text are stored as nulls. */
export interface EventDetails {
  product: number;
  /** The other agent: who was addressed, or who was heard. */
  peer: number;
  channel: Channel | "";
  /** The opinion given or heard, from 1 to 5; 0 for none. */
  stars: number;
  text: string;
}
