import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Subscription } from "@nats-io/transport-node";
import { pack, unpack } from "../../workers/store/files.ts";
import type { Calls, Fault } from "./protocol.ts";
import type { Server } from "./server.ts";

const ASK_AGAIN_MS = 3000;

interface Request {
  /** The same each time that one call is sent. */
  id: string;
  method: keyof Calls;
  parameters: unknown[];
}

interface Reply {
  value?: unknown;
  fault?: Fault;
}

export type Call = <Method extends keyof Calls>(
  method: Method,
  ...parameters: Parameters<Calls[Method]>
) => Promise<Awaited<ReturnType<Calls[Method]>>>;

/** Calls an experiment, and keeps asking until it answers or `signal` aborts. */
export function caller(server: Server, subject: string, signal: AbortSignal): Call {
  return async (method, ...parameters) => {
    const request = pack({ id: randomUUID(), method, parameters } satisfies Request);
    const send = () => server.connection.request(subject, request, { timeout: ASK_AGAIN_MS }).catch(() => sleep(250));
    let message;
    while (!message) message = await server.persist(send, signal);
    const { value, fault } = unpack<Reply>(message.data);
    if (fault) throw new Error(fault.message);
    return value as never;
  };
}

/** Answers calls. One that is sent again within `rememberMs` gets its first answer, so nothing is charged twice. */
export function answerCalls(server: Server, subject: string, calls: Calls, rememberMs: number): Subscription {
  const replies = new Map<string, { atMs: number; reply: Promise<Reply> }>();
  const answer = (data: Uint8Array): Promise<Reply> => {
    const { id, method, parameters } = unpack<Request>(data);
    const reply = replies.get(id)?.reply ?? Promise.try(() => Reflect.apply(calls[method], calls, parameters))
      .then((value) => ({ value }), (error) => ({ fault: faultOf(error) }));
    replies.delete(id);
    replies.set(id, { atMs: performance.now(), reply });
    return reply;
  };
  let sweptAtMs = 0;
  return server.connection.subscribe(subject, {
    callback(error, message) {
      if (error) return server.log(`Cannot hear the workers: ${error.message}`);
      // A message that cannot be read, or an answer that comes too late to be sent, has nobody waiting for it.
      Promise.try(answer, message.data).then((reply) => message.respond(pack(reply))).catch(() => {});
      if (performance.now() - sweptAtMs < rememberMs) return;
      sweptAtMs = performance.now();
      for (const [id, { atMs }] of replies) if (sweptAtMs - atMs > rememberMs) replies.delete(id);
    },
  });
}

export function faultOf(error: unknown): Fault {
  const { name = "Error", message = String(error) } = error as Error;
  return { name, message: message.slice(0, 2000) };
}
