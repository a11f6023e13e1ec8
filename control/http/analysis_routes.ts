import { join } from "node:path";
import type { OpenAPIHono } from "@hono/zod-openapi";
import PQueue from "p-queue";
import { z } from "zod";
import { dashboardOf } from "../../analysis/tables/dashboard.ts";
import { TABLE_NAMES, writeNotebookDatabase, writeParquet } from "../../analysis/tables/export_tables.ts";
import { openRun, type RunTables } from "../../analysis/tables/open_run.ts";
import { queryApart } from "../../analysis/tables/query_apart.ts";
import { type NetworkSample, sampleNetwork, spreadOf } from "../../analysis/tables/spread.ts";
import { csvPieces } from "../../analysis/tables/table_csv.ts";
import { fileWithin } from "./allowed_files.ts";
import { bytesOf, Downloads, temporaryFile } from "./downloads.ts";
import type { Jobs } from "./jobs.ts";
import { type Kind, PLURALS } from "./kinds.ts";
import { conflict, notFound } from "./refusals.ts";
import { addRoute } from "./route.ts";
import { MOST_FOUND, searchQuery } from "./schemas.ts";

const QUERY_LIMITS = { rows: 10_000, seconds: 30, resultMegabytes: 32, memoryMegabytes: 1500 };
const ANALYSES_AT_ONCE = 3;

/** Reading a run. Nothing here writes to its folder. */
export function addAnalysisRoutes(app: OpenAPIHono, jobs: Jobs): void {
  const queue = new PQueue({ concurrency: ANALYSES_AT_ONCE });
  /** Apart from the page's analyses, which a slow query would otherwise hold up. */
  const queries = new PQueue({ concurrency: 1 });
  const downloads = new Downloads();
  const folderOf = (id: string): string => jobs.get("run", id).stored().folder;
  const read = <T>(id: string, work: (tables: RunTables) => Promise<T>): Promise<T> =>
    queue.add(async () => {
      using tables = await openRun(folderOf(id));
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
    query: searchQuery,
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

  addRoute(app, "POST /api/runs/:id/query", {
    summary: `One SELECT over the run's tables and no other file, for up to ${QUERY_LIMITS.seconds} s`,
    body: z.strictObject({ sql: z.string().min(1) }),
    answer: z.object({
      columns: z.array(z.string()),
      rows: z.array(z.looseObject({})),
      cut: z.boolean().describe(`Whether there were more than ${QUERY_LIMITS.rows} rows.`),
    }),
  }, ({ params, body }) => queries.add(() => queryApart(folderOf(params.id), body.sql, QUERY_LIMITS)));

  addRoute(app, "GET /api/runs/:id/tables/:table", {
    summary: `Download one of ${TABLE_NAMES.join(", ")}`,
    query: z.strictObject({ format: z.enum(["csv", "parquet"]).default("csv") }),
    answer: "application/octet-stream",
  }, ({ params: { id, table }, query: { format } }) => {
    if (!TABLE_NAMES.includes(table)) throw notFound(`There is no such table: expected ${TABLE_NAMES.join(", ")}.`);
    const chunks = format === "csv"
      ? streamCsv(folderOf(id), table)
      : temporaryFile((path) => read(id, (tables) => writeParquet(tables, table, path)));
    return downloads.send(`${table}.${format}`, chunks);
  });

  addRoute(app, "GET /api/experiments/:id/tables/:table", {
    summary: "Download one of the experiment's own `tables`",
    answer: "text/csv",
  }, ({ params: { id, table } }) => {
    const { folder, tables } = jobs.get("experiment", id).status();
    if (!tables.includes(table)) throw notFound("The experiment has gathered no such table.");
    return downloads.send(`${table}.csv`, bytesOf(join(folder, "tables", `${table}.csv`)));
  });

  addRoute(
    app,
    "GET /api/runs/:id/database",
    {
      summary: "All tables as one DuckDB file, for the notebook",
      answer: "application/octet-stream",
    },
    ({ params: { id } }) =>
      downloads.send("run.duckdb", temporaryFile((path) => read(id, (tables) => writeNotebookDatabase(tables, path)))),
  );

  for (const [kind, plural] of Object.entries(PLURALS) as [Kind, string][]) {
    addRoute(app, `GET /api/${plural}/:id/report`, {
      summary: "The report, as one HTML file",
      answer: "text/html",
    }, async ({ params, context }) => {
      const { reportHtml } = await import("../report/report.tsx");
      const status = jobs.get(kind, params.id).status();
      if (!("digest" in status ? status.digest : status.result)) throw conflict(`This ${kind} has no result yet.`);
      const html = await queue.add(() => reportHtml(status.folder, mayRead));
      return context.html(html, 200, { "Content-Disposition": 'attachment; filename="report.html"' });
    });
  }
}

async function* streamCsv(folder: string, table: string): AsyncGenerator<Uint8Array> {
  using tables = await openRun(folder);
  for (const write of await csvPieces(tables, table)) yield* temporaryFile(write);
}
