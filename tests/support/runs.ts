import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Pool } from "../../workers/pool/pool.ts";
import { runScenario } from "../../workers/run/run.ts";

export const MAIN = fileURLToPath(new URL("../../main.ts", import.meta.url));

/** Alone it is a shop with no orders, where no agent has lapsed and every product starts level. */
export const BUILT_IN_PRODUCTS = fileURLToPath(new URL("../../world/import/built_in/products.csv", import.meta.url));

/** A temporary folder and a pool of workers, both gone at the end of a `using` block. */
export function sandbox(workers = 1) {
  const folder = Deno.makeTempDirSync({ prefix: "lmagent-test-" });
  const pool = new Pool(workers);
  let made = 0;
  const path = (name = `run-${++made}`) => join(folder, name);
  return {
    pool,
    path,
    write(name, text) {
      Deno.writeTextFileSync(path(name), text);
      return path(name);
    },
    run: (scenario, options = {}) => runScenario(scenario, { out: path(), pool, ...options }),
    [Symbol.dispose]() {
      pool.close();
      Deno.removeSync(folder, { recursive: true });
    },
  };
}

export function spawnCommand(args, env = {}) {
  const options = { args: ["run", "-A", MAIN, ...args.map(String)], env: { NO_COLOR: "1", ...env } };
  return new Deno.Command(Deno.execPath(), { ...options, stdout: "piped", stderr: "piped" }).spawn();
}

export async function outputOf(child) {
  const { code, stdout, stderr } = await child.output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

/** Runs the command line in a process of its own. */
export function command(args, env) {
  return outputOf(spawnCommand(args, env));
}
