import type { ShopData } from "../world/catalogue.ts";
import type { GivenPersona } from "../world/given_persona.ts";
import type { Meaning } from "../world/text/meaning.ts";
import type { GivenNetwork } from "../world/network.ts";
import type { Demand } from "./demand/demand.ts";

/** All that a run takes from the user's files and the embedder. A run keeps it, so it needs neither again. */
export interface World extends ShopData {
  meaning: Meaning;
  /** The embeddings of the memory bank's sentences. */
  bank: Float32Array;
  demand: Demand;
  /** By agent; where there are more agents, they are used again. */
  personas?: WorldPersona[];
  network?: GivenNetwork;
}

/** A persona of the user's, with its history and interests looked up as products. */
export type WorldPersona = Omit<GivenPersona, "history"> & {
  history?: number[];
  likes?: number[];
  /** A past customer, whose whole history it has. */
  customer?: number;
};
