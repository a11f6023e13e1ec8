import { StopError } from "../../world/errors.ts";
import type { Setback } from "./reply.ts";

const FIRST_WAIT_MS = 20;
const LONGEST_BACKOFF_MS = 4000;
const LONGEST_WAIT_MS = 300_000;
/** A server that was never reached is more likely mistyped or not started than restarting. */
const FIRST_CONTACT_MS = 3000;
const MOST_SETBACKS = 100;

/** Decides, for all calls to a server, how long to wait after a setback and when it has become an outage. */
export class RetryPolicy {
  #server: string;
  #outageMs: number;
  #reached = false;
  /** Apart, so that a long wait for a rate limit does not make the next error an outage. */
  #failingSinceMs: { rateLimit?: number; other?: number } = {};

  constructor(server: string, outageSeconds: number) {
    this.#server = server;
    this.#outageMs = outageSeconds * 1000;
  }

  succeeded(): void {
    this.#reached = true;
    this.#failingSinceMs = {};
  }

  /** The wait after a call's `count`th setback. Throws a `StopError` where the run should wait no longer. */
  waitMs({ setback, message, waitMs }: Setback, count: number): number {
    this.#reached ||= setback !== "unreachable";
    const clock = setback === "rateLimit" ? setback : "other";
    if (clock === "rateLimit") this.#failingSinceMs.other = undefined;
    const failingMs = performance.now() - (this.#failingSinceMs[clock] ??= performance.now());
    const start = `The model server at ${this.#server}`;
    if (waitMs > LONGEST_WAIT_MS) {
      throw new StopError(
        `${start} asks for a wait of ${Math.round(waitMs / 60_000)} minutes (${message}); resume then`,
      );
    }
    let patienceMs = setback === "rateLimit" ? 4 * this.#outageMs : this.#outageMs;
    if (!this.#reached) patienceMs = Math.min(patienceMs, FIRST_CONTACT_MS);
    if ((failingMs > patienceMs && count > 1) || count >= MOST_SETBACKS) {
      const state = this.#reached ? `keeps failing (${message})` : "cannot be reached";
      const remedy = setback === "timeout"
        ? "if it is only slow, resume with a lower model.concurrency or a higher model.timeoutSeconds"
        : "check it and --base-url, then resume";
      throw new StopError(`${start} ${state}; ${remedy}`);
    }
    // The jitter spreads retries out. It changes when an answer comes, never what it is.
    const backoffMs = Math.min(LONGEST_BACKOFF_MS, FIRST_WAIT_MS * 2 ** (count - 1)) * (0.5 + Math.random() / 2);
    return Math.max(waitMs, backoffMs);
  }
}
