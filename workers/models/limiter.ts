import PQueue from "p-queue";

/** Outcomes are judged this many at a time, so that scattered failures are not taken for overload. */
const WINDOW = 32;
const FAILURES_IN_A_ROW = 8;

/** The one queue for a server. It narrows while most calls fail, and widens again when they succeed. */
export class Limiter {
  #queue: PQueue;
  #ceiling: number;
  #outcomes = 0;
  #failures = 0;
  #failuresInARow = 0;
  #pause?: ReturnType<typeof setTimeout>;

  constructor(concurrency: number) {
    this.#ceiling = concurrency;
    this.#queue = new PQueue({ concurrency });
  }

  /** A call that is tried `again` goes first, or it would be the straggler that its whole round waits for. */
  run<T>(call: () => Promise<T>, again: boolean): Promise<T> {
    return this.#queue.add(call, { priority: Number(again) });
  }

  succeeded(): void {
    this.#failuresInARow = 0;
    this.#judge();
  }

  /** One call's wait becomes everyone's once the server refuses them all. */
  failed(waitMs: number): void {
    this.#failures++;
    this.#judge();
    if (++this.#failuresInARow < FAILURES_IN_A_ROW || this.#queue.isPaused) return;
    this.#queue.pause();
    this.#pause = setTimeout(() => this.release(), waitMs);
  }

  /** A server that queues calls shows overload only by being late. */
  timedOut(): void {
    this.#scale(0.7);
  }

  /** Ends a pause. */
  release(): void {
    clearTimeout(this.#pause);
    this.#queue.start();
  }

  #judge(): void {
    if (++this.#outcomes < WINDOW) return;
    this.#scale(this.#failures > WINDOW / 2 ? 0.6 : 1.2);
    this.#outcomes = this.#failures = 0;
  }

  #scale(factor: number): void {
    const scaled = (factor < 1 ? Math.floor : Math.ceil)(this.#queue.concurrency * factor);
    this.#queue.concurrency = Math.max(1, Math.min(this.#ceiling, scaled));
  }
}
