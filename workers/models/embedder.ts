import { addAbortListener } from "node:events";
import { join } from "node:path";
import { StopError } from "../../world/errors.ts";
import { EMBEDDING_DIMENSIONS } from "../../world/text/meaning.ts";
import { cacheFolder, forgetCachedTexts, makeCacheFolder, modelFolder } from "../store/cache.ts";
import { VectorCache } from "../store/vector_cache.ts";
import type { EmbeddingReply, EmbeddingRequest } from "./embedder_worker.ts";

export { EMBEDDING_DIMENSIONS };

const MODEL = "Xenova/all-MiniLM-L6-v2";
/** The length on which the model was trained. A product's text or a memory is nearly always shorter. */
const MAX_TOKENS = 128;
/** A second or two of work: the most that an interruption loses. */
const TEXTS_PER_REQUEST = 256;

const STOPPED = "Embedding was stopped. What is done is kept, so the same command goes on from there.";

type Waiting = Map<string, PromiseWithResolvers<Float32Array>>;

interface EmbedderOptions {
  /** Holds the vectors. */
  cache?: string;
  /** Holds the downloaded model. */
  models?: string;
  /** Stops the calls that are waiting, and any later ones. What they have embedded stays in the cache. */
  signal?: AbortSignal;
}

/**
 * Turns texts into vectors. A text is embedded once and then comes from the cache, in this run and later ones; its
 * vector is the same to the bit either way. The model loads, in a worker, only when a text is new.
 */
export class Embedder {
  readonly #cache: VectorCache;
  readonly #modelFolder: string;
  readonly #signal?: AbortSignal;
  /** Texts on their way to the model, oldest first. Calls that overlap share requests through it. */
  #waiting: Waiting = new Map();
  #worker?: Worker;

  constructor({ cache = cacheFolder(), models = modelFolder(), signal }: EmbedderOptions = {}) {
    this.#cache = new VectorCache(join(cache, "vectors"), `${MODEL.replace("/", "-")}-${MAX_TOKENS}-hashed`);
    forgetCachedTexts(cache);
    this.#modelFolder = models;
    this.#signal = signal;
  }

  /**
   * One row of unit length for each text. `onProgress` counts the distinct texts that were not in the cache, so it is
   * never called when all were. Rejects with a `StopError` if the model cannot be loaded.
   */
  async embed(texts: string[], onProgress?: (done: number, total: number) => void): Promise<Float32Array> {
    const vectors = new Float32Array(texts.length * EMBEDDING_DIMENSIONS);
    // Cutting a description short can split a surrogate pair.
    const unfilled = Map.groupBy(texts.keys(), (row) => texts[row].toWellFormed());
    const fill = (text: string, vector: Float32Array) => {
      for (const row of unfilled.get(text) ?? []) vectors.set(vector, row * EMBEDDING_DIMENSIONS);
      unfilled.delete(text);
    };
    this.#cache.read([...unfilled.keys()], fill);

    const total = unfilled.size;
    if (total > 0) onProgress?.(0, total);
    // Only texts with equally many tokens share a batch, so those of like length should travel together.
    const missing = [...unfilled.keys()].sort((left, right) => left.length - right.length);
    if (total > 0 && this.#signal?.aborted) throw new StopError(STOPPED);
    using _listener = this.#signal && addAbortListener(this.#signal, () => this.close());
    await Promise.all(missing.map(async (text) => {
      fill(text, await this.#vectorOf(text));
      onProgress?.(total - unfilled.size, total);
    }));
    return vectors;
  }

  /** Frees the model and the cache file. Calls still waiting are rejected; a later call starts afresh. */
  close(): void {
    this.#stop(new StopError(STOPPED));
    this.#cache.close();
  }

  #vectorOf(text: string): Promise<Float32Array> {
    const waiting = this.#waiting;
    if (waiting.size === 0) queueMicrotask(() => this.#drain(waiting).catch((error) => this.#stop(error)));
    return waiting.getOrInsertComputed(text, () => Promise.withResolvers()).promise;
  }

  async #drain(waiting: Waiting): Promise<void> {
    while (waiting.size > 0) {
      const texts = [...waiting.keys().take(TEXTS_PER_REQUEST)];
      const vectors = await this.#ask(texts);
      this.#cache.write(texts, vectors);
      texts.forEach((text, index) => {
        waiting.get(text)?.resolve(vectors[index]);
        waiting.delete(text);
      });
    }
  }

  #ask(texts: string[]): Promise<Float32Array[]> {
    const folder = makeCacheFolder(this.#modelFolder);
    const worker = this.#worker ??= new Worker(new URL("./embedder_worker.ts", import.meta.url), { type: "module" });
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }: MessageEvent<EmbeddingReply>) =>
        "vectors" in data ? resolve(data.vectors) : reject(new StopError(data.loadFailure));
      worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(`The embedding worker failed: ${event.message}`));
      };
      worker.postMessage(
        { model: MODEL, modelFolder: folder, maxTokens: MAX_TOKENS, texts } satisfies EmbeddingRequest,
      );
    });
  }

  #stop(reason: Error): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const waiter of this.#waiting.values()) waiter.reject(reason);
    this.#waiting.clear();
    // A drain that was already scheduled must not take later texts too, or two would read each other's replies.
    this.#waiting = new Map();
  }
}
