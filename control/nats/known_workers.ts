import { createInbox } from "@nats-io/transport-node";
import { StopError } from "../../world/errors.ts";
import { greetingSchema, HEARTBEAT_MS, type Offer, OFFERS, readMessage } from "./protocol.ts";
import type { Server } from "./server.ts";

/** A worker that is there has answered by then. */
const ANSWER_MS = 3 * HEARTBEAT_MS;

/** The workers as an experiment knows them: by their answers to its offers. */
export class KnownWorkers {
  readonly #heard = new Map<string, { version: string; atMs: number }>();
  readonly #inbox = createInbox();
  #staffedAtMs = performance.now();
  #saidWaiting = false;

  constructor(private readonly server: Server, private readonly offer: Offer) {
    server.connection.subscribe(this.#inbox, {
      callback: (error, message) => {
        if (error) return server.log(`Cannot hear the workers: ${error.message}`);
        const { worker, version } = readMessage(greetingSchema, message) ?? {};
        if (!worker || !version) return;
        if (version !== offer.version && !this.#heard.has(worker)) {
          server.log(
            `Worker ${worker} gets no job: it has version ${version} of lmagent, and this is ${offer.version}.`,
          );
        }
        this.#heard.set(worker, { version, atMs: performance.now() });
      },
    });
  }

  /**
   * Offers the work again. Returns the reason to stop if nobody is left to do it.
   * @param faults The workers that have left, and why.
   */
  muster(faults: Map<string, Error>, anyAtWork: boolean): Error | undefined {
    const { server, offer } = this;
    server.connection.publish(OFFERS, JSON.stringify(offer), { reply: this.#inbox });
    const now = performance.now();
    const present = [...this.#heard].filter(([worker, { atMs }]) => now - atMs < ANSWER_MS && !faults.has(worker));
    if (anyAtWork || present.some(([, { version }]) => version === offer.version)) {
      [this.#staffedAtMs, this.#saidWaiting] = [now, false];
      return;
    }
    const idleMs = now - Math.max(this.#staffedAtMs, server.changedAtMs);
    if (faults.size > 0 && idleMs > HEARTBEAT_MS) return [...faults.values()].at(-1);
    const missing = `No worker ${present.length > 0 ? "of this version " : ""}is on ${server.address}`;
    const advice = "start one with the `worker` command and the same --nats";
    if (idleMs > offer.patienceMs) return new StopError(`${missing} after ${offer.patienceMs / 1000} s: ${advice}.`);
    if (idleMs < ANSWER_MS || this.#saidWaiting) return;
    this.#saidWaiting = true;
    server.log(`${missing}: ${advice}. Waiting.`);
  }
}
