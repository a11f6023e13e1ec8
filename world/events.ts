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

/** Fills in the particulars of an event that has just been recorded. The others, and `NONE`, are stored as nulls. */
export interface EventDetails {
  product(product: number): this;
  /** The other agent: who was addressed, or who was heard. */
  peer(agent: number): this;
  channel(channel: Channel): this;
  /** The opinion given or heard, from 1 to 5. */
  stars(stars: number): this;
  text(text: string | undefined): this;
}
