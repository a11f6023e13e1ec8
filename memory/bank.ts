import { NONE } from "../world/catalogue.ts";
import { prefetch } from "../world/prefetch.ts";
import { dotBoth, LARGEST_BYTE, packBytes } from "../world/text/byte_vectors.ts";
import { EMBEDDING_DIMENSIONS, type Meaning, MEANING_DIMENSIONS, project } from "../world/text/meaning.ts";
import { dot } from "../world/text/vectors.ts";
import { type Impression, type Memory, OBSERVATION_KINDS, type ObservationKind } from "./records.ts";

/** Fast memory: the sentence and importance of each routine observation, so that none needs a model call. */
export const BANK: Record<ObservationKind, Impression & { sentence: string }> = {
  page: { importance: 1, sentence: "I looked through a page of products" },
  search: { importance: 2, sentence: "I searched the shop for {product}" },
  details: { importance: 2, sentence: "I read the details of {product}" },
  purchase: { importance: 7, sentence: "I bought {product}" },
  sold_out: { importance: 4, sentence: "I wanted {product} but it was sold out" },
  said: { importance: 2, sentence: "I told others about {product}" },
  chat: { importance: 6, sentence: "{source} told me about {product} in a chat" },
  post: { importance: 4, sentence: "{source} posted about {product}" },
  stream: { importance: 5, sentence: "{source} showed {product} in a live stream" },
  comment: { importance: 2, sentence: "{source} commented on my live stream" },
};

/** The texts whose embeddings the bank holds, by kind. */
export const BANK_TEXTS = OBSERVATION_KINDS.map((kind) => sentenceFor(kind, "a product", "Someone"));

const VERDICTS = ["awful", "poor", "", "good", "excellent"];

function sentenceFor(kind: ObservationKind, product: string, source: string): string {
  return BANK[kind].sentence.replace(/\{(\w+)\}/g, (_, slot) => slot === "product" ? product : source);
}

/** A memory in words: the model's own, or the bank's sentence with the names filled in. */
export function describeMemory(memory: Memory, product: string, source: string): string {
  if (memory.note) return memory.note.text;
  const verdict = VERDICTS[memory.stance + 2] && `: ${VERDICTS[memory.stance + 2]}`;
  return `${sentenceFor(memory.kind, product, source)}${verdict}${
    memory.reinforcements ? " (it keeps coming up)" : ""
  }.`;
}

/** How much of a memory's vector says what happened; the rest says what it was about. */
const TEMPLATE_WEIGHT = 0.25;
/** The first components of a vector hold most of its length. */
const HEAD_DIMENSIONS = 16;
const TAIL_DIMENSIONS = MEANING_DIMENSIONS - HEAD_DIMENSIONS;
// A topic in bytes, as words: the length of its tail, its head, and its tail.
const TAIL = 1 + HEAD_DIMENSIONS / 4;
const WIDTH = TAIL + TAIL_DIMENSIONS / 4;
const SQUARE_UNIT = 1 / LARGEST_BYTE ** 2;

/**
 * The cosines between memories. A memory's vector is its template's followed by its topic's, which is its note's or
 * its product's. It is never built, since the cosine of two such vectors is the weighted sum of their parts' cosines.
 */
export class MemorySpace {
  readonly #templateCosines: Float32Array;
  /** A row for each product, then one for each template, which is the topic of a memory with no product. */
  readonly #topics: Float32Array;
  /** The same in bytes, for the comparisons that every new memory needs. */
  readonly #bytes: Int32Array;
  readonly #products: number;

  /** @param templates The embeddings of `BANK_TEXTS`. */
  constructor(meaning: Meaning, templates: Float32Array) {
    const kinds = OBSERVATION_KINDS.length;
    const size = EMBEDDING_DIMENSIONS;
    this.#templateCosines = Float32Array.from(
      { length: kinds * kinds },
      (_, cell) => dot(templates, Math.floor(cell / kinds) * size, templates, cell % kinds * size, size),
    );
    this.#products = meaning.vectors.length / MEANING_DIMENSIONS;
    const topics = this.#topics = new Float32Array((this.#products + kinds) * MEANING_DIMENSIONS);
    topics.set(meaning.vectors);
    for (let kind = 0; kind < kinds; kind++) {
      const template = templates.subarray(kind * size, (kind + 1) * size);
      topics.set(project(meaning, template), (this.#products + kind) * MEANING_DIMENSIONS);
    }
    const bytes = this.#bytes = new Int32Array((this.#products + kinds) * WIDTH);
    for (let row = 0, start = 0; start < bytes.length; row++, start += WIDTH) {
      packBytes(bytes, start + 1, this.vector(row), 1 / LARGEST_BYTE);
      bytes[start] = Math.ceil(Math.sqrt(dotBoth(bytes, start + TAIL, start + TAIL, TAIL_DIMENSIONS)));
    }
  }

  /** The row of a memory's topic. `kind` is an index into `OBSERVATION_KINDS`. */
  topicRow(kind: number, product: number): number {
    return product === NONE ? this.#products + kind : product;
  }

  vector(row: number): Float32Array {
    return this.#topics.subarray(row * MEANING_DIMENSIONS, (row + 1) * MEANING_DIMENSIONS);
  }

  /** The cosine between a vector and the topic in a row. */
  relevance(vector: Float32Array, row: number): number {
    return dot(vector, 0, this.#topics, row * MEANING_DIMENSIONS, MEANING_DIMENSIONS);
  }

  cosine(kindA: number, kindB: number, topicCosine: number): number {
    const templateCosine = this.#templateCosines[kindA * OBSERVATION_KINDS.length + kindB];
    return TEMPLATE_WEIGHT * templateCosine + (1 - TEMPLATE_WEIGHT) * topicCosine;
  }

  /** Says which topics will be compared next. It only saves time. */
  expect(rows: Int32Array, count: number): void {
    prefetch(this.#bytes, WIDTH, rows, 0, count, 0, TAIL);
  }

  /** The cosine of two memories without notes, to 0.02; or -1 where their heads show it to be under `floor`. */
  cosineAbove(floor: number, kindA: number, rowA: number, kindB: number, rowB: number): number {
    if (rowA === rowB) return this.cosine(kindA, kindB, 1);
    const bytes = this.#bytes;
    const a = rowA * WIDTH;
    const b = rowB * WIDTH;
    const head = dotBoth(bytes, a + 1, b + 1, HEAD_DIMENSIONS);
    if (this.cosine(kindA, kindB, (head + bytes[a] * bytes[b]) * SQUARE_UNIT) < floor) return -1;
    return this.cosine(kindA, kindB, (head + dotBoth(bytes, a + TAIL, b + TAIL, TAIL_DIMENSIONS)) * SQUARE_UNIT);
  }
}
