import { proxy, type Remote, wrap } from "comlink";
import { revive } from "../../workers/pool/service_line.ts";
import { PLAYER_WORKER } from "../installed_files.ts";
import type { PlayerWorker } from "./player_worker.ts";
import { MAX_TURNS, type Policy } from "./policy.ts";

/** A thread for one piece of work. Setting up and settling a run would otherwise hold up every request. */
export class Player implements Disposable {
  readonly #worker = new Worker(PLAYER_WORKER, { type: "module" });
  readonly #remote = wrap<PlayerWorker>(this.#worker);
  readonly #lost = Promise.withResolvers<never>();

  constructor({ budget, pictures, operator, maxAgents }: Policy, workers?: number) {
    this.#lost.promise.catch(() => {});
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#lost.reject(new Error(`Its thread crashed: ${event.message}`));
    };
    const limit = { agents: maxAgents, turns: MAX_TURNS };
    this.#remote.connect(proxy(budget), { pictures, limit, workers, userBaseUrl: operator.model.baseUrl });
  }

  call<T>(work: (worker: Remote<PlayerWorker>) => Promise<T>): Promise<T> {
    return Promise.race([work(this.#remote), this.#lost.promise]).catch((error) => Promise.reject(revive(error)));
  }

  [Symbol.dispose](): void {
    this.#worker.terminate();
    this.#lost.reject(new Error("The run ended first."));
  }
}
