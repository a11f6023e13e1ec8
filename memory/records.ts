/** What an agent can observe. The order is part of the stored format: add at the end. */
export const OBSERVATION_KINDS = [
  "page",
  "search",
  "details",
  "purchase",
  "sold_out",
  "said",
  "chat",
  "post",
  "stream",
  "comment",
] as const;

export type ObservationKind = typeof OBSERVATION_KINDS[number];

/** A sentence that a model wrote, with its unit vector in the shop's space of meanings. */
export interface Note {
  text: string;
  vector: Float32Array;
}

/** What sensor memory makes of an observation. Without a note, the bank's sentence stands for it. */
export interface Impression {
  /** From 1 to 10. */
  importance: number;
  note?: Note;
}

/** What something was about. `product` and `source` may be NONE. */
export interface Subject {
  kind: ObservationKind;
  product: number;
  /** The agent that it came from. */
  source: number;
  /** The opinion of the product, from -2 to 2. */
  stance: number;
}

export interface Observation extends Subject {
  /** The words that were heard, said or searched for. */
  text?: string;
  /** Everything on a page or in a stream. */
  products?: number[];
  /** Its impression, where the speaker or the deciding call has formed one already. */
  impression?: Impression;
}

export interface Memory extends Subject, Impression {
  /** When it was last formed or reinforced. */
  round: number;
  reinforcements: number;
  /** How many others have said the same of its product. */
  echoes?: number;
}
