import { query } from "../../control/api/simulate.ts";
import { mergeSettings } from "../../world/import/load_scenario.ts";
import { startModelServer, textOf } from "./model_server.ts";
import { sandbox } from "./runs.ts";

/** A sandbox whose runs ask a test server. `decide(prompt, usual)` gives fields to lay over the usual answer. */
export async function modelSandbox({ decide = () => ({}), ...options } = {}) {
  const answer = (body, usual) => {
    const own = decide(textOf(body), usual);
    // The server fills every field, and a plan to shop with a query is a search.
    return own?.goal ? { query: "", ...own } : own;
  };
  const server = await startModelServer({ cheapTokens: true, sentences: 20, answer, ...options });
  const box = sandbox();
  const base = { agents: 12, rounds: 3, mind: { kind: "llm", images: false }, model: { baseUrl: server.baseUrl } };
  const scenario = (settings = {}) => mergeSettings(base, settings);
  return {
    server,
    pool: box.pool,
    path: box.path,
    write: box.write,
    scenario,
    run: (settings, runOptions) => box.run(scenario(settings), runOptions),
    prompts: (pattern = /./) => server.requests.map(({ body }) => textOf(body)).filter((text) => pattern.test(text)),
    async [Symbol.asyncDispose]() {
      box[Symbol.dispose]();
      await server.close();
    },
  };
}

/** The first column of a query over a run. */
export async function column({ folder }, sql) {
  return (await query(folder, sql)).map((row) => Object.values(row)[0]);
}
