import { prefetch } from "../../../world/prefetch.ts";
import { addBytes, dotBytes, LARGEST_BYTE, packBytes } from "../../../world/text/byte_vectors.ts";
import { COMPANION_COUNT } from "./companions.ts";
import { TASTE_DIMENSIONS } from "./placement.ts";
import { type ProductProfiles, TEXT_DIMENSIONS } from "./product_profiles.ts";
import type { Tally } from "./tally.ts";

/** A vector in a row: the word at which its bytes start, how many they are, and the word that holds their unit. */
export interface Vector {
  start: number;
  length: number;
  unit: number;
}

// A row, in words of four bytes. What scoring a product reads comes first, and what only a purchase of it adds last.
export const AUDIENCE: Vector = { start: 1, length: TASTE_DIMENSIONS, unit: 0 };
const FACTS = endOf(AUDIENCE);
const [ERA, PRICE_LEVEL, BRAND, KIND] = [FACTS, FACTS + 1, FACTS + 2, FACTS + 3];
export const TEXT: Vector = { start: KIND + 2, length: TEXT_DIMENSIONS, unit: KIND + 1 };
const SCORED_END = endOf(TEXT);
export const SIGNAL: Vector = { start: SCORED_END + 1, length: TASTE_DIMENSIONS, unit: SCORED_END };
const COMPANIONS = endOf(SIGNAL);
const STRENGTHS = COMPANIONS + COMPANION_COUNT;
const WIDTH = STRENGTHS + COMPANION_COUNT;

function endOf({ start, length }: Vector): number {
  return start + length / 4;
}

/**
 * The profiles as the scorer reads them: all of a product in one row, with a byte for each component of a vector.
 * Scoring mostly waits for memory, and this way it waits for a quarter as much.
 */
export class ProductRows {
  readonly #floats: Float32Array;
  readonly #integers: Int32Array;

  constructor(profiles: ProductProfiles, kind: Int32Array) {
    const floats = this.#floats = new Float32Array(kind.length * WIDTH);
    const integers = this.#integers = new Int32Array(floats.buffer);
    for (let product = 0, row = 0; product < kind.length; product++, row += WIDTH) {
      floats[row + ERA] = profiles.era[product];
      floats[row + PRICE_LEVEL] = profiles.priceLevel[product];
      integers[row + BRAND] = profiles.brand[product];
      integers[row + KIND] = kind[product];
      this.#pack(product, AUDIENCE, profiles.audiences);
      this.#pack(product, TEXT, profiles.texts);
      this.#pack(product, SIGNAL, profiles.signals);
      for (let slot = 0; slot < COMPANION_COUNT; slot++) {
        integers[row + COMPANIONS + slot] = profiles.companions[product * COMPANION_COUNT + slot];
        floats[row + STRENGTHS + slot] = profiles.strengths[product * COMPANION_COUNT + slot];
      }
    }
  }

  #pack(product: number, { start, length, unit }: Vector, table: Float32Array): void {
    const vector = table.subarray(product * length, (product + 1) * length);
    let largest = Number.EPSILON;
    for (let axis = 0; axis < length; axis++) largest = Math.max(largest, Math.abs(vector[axis]));
    this.#floats[product * WIDTH + unit] = largest / LARGEST_BYTE;
    packBytes(this.#integers, product * WIDTH + start, vector, largest / LARGEST_BYTE);
  }

  era(product: number): number {
    return this.#floats[product * WIDTH + ERA];
  }

  priceLevel(product: number): number {
    return this.#floats[product * WIDTH + PRICE_LEVEL];
  }

  brand(product: number): number {
    return this.#integers[product * WIDTH + BRAND];
  }

  kind(product: number): number {
    return this.#integers[product * WIDTH + KIND];
  }

  /** The dot product of one of a product's vectors with `other`. */
  dot(product: number, { start, unit }: Vector, other: Float64Array): number {
    return dotBytes(this.#integers, product * WIDTH + start, other) * this.#floats[product * WIDTH + unit];
  }

  /** Adds a multiple of one of a product's vectors to `sum`. */
  addTo(sum: Float64Array, product: number, { start, unit }: Vector, share: number): void {
    addBytes(sum, this.#integers, product * WIDTH + start, share * this.#floats[product * WIDTH + unit]);
  }

  /** Adds a multiple of their strengths to a product's companions. */
  addCompanions(tally: Tally, product: number, share: number): void {
    const row = product * WIDTH;
    tally.addAll(this.#integers, row + COMPANIONS, this.#floats, row + STRENGTHS, COMPANION_COUNT, share);
  }

  expectToScore(products: Int32Array, count: number): void {
    prefetch(this.#integers, WIDTH, products, 0, count, 0, SCORED_END);
  }

  /** @param first Of a history, the first purchase whose vectors count. Of earlier ones, only the facts do. */
  expectHistory(history: Int32Array, oldest: number, first: number): void {
    prefetch(this.#integers, WIDTH, history, first, history.length, FACTS, WIDTH);
    prefetch(this.#integers, WIDTH, history, oldest, first, FACTS, FACTS + 1);
  }
}
