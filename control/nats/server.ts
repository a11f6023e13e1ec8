import { readFileSync } from "node:fs";
import process from "node:process";
import { unescape } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { jetstream, type JetStreamClient, type JetStreamManager } from "@nats-io/jetstream";
import {
  connect,
  credsAuthenticator,
  type NatsConnection,
  nkeyAuthenticator,
  type NodeConnectionOptions,
} from "@nats-io/transport-node";
import { InputError, StopError } from "../../world/errors.ts";

export interface ServerOptions {
  /** Holds the `NATS_` credentials. By default the process's own. */
  environment?: Record<string, string | undefined>;
  /** Told what happens to the server, the workers and their jobs. By default standard error. */
  log?: (message: string) => void;
}

const ANSWER_MS = 10_000;
const RETRY_MS = 500;
/** Enough for a cluster to elect new leaders several times over. */
const FAILING_MS = 90_000;

/** A connection to a NATS server with JetStream. It outlasts the server's restarts. */
export class Server implements AsyncDisposable {
  connected = true;
  /** When the connection was last lost or made. */
  changedAtMs = performance.now();
  /** Aborted once the connection is closed for good. */
  readonly closed: AbortSignal;
  #interruption = new AbortController();

  private constructor(
    /** The address without its credentials. */
    readonly address: string,
    readonly connection: NatsConnection,
    readonly jetstream: JetStreamClient,
    readonly manager: JetStreamManager,
    readonly log: (message: string) => void,
  ) {
    const closing = new AbortController();
    this.closed = closing.signal;
    connection.closed().then((error) =>
      closing.abort(new InputError(`The NATS server at ${address} closed the connection: ${error?.message}.`))
    );
    this.#follow();
  }

  /** @param urls One address, or those of a cluster with commas between. */
  static async open(urls: string, { environment = process.env, log = console.error }: ServerOptions): Promise<Server> {
    const parsed = urls.split(",").map(parseAddress);
    const address = parsed.map(({ protocol, host }) => `${protocol}//${host}`).join(",");
    const connection = await connect({
      servers: parsed.map(({ host }) => host),
      name: "lmagent",
      timeout: 10_000,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 500,
      pingInterval: 10_000,
      ...accessOf(parsed[0], environment),
    }).catch((error: Error) => {
      const advice = /authoriz|authentic/i.test(error.message)
        ? "set NATS_CREDS, NATS_NKEY, NATS_TOKEN, or NATS_USER and NATS_PASSWORD to what it accepts"
        : /certificate|tls|issuer/i.test(error.message)
        ? "check its TLS settings against NATS_CA, NATS_CERT and NATS_KEY"
        : "check the address, or start one with `nats-server -js`";
      throw new InputError(`Cannot connect to the NATS server at ${address} (${error.message}): ${advice}.`);
    });
    // JetStream's package is typed for an older client, which checks the certificate of an IP address wrongly.
    const client = jetstream(connection as unknown as Parameters<typeof jetstream>[0], { timeout: ANSWER_MS });
    const manager = await client.jetstreamManager().catch(async (error: Error) => {
      await connection.close();
      throw new InputError(
        `Cannot use JetStream on the NATS server at ${address} (${error.message}): start it with -js, ` +
          "and allow JetStream to this account.",
      );
    });
    return new Server(address, connection, client, manager, log);
  }

  /** Does something that is safe to repeat, beginning again whenever it fails or the connection breaks under it. */
  async persist<T>(action: () => Promise<T>, signal: AbortSignal): Promise<T> {
    for (let failingSinceMs: number | undefined;; await sleep(RETRY_MS)) {
      signal.throwIfAborted();
      this.closed.throwIfAborted();
      if (!this.connected) continue;
      const { signal: broken } = this.#interruption;
      const { promise: cut, reject } = Promise.withResolvers<never>();
      for (const each of [signal, broken]) each.addEventListener("abort", reject);
      try {
        return await Promise.race([action(), cut]);
      } catch (error) {
        if (broken.aborted || signal.aborted) continue;
        const problem = `Cannot use the NATS server at ${this.address}: ${(error as Error).message}`;
        if (failingSinceMs === undefined) this.log(`${problem}; trying again.`);
        failingSinceMs ??= performance.now();
        if (performance.now() - Math.max(failingSinceMs, this.changedAtMs) > FAILING_MS) {
          throw new StopError(`${problem}.`);
        }
      } finally {
        for (const each of [signal, broken]) each.removeEventListener("abort", reject);
      }
    }
  }

  async #follow(): Promise<void> {
    for await (const { type } of this.connection.status()) {
      if (type !== (this.connected ? "disconnect" : "reconnect")) continue;
      this.connected = !this.connected;
      this.changedAtMs = performance.now();
      this.#interruption.abort();
      this.#interruption = new AbortController();
      this.log(`The NATS server at ${this.address} is ${this.connected ? "back" : "gone; waiting for it"}.`);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.connected) await this.connection.flush().catch(() => {});
    await this.connection.close();
  }
}

/** The library waits for ever for a node that has died, if the connection is to another. */
export function unlessStalled<T>(receiving: Promise<T>): Promise<T> {
  const { promise: stalled, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new Error("it stopped sending")), ANSWER_MS);
  return Promise.race([receiving, stalled]).finally(() => clearTimeout(timer));
}

/** The text may hold a password, so no message quotes it. */
function parseAddress(text: string): URL {
  const url = URL.parse(text.includes("://") ? text.trim() : `nats://${text.trim()}`);
  const rest = url && url.pathname + url.search + url.hash;
  if (url?.hostname && /^(nats|tls):$/.test(url.protocol) && (rest === "" || rest === "/")) return url;
  throw new InputError(
    "Cannot read the NATS address: expected nats://HOST:PORT or tls://HOST:PORT, with any password in NATS_PASSWORD.",
  );
}

/** The variables are those of NATS's own command line. */
function accessOf(url: URL, environment: Record<string, string | undefined>): NodeConnectionOptions {
  const read = (variable: string): string | undefined => {
    try {
      return environment[variable] ? readFileSync(environment[variable], "utf8") : undefined;
    } catch {
      // What was meant as a path may be the secret itself.
      throw new InputError(`Cannot read the file that ${variable} names: expected the path of a readable file.`);
    }
  };
  const [ca, cert, key, creds, seed] = ["NATS_CA", "NATS_CERT", "NATS_KEY", "NATS_CREDS", "NATS_NKEY"].map(read);
  const [user, pass] = url.username
    ? [unescape(url.username), unescape(url.password) || environment.NATS_PASSWORD]
    : [environment.NATS_USER, environment.NATS_PASSWORD];
  const encoder = new TextEncoder();
  return {
    ...pass ? { user, pass } : { token: user || environment.NATS_TOKEN || undefined },
    ...seed && { authenticator: nkeyAuthenticator(encoder.encode(seed.trim())) },
    ...creds && { authenticator: credsAuthenticator(encoder.encode(creds)) },
    ...(url.protocol === "tls:" || ca || cert) && { tls: { ca, cert, key } },
  };
}
