import { addAbortListener } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Remote, wrap } from "comlink";
import type { ShopData } from "../../world/catalogue.ts";
import { StopError } from "../../world/errors.ts";
import { revive } from "../pool/service_line.ts";
import { Fitter } from "./fitter.ts";

/** A shop with fewer order lines is fitted in about the time that workers take to start. */
const LARGE_LINES = 20_000;
/** Each holds a copy of the shop. */
const MOST_WORKERS = 4;

type Member = Fitter | Remote<Fitter>;
type Job<T> = (fitter: Member, index: number) => T | Promise<T>;

export function isLarge({ orders }: ShopData): boolean {
  return orders.product.length >= LARGE_LINES;
}

/** The threads that fit a shop. What they find does not depend on their number. */
export class Crew {
  readonly #workers: Worker[];
  readonly #members: Member[];
  readonly #failure = Promise.withResolvers<never>();
  readonly #listener?: Disposable;

  /**
   * @param size With 1, this thread does the work.
   * @param signal Rejects the work in hand, and any later work, with a `StopError`.
   */
  constructor(size = 1, signal?: AbortSignal) {
    this.#workers = Array.from({ length: size > 1 ? Math.min(size, MOST_WORKERS) : 0 }, () => this.#startWorker());
    this.#members = this.#workers.length ? this.#workers.map((worker) => wrap<Fitter>(worker)) : [new Fitter()];
    // It may fail while nobody is waiting.
    this.#failure.promise.catch(() => {});
    const stop = (): void => this.#failure.reject(new StopError("It was asked to stop before the shop was fitted."));
    this.#listener = signal && addAbortListener(signal, stop);
  }

  /** Does `count` jobs, each on the next thread that is free. Returns their results in order. */
  async share<T>(count: number, job: Job<T>): Promise<T[]> {
    const results: T[] = [];
    let next = 0;
    await this.each(async (fitter) => {
      for (let index = next++; index < count; index = next++) results[index] = await job(fitter, index);
    });
    return results;
  }

  both<A, B>(...jobs: [Job<A>, Job<B>]): Promise<[A, B]> {
    return this.share<A | B>(2, (fitter, index) => jobs[index](fitter, index)) as Promise<[A, B]>;
  }

  async each(job: (fitter: Member) => unknown): Promise<void> {
    // Work on this thread waits for nothing, so Ctrl-C is heard only here.
    await Promise.race([this.#failure.promise, sleep(0)]);
    await Promise.race([this.#failure.promise, Promise.all(this.#members.map(job))]).catch((error) => {
      throw revive(error);
    });
  }

  [Symbol.dispose](): void {
    this.#listener?.[Symbol.dispose]();
    for (const worker of this.#workers) worker.terminate();
  }

  #startWorker(): Worker {
    const worker = new Worker(new URL("./fitter_worker.ts", import.meta.url), { type: "module" });
    worker.onerror = (event) => {
      event.preventDefault();
      this.#failure.reject(new Error(`A worker crashed while fitting the shop: ${event.message}`));
    };
    return worker;
  }
}
