import { addAbortListener } from "node:events";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { StopError } from "../../world/errors.ts";
import { EMBEDDING_DIMENSIONS } from "../../world/text/meaning.ts";
import { cacheFolder, forgetCachedTexts, makeCacheFolder, modelFolder } from "../store/cache.ts";
import { VectorCache } from "../store/vector_cache.ts";
import type { EmbeddingReply, EmbeddingRequest } from "./embedder_worker.ts";

export { EMBEDDING_DIMENSIONS };

const MODEL = "Xenova/all-MiniLM-L6-v2";
/** The last of its files to be downloaded. */
const WEIGHTS = `${MODEL}/onnx/model_quantized.onnx`;
/** The length on which the model was trained. A product's text or a memory is nearly always shorter. */
const MAX_TOKENS = 128;
/** Changes whenever the same text would get another vector. */
export const EMBEDDER_NAME = `${MODEL.replace("/", "-")}-q8-${MAX_TOKENS}`;
/** About half a second of work: the most that an interruption loses. */
const TEXTS_PER_REQUEST = 128;
/** Each holds a copy of the model. */
const MOST_WORKERS = Math.min(availableParallelism(), 8);

const STOPPED = "Embedding was stopped. What is done is kept, so the same command goes on from there.";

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
 * vector is the same to the bit either way. The model loads, in workers, only when a text is new.
 */
export class Embedder {
  readonly #cache: VectorCache;
  readonly #modelFolder: string;
  readonly #signal?: AbortSignal;
  /** Texts that have no vector yet. Calls that overlap share the work through it. */
  readonly #waiting = new Map<string, PromiseWithResolvers<Float32Array>>();
  /** Those of them that no worker has, oldest first. */
  #unsent: string[] = [];
  #workers: Worker[] = [];
  #idle: Worker[] = [];

  constructor({ cache = cacheFolder(), models = modelFolder(), signal }: EmbedderOptions = {}) {
    this.#cache = new VectorCache(join(cache, "vectors"), EMBEDDER_NAME);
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
    if (total > 0 && this.#signal?.aborted) throw new StopError(STOPPED);
    using _listener = this.#signal && addAbortListener(this.#signal, () => this.close());
    await Promise.all([...unfilled.keys()].map(async (text) => {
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
    return this.#waiting.getOrInsertComputed(text, () => {
      if (this.#unsent.push(text) === 1) queueMicrotask(() => this.#dispatch());
      return Promise.withResolvers();
    }).promise;
  }

  #dispatch(): void {
    while (this.#unsent.length > 0) {
      // While one worker downloads the model, no second one starts.
      const isWorthAnother = this.#unsent.length > 2 * TEXTS_PER_REQUEST &&
        existsSync(join(this.#modelFolder, WEIGHTS));
      if (this.#idle.length === 0 && this.#workers.length >= (isWorthAnother ? MOST_WORKERS : 1)) return;
      const worker = this.#idle.pop() ?? this.#startWorker();
      this.#embedWith(worker, this.#unsent.splice(0, TEXTS_PER_REQUEST)).catch((error) => this.#stop(error));
    }
  }

  #startWorker(): Worker {
    const worker = new Worker(new URL("./embedder_worker.ts", import.meta.url), { type: "module" });
    this.#workers.push(worker);
    return worker;
  }

  async #embedWith(worker: Worker, texts: string[]): Promise<void> {
    const vectors = await this.#ask(worker, texts);
    // It may have been stopped as it answered.
    if (!this.#workers.includes(worker)) return;
    this.#idle.push(worker);
    this.#dispatch();
    this.#cache.write(texts, vectors);
    texts.forEach((text, index) => {
      this.#waiting.get(text)!.resolve(vectors[index]);
      this.#waiting.delete(text);
    });
  }

  #ask(worker: Worker, texts: string[]): Promise<Float32Array[]> {
    const folder = makeCacheFolder(this.#modelFolder);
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
    for (const worker of this.#workers) worker.terminate();
    [this.#workers, this.#idle, this.#unsent] = [[], [], []];
    for (const waiter of this.#waiting.values()) waiter.reject(reason);
    this.#waiting.clear();
  }
}
