import type { Impression } from "../memory/records.ts";
import type { Line } from "../world/shop/shop.ts";

/** The shop's address. */
export const SHOP = -1;

export const MESSAGE_KINDS = [
  "chat",
  "reply",
  "post",
  "stream",
  "comment",
  "order",
  "receipt",
  "review",
  "click",
] as const;

export type MessageKind = typeof MESSAGE_KINDS[number];

/** What was said. Mail carries each such object once, however many hear it, so reuse them where you can. */
export interface Words {
  text: string;
  /** How listeners will remember it, where the speaker has worked that out once for all of them. */
  impression?: Impression;
  /** All that a stream pitches. */
  products?: number[];
  /** A stream's offer to its viewers, as a share of the price. */
  discount?: number;
}

export const NO_WORDS: Words = { text: "" };

/** An opinion of a product, in words. */
export interface Statement {
  /** May be NONE. */
  product: number;
  /** From -2 to 2: a review's stars less three. */
  stance: number;
  words: Words;
  /** In an order, and in the shop's answer to it. */
  line?: Line;
}

/** The only way in which one actor affects another. */
export interface Message extends Statement {
  kind: MessageKind;
  from: number;
}
