import { randomUUID } from "node:crypto";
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
  /** Its model calls in flight. */
  calls: number;
}

/** The jobs that are being worked on, oldest first. A lease lasts until it is ended, even if its worker is silent. */
export class Leases {
  readonly #held = new Map<string, Lease>();

  constructor(private readonly server: Server, private readonly silenceMs: number) {}

  grant(worker: string, job: Job): Lease {
    const lease = { id: randomUUID(), worker, job, heardAtMs: performance.now(), busy: false, calls: 0 };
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

  /** Whether a call is in flight that will yet be settled. */
  get anyCalling(): boolean {
    return this.#held.values().some((lease) => lease.calls > 0 && this.isAlive(lease));
  }
}
