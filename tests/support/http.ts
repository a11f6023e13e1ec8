import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../../control/http/serve.ts";
import { spawnCommand } from "./runs.ts";

/** Titles that a page, a query or a spreadsheet might take for more than text. */
export const AWKWARD_TITLES = [
  `<img src=x onerror="document.title='run'"></title></svg><script>document.title='run'</script>`,
  "Mug'); DROP TABLE purchases; --",
  "=1+2 Kettle",
];

/** A products file with those titles, which are also its categories. */
export const AWKWARD_PRODUCTS = "id,title,category,price\n" + AWKWARD_TITLES.map((title, index) => {
  const cell = `"${title.replaceAll('"', '""')}"`;
  return `p${index}',${cell},${cell},${5 + index}\n`;
}).join("");

export function clientOf({ url, token }) {
  const send = (method, path, body, headers = {}) =>
    fetch(`${url}/api${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { Authorization: `Bearer ${token}`, ...headers },
    });
  const call = async (method, path, body) => {
    const response = await send(method, path, body);
    assert.ok(response.ok, `${method} ${path}: ${response.ok || await response.text()}`);
    return await response.json();
  };
  return {
    send,
    get: (path) => call("GET", path),
    post: (path, body) => call("POST", path, body),
    /** Starts a run, and gives its path. */
    start: async (scenario, query = "") => `/runs/${(await call("POST", `/runs${query}`, scenario)).id}`,
    /** The status code and the error of a request that should be refused. */
    async refusal(method, path, body, headers) {
      const response = await send(method, path, body, headers);
      return `${response.status} ${(await response.json()).error}`;
    },
    /** Waits for a status, or for a test of the whole answer. */
    async until(path, wanted) {
      for (const startedMs = Date.now();; await sleep(25)) {
        const state = await call("GET", path);
        if (typeof wanted === "string" ? state.status === wanted : wanted(state)) return state;
        assert.ok(state.status !== "failed" && Date.now() - startedMs < 180_000, `${wanted}: ${JSON.stringify(state)}`);
      }
    },
  };
}

/** A server in this process over a temporary folder, whose `data` holds these files. */
export function testServer(options = {}, files = {}) {
  const folder = Deno.makeTempDirSync({ prefix: "lmagent-test-" });
  const path = (...parts) => join(folder, ...parts);
  Deno.mkdirSync(path("data"));
  for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(path("data", name), text);
  const server = serve({ port: 0, runs: path("runs"), data: [path("data")], workers: 1, ...options });
  return {
    ...server,
    ...clientOf(server),
    path,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      Deno.removeSync(folder, { recursive: true });
    },
  };
}

/** `serve` in a process of its own. Disposing of it kills it outright. */
export async function spawnServer(args, env) {
  const child = spawnCommand(["serve", "--port", 0, "--json", ...args], env);
  const errors = new Response(child.stderr).text();
  let printed = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    if ((printed += chunk).endsWith("}\n")) break;
  }
  assert.ok(printed, printed || await errors);
  const server = JSON.parse(printed);
  let ended;
  const end = (signal) => ended ??= Promise.try(() => child.kill(signal)).then(() => errors).then(() => child.status);
  return { ...server, ...clientOf(server), end, [Symbol.asyncDispose]: () => end("SIGKILL") };
}
