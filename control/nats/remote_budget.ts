import { Buffer } from "node:buffer";
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { StopError } from "../../world/errors.ts";
import type { Budget, Spending } from "../../workers/models/budget.ts";
import type { Call } from "./calls.ts";
import type { Settlement } from "./protocol.ts";

const WAIT_MS = 200;
/** Well under the megabyte that a NATS message may hold. */
const MESSAGE_BYTES = 250_000;

/**
 * The experiment's budget, as one job on a worker draws on it. Each settlement takes the journal's new lines along,
 * so a worker that is lost takes with it only the answers that it had in flight.
 */
export class RemoteBudget implements Budget {
  #journals: string[] = [];
  #run = 0;
  /** How much of the current run's journal the experiment has. What precedes the first call came from there. */
  #sentBytes?: number;
  #sending: Promise<unknown> = Promise.resolve();
  #beating = false;

  /** @param recalled Is aborted here when the experiment wants the job stopped. */
  constructor(
    private readonly call: Call,
    private readonly lease: string,
    private readonly recalled: AbortController,
    private readonly stop: AbortSignal,
  ) {}

  /** @param journals Where each of the job's runs keeps its journal. */
  follow(journals: string[]): void {
    this.#journals = journals;
  }

  async reserve(most: Spending): Promise<void> {
    this.#sentBytes ??= statSync(this.#journals[this.#run]).size;
    while (!this.stop.aborted) {
      const permit = await this.call("permit", this.lease, most);
      if (permit === "go") return;
      if (permit === "stop") this.recalled.abort();
      else await sleep(WAIT_MS);
    }
    throw new StopError("It was asked to stop.");
  }

  async settle(...settlement: Settlement): Promise<void> {
    await this.#send(settlement);
  }

  moveOn(runsDone: number): void {
    this.flush().catch(() => {});
    [this.#run, this.#sentBytes] = [runsDone, undefined];
  }

  /** Resolves once the experiment has every line so far. */
  async flush(): Promise<void> {
    await Promise.all([this.#sending, this.#send()]);
  }

  async heartbeat(): Promise<void> {
    if (this.#beating) return;
    this.#beating = true;
    if (!await this.call("heartbeat", this.lease, this.#run).catch(() => false)) this.recalled.abort();
    this.#beating = false;
  }

  #send(settlement?: Settlement): Promise<unknown> {
    const texts = [...this.#newLines()];
    if (settlement && texts.length === 0) texts.push("");
    const sent = Promise.all(
      texts.map((text, index) =>
        this.call("keep", this.lease, { run: this.#run, text }, index ? undefined : settlement)
      ),
    );
    this.#sending = Promise.allSettled([this.#sending, sent]).then(() => {});
    return sent;
  }

  *#newLines(): Generator<string> {
    const path = this.#journals[this.#run];
    if (this.#sentBytes === undefined || !existsSync(path)) return;
    const added = Buffer.alloc(statSync(path).size - this.#sentBytes);
    const file = openSync(path, "r");
    this.#sentBytes += readSync(file, added, 0, added.length, this.#sentBytes);
    closeSync(file);
    for (let start = 0; start < added.length;) {
      const end = added.indexOf("\n", start + MESSAGE_BYTES) + 1 || added.length;
      yield added.toString("utf8", start, end);
      start = end;
    }
  }
}
