import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Server } from "../../control/http/serve.ts";

// deno-lint-ignore no-explicit-any
type Json = any;

export function clientOf({ url, token }: { url: string; token: string }) {
  const send = (method: string, path: string, body?: Json, headers = {}) =>
    fetch(`${url}/api${path}`, {
      method,
      body: body instanceof FormData ? body : JSON.stringify(body),
      headers: { Authorization: `Bearer ${token}`, ...headers },
    });
  const call = async (method: string, path: string, body?: Json) => {
    const response = await send(method, path, body);
    assert.ok(response.ok, `${method} ${path}: ${response.ok || await response.text()}`);
    return await response.json();
  };
  return {
    send,
    call,
    get: (path: string) => call("GET", path),
    post: (path: string, body?: Json) => call("POST", path, body),
    /** Starts a run, and gives its path. */
    start: async (scenario: Json, query = "") => `/runs/${(await call("POST", `/runs${query}`, scenario)).id}`,
    /** Adds a shop from files, each `[name, content]` under its role. Gives the answer, which may be a refusal. */
    async upload(files: Record<string, [string, string]>, fields: Record<string, string> = {}) {
      const body = new FormData();
      for (const [key, value] of Object.entries(fields)) body.append(key, value);
      for (const [role, [name, content]] of Object.entries(files)) body.append(role, new File([content], name));
      const response = await send("POST", "/shops", body);
      return { status: response.status, ...await response.json() };
    },
    /** The status code and the error of a request that should be refused. */
    async refusal(method: string, path: string, body?: Json, headers = {}) {
      const response = await send(method, path, body, headers);
      return `${response.status} ${(await response.json()).error}`;
    },
    /** Waits for a status, or for a test of the whole answer. */
    async until(path: string, wanted: string | ((state: Json) => boolean)) {
      for (const startedMs = Date.now();; await sleep(25)) {
        const state = await call("GET", path);
        if (typeof wanted === "string" ? state.status === wanted : wanted(state)) return state;
        assert.ok(state.status !== "failed" && Date.now() - startedMs < 180_000, `${wanted}: ${JSON.stringify(state)}`);
      }
    },
  };
}

/** `serve` in a process of its own. Disposing of it kills it outright. */
export async function spawnServer(flags: (string | number)[], env = {}) {
  const main = fileURLToPath(new URL("../../main.ts", import.meta.url));
  const args = ["run", "-A", main, "serve", "--port", "0", "--json", ...flags.map(String)];
  const child = new Deno.Command(Deno.execPath(), { args, env, stdout: "piped", stderr: "piped" }).spawn();
  const errors = new Response(child.stderr).text();
  let printed = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    if ((printed += chunk).endsWith("}\n")) break;
  }
  assert.ok(printed, printed || await errors);
  const server: Omit<Server, symbol> = JSON.parse(printed);
  let ended: Promise<Deno.CommandStatus>;
  const end = (signal: Deno.Signal) =>
    ended ??= Promise.try(() => child.kill(signal)).then(() => errors).then(() => child.status);
  return { ...server, ...clientOf(server), end, errors, [Symbol.asyncDispose]: async () => void await end("SIGKILL") };
}
