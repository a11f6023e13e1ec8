import { randomUUID } from "node:crypto";
import type { CappedBudget, Spending } from "../../workers/models/budget.ts";
import type { Job } from "../../analysis/experiment/job.ts";
import type { Server } from "./server.ts";

/** One worker's hold on one job. */
export interface Lease {
  id: string;
  worker: string;
  job: Job;
  heardAtMs: number;
  /** While the experiment itself is working on it, the worker's silence means nothing. */
  busy: boolean;
  /** Whether it has asked to call a model. */
  spends: boolean;
}

/** The jobs that are being worked on, oldest first. A lease lasts until it is ended, even if its worker is silent. */
export class Leases {
  readonly #held = new Map<string, Lease>();
  readonly #paid = { calls: 0, tokens: 0, usd: 0 };

  constructor(private readonly server: Server, private readonly silenceMs: number) {}

  grant(worker: string, job: Job): Lease {
    const lease = { id: randomUUID(), worker, job, heardAtMs: performance.now(), busy: false, spends: false };
    this.#held.set(lease.id, lease);
    return lease;
  }

  /** Undefined for a lease that has ended. */
  renew(id: string): Lease | undefined {
    const lease = this.#held.get(id);
    if (lease) lease.heardAtMs = performance.now();
    return lease;
  }

  end({ id }: Lease): void {
    this.#held.delete(id);
  }

  on(job: Job): Lease | undefined {
    return this.#held.values().find((lease) => lease.job === job);
  }

  /** Nobody can be heard while the server is away, so silence counts from its return. */
  isAlive({ busy, heardAtMs }: Lease): boolean {
    return busy || performance.now() - Math.max(heardAtMs, this.server.changedAtMs) < this.silenceMs;
  }

  get anyAlive(): boolean {
    return this.#held.values().some((lease) => this.isAlive(lease));
  }

  noteCall({ tokens, usd }: Spending): void {
    this.#paid.calls++;
    this.#paid.tokens += tokens;
    this.#paid.usd += usd;
  }

  /**
   * A call is charged only once it is answered, so a hundred workers could go far past the budget together. A job may
   * therefore call only while there is room for all that older jobs can have in flight, at the mean cost so far.
   */
  maySpend(lease: Lease, budget: CappedBudget): boolean {
    lease.spends = true;
    let callsAhead = 0;
    for (const other of this.#held.values()) {
      if (other === lease) break;
      if (!other.spends || !this.isAlive(other)) continue;
      callsAhead += Math.max(...other.job.runs.map(({ scenario }) => scenario.model.concurrency));
    }
    if (callsAhead === 0) return true;
    const { calls, tokens, usd } = this.#paid;
    return calls > 0 && budget.hasRoomFor({ tokens: callsAhead * tokens / calls, usd: callsAhead * usd / calls });
  }
}
