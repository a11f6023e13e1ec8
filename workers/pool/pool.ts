import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { proxy, type Remote, wrap } from "comlink";
import type { Services } from "../../actors/mind.ts";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { buildNetwork, type Network } from "../../world/network.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { shardsOf } from "../store/layout.ts";
import { revive, type ServiceLine } from "./service_line.ts";
import type { ShardWorker } from "./worker.ts";

const MAX_WORKERS = 256;

interface Member {
  worker: Worker;
  remote: Remote<ShardWorker>;
  world?: World;
}

/** Web Workers that host one run at a time. Starting them takes a while, so a series of runs should share a pool. */
export class Pool {
  /** For each worker of the current run, the id after its last agent. */
  ends: number[] = [];
  readonly #members: Member[] = [];
  #last?: { basis: unknown; network: Network };
  #crash?: Error;
  #abortBarrier = (_crash: Error): void => {};
  #services!: Services;

  /** @param size The most workers to use: by default one for each core. A run uses no more than it has shards. */
  constructor(readonly size: number = availableParallelism()) {
    if (!Number.isInteger(size) || size < 1 || size > MAX_WORKERS) {
      throw new InputError(`Cannot use ${size} workers: expected a whole number from 1 to ${MAX_WORKERS}.`);
    }
  }

  /** Starts the workers for a society of this size, so that they load while the shop is being read. */
  warm(agents: number): void {
    while (this.#members.length < Math.min(this.size, shardsOf(agents).length)) {
      const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
      worker.onerror = (event) => {
        event.preventDefault();
        this.#abortBarrier(this.#crash = new Error(`A worker crashed: ${event.message}`));
      };
      const remote = wrap<ShardWorker>(worker);
      const line: ServiceLine = (service, parameters) => Reflect.apply(this.#services[service], null, parameters);
      remote.connect(proxy(line));
      this.#members.push({ worker, remote });
    }
  }

  /** The arms of a seed follow one another, and mostly have one network. */
  networkOf({ agents, seed, network }: Scenario, world: World): Network {
    const basis = [{ agents, seed, network }, world.network] as const;
    if (!isDeepStrictEqual(this.#last?.basis, basis)) this.#last = { basis, network: buildNetwork(...basis) };
    return this.#last!.network;
  }

  /** Gives each worker a run of neighbouring shards, so that most mail between friends stays with it. */
  async load(world: World, scenario: Scenario, network: Network, folder: string, services: Services): Promise<void> {
    this.warm(scenario.agents);
    this.#services = services;
    const all = shardsOf(scenario.agents);
    const count = Math.min(this.size, all.length);
    const cut = (index: number): number => Math.floor(all.length * index / count);
    const shares = Array.from({ length: count }, (_, index) => all.slice(cut(index), cut(index + 1)));
    const ends = this.ends = shares.map((shards) => shards.at(-1)!.end);
    await this.each((remote, index) => {
      const member = this.#members[index];
      const fresh = member.world === world ? undefined : member.world = world;
      return remote.load(fresh, { scenario, network, shards: shares[index], ends }, folder);
    });
  }

  /** A barrier: calls every worker of the run, and waits for all of them even if one fails. */
  async each<T>(call: (worker: Remote<ShardWorker>, index: number) => Promise<T>): Promise<T[]> {
    if (this.#crash) throw this.#crash;
    const calls = this.ends.map((_, index) => call(this.#members[index].remote, index));
    await new Promise((resolve, reject) => {
      this.#abortBarrier = reject;
      Promise.allSettled(calls).then(resolve);
    });
    return Promise.all(calls).catch((error) => {
      throw revive(error);
    });
  }

  close(): void {
    for (const { worker } of this.#members.splice(0)) worker.terminate();
  }
}
