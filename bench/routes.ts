import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { spawnServer } from "../tests/support/http_client.ts";
import { hardware, scratchFolder } from "./support/measure.ts";

type Server = Awaited<ReturnType<typeof spawnServer>>;
/** Sends a request to a route, with these values for its parameters, and reads the whole answer. */
type Ask = (route: string, values?: Record<string, unknown>, body?: unknown, query?: string) => Promise<{ id: string }>;

const SMALL = { agents: 1000, rounds: 10 };
const REPEATS = 3;
const SALE = { price: { categories: ["Grocery"], factor: 0.8 } };
const TINY = { agents: 300, rounds: 3 };
const TASKS = {
  experiments: {
    base: TINY,
    seeds: 3,
    tables: { top: "FROM best_sellers" },
    arms: { sale: { interventions: [SALE] } },
  },
  forecasts: { agents: 300 },
  // Not of the whole built-in shop, whose scores would be kept in the cache.
  validations: { ...TINY, from: "2026-06-01" },
  studies: { study: "bias", base: { agents: 100 }, seeds: 2 },
};

/** The time of every route, to the last byte of its answer. Those of a run are timed on a small and a large one. */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      agents: { type: "string", default: "100000" },
      rounds: { type: "string", default: "20" },
      "runs-only": { type: "boolean" },
    },
  });
  using folder = scratchFolder();
  await using server = await spawnServer(["--runs", folder.path]);
  const timesMs: Record<string, Record<string, number[]>> = {};
  const asker = (size: string): Ask => async (route, values = {}, body, query = "") => {
    const [method, template] = route.split(" ");
    const startedMs = performance.now();
    const response = await server.send(
      method,
      template.replace(/\{(\w+)\}/g, (_, name) => String(values[name])) + query,
      body,
    );
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const answer = isJson ? await response.json() : await response.body!.pipeTo(new WritableStream());
    ((timesMs[route + query] ??= {})[size] ??= []).push(performance.now() - startedMs);
    return answer;
  };

  await askOfRun(server, asker("small"), SMALL);
  await askOfRun(server, asker("large"), { agents: Number(values.agents), rounds: Number(values.rounds) });
  if (!values["runs-only"]) await askOfTheRest(server, asker("small"));

  const rows = Object.entries(timesMs).map(([route, { small, large }]) => {
    const figures = (size: string, times?: number[]) =>
      times && { [`${size}, first`]: Math.round(times[0]), [`${size}, median`]: Math.round(median(times)) };
    return { route, slowest: (large ?? small)[0], cells: { ...figures("small", small), ...figures("large", large) } };
  }).sort((a, b) => b.slowest - a.slowest);
  console.log(
    `Milliseconds. Small is ${SMALL.agents} × ${SMALL.rounds}, and large ${values.agents} × ${values.rounds}. ${hardware()}`,
  );
  console.table(Object.fromEntries(rows.map(({ route, cells }) => [route, cells])));
  const { paths } = await server.get("/openapi.json");
  const untimed = Object.entries<object>(paths)
    .flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.slice("/api".length)}`)
    )
    .filter((route) => !rows.some((row) => row.route.split("?")[0] === route));
  if (untimed.length && !values["runs-only"]) throw new Error(`Not timed: ${untimed.join(", ")}`);
}

async function askOfRun(server: Server, ask: Ask, scenario: typeof SMALL): Promise<void> {
  await ask("POST /estimates", {}, scenario);
  const { id } = await ask("POST /runs", {}, scenario, "?paused=true");
  const at = { id, agent: 7, index: 0, table: "events" };
  const until = (status: string) => server.until(`/runs/${id}`, status);
  await until("paused");
  await ask("POST /runs/{id}/step", at);
  await until("paused");
  await ask("POST /runs/{id}/pause", at);
  await ask("POST /runs/{id}/interventions", at, SALE);
  await ask("DELETE /runs/{id}/interventions/{index}", at);
  await ask("POST /runs/{id}/stop", at);
  await ask("POST /runs/{id}/resume", at);
  await until("done");
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const part of ["dashboard", "network", "spread", "products", "agents/{agent}", "notebook", "database"]) {
      await ask(`GET /runs/{id}/${part}`, at);
    }
    for (const format of ["csv", "parquet"]) {
      await ask("GET /runs/{id}/tables/{table}", at, undefined, `?format=${format}`);
    }
    await ask("POST /runs/{id}/agents/{agent}/interview", at, { question: "What did you buy?" });
    await ask("POST /runs/{id}/query", at, { sql: "FROM best_sellers" });
    await ask("PUT /runs/{id}/notebook", at, { cells: [] });
  }
  await keepHouse(ask, "runs", id);
}

async function keepHouse(ask: Ask, plural: string, id: string): Promise<void> {
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const part of ["", "/{id}", "/{id}/events", "/{id}/request", "/{id}/report"]) {
      await ask(`GET /${plural}${part}`, { id });
    }
    await ask(`PATCH /${plural}/{id}`, { id }, { name: "Timed" });
  }
  await ask(`DELETE /${plural}/{id}`, { id });
}

async function askOfTheRest(server: Server, ask: Ask): Promise<void> {
  const files = new FormData();
  for (const role of ["products", "orders"]) {
    const content = readFileSync(new URL(`../examples/shop/${role}_export.csv`, import.meta.url));
    files.append(role, new File([content], `${role}.csv`));
  }
  await ask("POST /yaml", {}, { text: "agents: 100" });
  const shop = await ask("POST /shops", {}, files);
  for (const route of ["/settings", "/shops", "/shops/{id}", "/shops/{id}/products"]) await ask(`GET ${route}`, shop);
  await ask("PATCH /shops/{id}", shop, { import: { currency: "USD" } });
  await ask("DELETE /shops/{id}", shop);
  await ask("POST /experiments/estimates", {}, TASKS.experiments);
  for (const [plural, settings] of Object.entries(TASKS)) {
    const { id } = await ask(`POST /${plural}`, {}, settings);
    await server.until(`/${plural}/${id}`, "done");
    for (const action of ["stop", "resume"]) await ask(`POST /${plural}/{id}/${action}`, { id });
    if (plural === "experiments") await ask("GET /experiments/{id}/tables/{table}", { id, table: "top" });
    await keepHouse(ask, plural, id);
  }
}
