import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../main.ts", import.meta.url));
const PICTURES = join(MAIN, "../world/import/built_in/pictures");

/** A process whose output is gathered as it comes. */
export class Program {
  output = "";
  readonly ended: Promise<number | null>;
  readonly #child;

  constructor(path: string, args: string[], env: Record<string, string> = {}) {
    this.#child = spawn(path, args, { env: { ...Deno.env.toObject(), NO_COLOR: "1", ...env } });
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream.on("data", (text) => this.output += text);
    this.ended = once(this.#child, "close").then(([code]) => code);
  }

  async printed(pattern: RegExp): Promise<RegExpExecArray> {
    await until(() => pattern.test(this.output) || this.#child.exitCode !== null);
    const match = pattern.exec(this.output);
    if (!match) throw new Error(`It ended without printing ${pattern}:\n${this.output}`);
    return match;
  }

  signal(name: Deno.Signal): void {
    // The child's own `kill` works only once.
    if (this.#child.exitCode === null && this.#child.signalCode === null) Deno.kill(this.#child.pid!, name);
  }

  async kill(): Promise<void> {
    this.signal("SIGKILL");
    await this.ended;
  }
}

export async function until(condition: () => unknown): Promise<void> {
  for (const startedMs = performance.now(); !await condition(); await sleep(10)) {
    if (performance.now() - startedMs > 120_000) throw new Error(`Gave up waiting for ${condition}`);
  }
}

function natsServer(): string {
  const folders = [...Deno.env.get("PATH")!.split(delimiter), "/usr/sbin"];
  const path = folders.map((folder) => join(folder, "nats-server")).find(existsSync);
  if (!path) throw new Error("This needs nats-server: apt-get install nats-server");
  return path;
}

/** A NATS server on a free loopback port, and worker processes. All are gone at the end of an `await using` block. */
export class Cluster {
  readonly folder = Deno.makeTempDirSync({ prefix: "lmagent-nats-" });
  url = "";
  server!: Program;
  readonly nodes = new Map<string, Program>();
  #port = "-1";
  #monitor = "";
  readonly #programs: Program[] = [];

  static async start(flags?: string[]): Promise<Cluster> {
    const cluster = new Cluster();
    await cluster.startServer(flags);
    return cluster;
  }

  /** Three nodes that keep JetStream together. `url` names them all. */
  static async ofThree(): Promise<Cluster> {
    const cluster = new Cluster();
    const listeners = [0, 1, 2].map(() => Deno.listen({ hostname: "127.0.0.1", port: 0 }));
    const routes = listeners.map(({ addr }) => `nats://127.0.0.1:${addr.port}`);
    const urls = [];
    for (const [index, route] of routes.entries()) {
      const name = `node-${index}`;
      listeners[index].close();
      cluster.#port = "-1";
      const peers = ["--cluster_name", "test", "--cluster", route, "--routes", routes.join()];
      await cluster.startServer(["-js", "--name", name, ...peers], name);
      cluster.nodes.set(name, cluster.server);
      urls.push(cluster.url);
    }
    cluster.url = urls.join();
    await until(() => cluster.nodes.values().some(({ output }) => /cluster (new )?metadata leader/i.test(output)));
    return cluster;
  }

  /** After the first time, on the same port. */
  async startServer(flags = ["-js"], store = "store"): Promise<void> {
    const where = ["-a", "127.0.0.1", "-p", this.#port, "-m", "-1", "-sd", this.path(store), "--ports_file_dir"];
    this.#programs.push(this.server = new Program(natsServer(), [...where, this.folder, ...flags]));
    await this.server.printed(/Server is ready/);
    const portsFile = this.path(`nats-server_${/\[(\d+)\]/.exec(this.server.output)![1]}.ports`);
    await until(() => existsSync(portsFile) && Deno.statSync(portsFile).size > 0);
    const ports = JSON.parse(Deno.readTextFileSync(portsFile));
    [this.url, this.#monitor, this.#port] = [ports.nats[0], ports.monitoring[0], ports.nats[0].split(":").at(-1)];
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  /** Starts a command of lmagent. */
  run(args: string[], env?: Record<string, string>, main = [MAIN]): Program {
    this.#programs.push(new Program(Deno.execPath(), ["run", "-A", ...main, ...args], env));
    return this.#programs.at(-1)!;
  }

  /** Resolves once all are waiting for jobs. They may touch neither this folder nor the built-in shop's pictures. */
  async workers(count: number, flags: string[] = [], env?: Record<string, string>): Promise<Program[]> {
    const args = ["worker", "--nats", this.url, "--workers", "1", ...flags];
    const denied = [`--deny-read=${this.folder},${PICTURES}`, `--deny-write=${this.folder}`];
    const workers = Array.from({ length: count }, () => this.run(args, env, [...denied, MAIN]));
    await Promise.all(workers.map((worker) => worker.printed(/waiting for jobs/)));
    return workers;
  }

  /** A page of the server's monitoring, such as `varz` or `jsz`. */
  async status(page: string): Promise<Record<string, number>> {
    return await (await fetch(`${this.#monitor}/${page}`)).json();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#programs.map((program) => program.kill()));
    Deno.removeSync(this.folder, { recursive: true });
  }
}
