import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { OpenAPIHono } from "@hono/zod-openapi";
import { HTTPException } from "hono/http-exception";
import PQueue from "p-queue";
import { z } from "zod";
import { storyOf } from "../../analysis/tables/agent_story.ts";
import { dashboardOf } from "../../analysis/tables/dashboard.ts";
import { csvChunks, TABLE_NAMES, writeNotebookDatabase, writeParquet } from "../../analysis/tables/export_tables.ts";
import { openRun, type RunTables } from "../../analysis/tables/open_run.ts";
import { type NetworkSample, sampleNetwork, spreadOf } from "../../analysis/tables/spread.ts";
import { writeJson } from "../../workers/store/files.ts";
import { fileWithin } from "./allowed_files.ts";
import type { Jobs } from "./jobs.ts";
import { Player } from "./player.ts";
import { addRoute } from "./route.ts";
import { notebook } from "./schemas.ts";

const MAX_QUERY_ROWS = 10_000;
const MAX_QUERY_SECONDS = 30;
const MOST_FOUND = 50;
const ANALYSES_AT_ONCE = 3;
const INTERVIEWS_AT_ONCE = 2;

/** Reading a run. Nothing here writes to its folder. */
export function addAnalysisRoutes(app: OpenAPIHono, jobs: Jobs): void {
  const queue = new PQueue({ concurrency: ANALYSES_AT_ONCE });
  const interviews = new PQueue({ concurrency: INTERVIEWS_AT_ONCE });
  const folderOf = (id: string): string => jobs.get("run", id).stored().folder;
  const read = <T>(id: string, work: (tables: RunTables) => Promise<T>, sandboxed = false): Promise<T> =>
    queue.add(async () => {
      using tables = await openRun(folderOf(id), { sandboxed });
      return await work(tables);
    });
  const samples = new Map<string, NetworkSample>();
  const sampleOf = async (tables: RunTables): Promise<NetworkSample> => {
    const key = tables.run.folder + tables.run.manifest.started;
    return samples.get(key) ?? samples.set(key, await sampleNetwork(tables)).get(key)!;
  };
  const mayRead = (path: string): boolean => fileWithin(jobs.policy.pictures.folders, path) !== undefined;

  addRoute(
    app,
    "GET /api/runs/:id/dashboard",
    { summary: "Scenario, funnel, best sellers, concentration, PMI, channels, minds, rounds and feed" },
    ({ params }) => read(params.id, (tables) => dashboardOf(tables, mayRead)),
  );

  addRoute(
    app,
    "GET /api/runs/:id/network",
    { summary: "A sample of the network" },
    ({ params }) => read(params.id, sampleOf),
  );

  addRoute(app, "GET /api/runs/:id/spread", {
    summary: "Who in that sample heard of a product and bought it, and when",
    query: z.strictObject({ product: z.string().optional().describe("By default the most talked about.") }),
  }, ({ params, query }) => read(params.id, async (tables) => spreadOf(tables, await sampleOf(tables), query.product)));

  addRoute(app, "GET /api/runs/:id/products", {
    summary: "Products, best sellers first, and categories that match a search",
    query: z.strictObject({ search: z.string().default("") }),
  }, ({ params, query }) =>
    read(params.id, async (tables) => ({
      products: await tables.query(
        `SELECT product_id, products.title, price FROM products LEFT JOIN best_sellers USING (product_id)
         WHERE contains(lower(products.title), lower($search)) OR product_id = $search
         ORDER BY purchases DESC, product_id LIMIT ${MOST_FOUND}`,
        query,
      ),
      categories: (await tables.query(
        `SELECT category FROM products WHERE contains(lower(category), lower($search))
         GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ${MOST_FOUND}`,
        query,
      )).map(({ category }) => category),
    })));

  addRoute(
    app,
    "GET /api/runs/:id/agents/:agent",
    { summary: "An agent's persona, friends, memories, and history with its reasons" },
    ({ params }) => read(params.id, (tables) => storyOf(tables, Number(params.agent))),
  );

  addRoute(app, "POST /api/runs/:id/agents/:agent/interview", {
    summary: "Ask an agent a question, as it stood at the run's last checkpoint",
    body: z.strictObject({ question: z.string() }),
  }, ({ params, body }) =>
    interviews.add(async () => {
      const { folder, scenario } = jobs.get("run", params.id).stored();
      const changes = jobs.policy.modelFor(scenario);
      using player = new Player(jobs.policy);
      return await player.call((worker) => worker.interview(folder, Number(params.agent), body.question, changes));
    }));

  addRoute(app, "POST /api/runs/:id/query", {
    summary: `One SELECT over the run's tables and no other file, for up to ${MAX_QUERY_SECONDS} s`,
    body: z.strictObject({ sql: z.string().min(1) }),
    answer: z.object({
      columns: z.array(z.string()),
      rows: z.array(z.looseObject({})),
      cut: z.boolean().describe(`Whether there were more than ${MAX_QUERY_ROWS} rows.`),
    }),
  }, ({ params, body }) =>
    read(params.id, (tables) => {
      const timer = setTimeout(() => tables.connection.interrupt(), MAX_QUERY_SECONDS * 1000);
      return tables.table(body.sql, undefined, MAX_QUERY_ROWS).finally(() => clearTimeout(timer));
    }, true));

  addRoute(app, "GET /api/runs/:id/tables/:table", {
    summary: `Download one of ${TABLE_NAMES.join(", ")}`,
    query: z.strictObject({ format: z.enum(["csv", "parquet"]).default("csv") }),
    answer: "application/octet-stream",
  }, async ({ params: { id, table }, query: { format } }) => {
    if (!TABLE_NAMES.includes(table)) {
      throw new HTTPException(404, { message: `There is no such table: expected ${TABLE_NAMES.join(", ")}.` });
    }
    const headers = { "Content-Disposition": `attachment; filename="${table}.${format}"` };
    if (format === "parquet") return await read(id, (tables) => send((to) => writeParquet(tables, table, to), headers));
    const chunks = ReadableStream.from(streamCsv(folderOf(id), table)).pipeThrough(new TextEncoderStream());
    return new Response(chunks, { headers: { ...headers, "Content-Type": "text/csv; charset=utf-8" } });
  });

  addRoute(
    app,
    "GET /api/runs/:id/database",
    { summary: "All tables as one DuckDB file, for the notebook", answer: "application/octet-stream" },
    ({ params }) => read(params.id, (tables) => send((path) => writeNotebookDatabase(tables, path))),
  );

  const notebookPath = (id: string): string => jobs.ownPath("notebooks", `${jobs.get("run", id).id}.json`);

  addRoute(app, "GET /api/runs/:id/notebook", {
    summary: "The run's saved notebook, or null",
    answer: notebook.nullable(),
  }, ({ params }) => {
    const path = notebookPath(params.id);
    return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : null;
  });

  addRoute(app, "PUT /api/runs/:id/notebook", { summary: "Save the notebook", body: notebook }, ({ params, body }) => {
    writeJson(notebookPath(params.id), body);
    return {};
  });

  for (const kind of ["run", "experiment"] as const) {
    addRoute(app, `GET /api/${kind}s/:id/report`, {
      summary: "The report, as one HTML file",
      answer: "text/html",
    }, async ({ params, context }) => {
      const { reportHtml } = await import("../report/report.tsx");
      const html = await queue.add(() => reportHtml(jobs.get(kind, params.id).folder, mayRead));
      return context.html(html, 200, { "Content-Disposition": 'attachment; filename="report.html"' });
    });
  }
}

async function* streamCsv(folder: string, table: string): AsyncGenerator<string> {
  using tables = await openRun(folder);
  yield* csvChunks(tables, table);
}

/** Answers with a file that is written for the purpose, and gone once it has been sent. */
async function send(write: (path: string) => Promise<void>, headers = {}): Promise<Response> {
  const folder = await Deno.makeTempDir({ prefix: "lmagent-" });
  try {
    await write(join(folder, "download"));
    const { readable } = await Deno.open(join(folder, "download"));
    return new Response(readable, { headers: { ...headers, "Content-Type": "application/octet-stream" } });
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
