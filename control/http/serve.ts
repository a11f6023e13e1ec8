import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { OpenAPIHono } from "@hono/zod-openapi";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { InputError, StopError } from "../../world/errors.ts";
import { SERVER_FOLDER } from "../report/stored_results.ts";
import { addAgentRoutes } from "./agent_routes.ts";
import { addAnalysisRoutes } from "./analysis_routes.ts";
import { addEstimateRoutes } from "./estimate_routes.ts";
import { isLoopback, requireToken, sameOrigin } from "./guard.ts";
import { addJobRoutes } from "./job_routes.ts";
import { Jobs, type QueueOptions } from "./jobs.ts";
import { addNotebookRoutes } from "./notebook_routes.ts";
import { addPageRoutes } from "./page_routes.ts";
import { type OperatorOptions, Policy } from "./policy.ts";
import { MAX_BODY_BYTES } from "./read_body.ts";
import { addRunRoutes } from "./run_routes.ts";
import { addShopRoutes, MAX_UPLOAD_BYTES } from "./shop_routes.ts";
import { UnreadShop } from "./shops.ts";

export interface ServeOptions extends OperatorOptions, Partial<QueueOptions> {
  /** By default 8420; 0 takes any free one. */
  port?: number;
  /** By default 127.0.0.1. */
  host?: string;
  /** By default a new random one. */
  token?: string;
}

/** Disposing of it stops the runs that are playing, resumably. */
export interface Server extends AsyncDisposable {
  url: string;
  token: string;
  /** Opens the page and signs the browser in. */
  link: string;
}

/** Starts the HTTP endpoint and the page. */
export function serve(options: ServeOptions = {}): Server {
  const { port = 8420, host = "127.0.0.1", runs = "runs", token = randomBytes(24).toString("base64url") } = options;
  if (!/^[!-~]+$/.test(token)) throw new InputError("Cannot use the token: expected ASCII with no spaces.");
  const jobs = new Jobs({ ...options, runs }, new Policy(options, resolve(runs, SERVER_FOLDER)));
  const closing = new AbortController();
  let server: Deno.HttpServer<Deno.NetAddr>;
  const app = createApp(jobs, token, isLoopback(host));
  try {
    server = Deno.serve({ port, hostname: host, signal: closing.signal, onListen() {} }, app.fetch);
  } catch (cause) {
    jobs[Symbol.asyncDispose]();
    throw new InputError(`Cannot listen on ${host}:${port} (${(cause as Error).message}): choose another --port.`);
  }
  jobs.schedule();
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${server.addr.port}`;
  return {
    url,
    token,
    // A fragment is never sent, so the token reaches no log.
    link: `${url}/#token=${encodeURIComponent(token)}`,
    async [Symbol.asyncDispose]() {
      await jobs[Symbol.asyncDispose]();
      closing.abort();
      await server.finished;
    },
  };
}

function createApp(jobs: Jobs, token: string, listensOnLoopback: boolean): OpenAPIHono {
  const app = new OpenAPIHono();
  app.use(secureHeaders({
    strictTransportSecurity: false,
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      scriptSrc: ["'self'", "'wasm-unsafe-eval'"],
      styleSrc: ["'self'"],
      imgSrc: ["'self'", "data:"],
      connectSrc: ["'self'"],
      baseUri: ["'none'"],
      formAction: ["'none'"],
      frameAncestors: ["'none'"],
    },
  }));
  app.use(sameOrigin(listensOnLoopback));
  app.use("/api/*", requireToken(token), (context, next) => {
    const { method, path } = context.req;
    // No route reads its body, and to wrap that would make Deno print a warning.
    if (method === "DELETE") return next();
    const maxSize = method === "POST" && path === "/api/shops" ? MAX_UPLOAD_BYTES : MAX_BODY_BYTES;
    const onError = (): never => {
      throw new HTTPException(413, { message: `This request may hold at most ${maxSize / 1e6} MB.` });
    };
    return bodyLimit({ maxSize, onError })(context, next);
  });
  addShopRoutes(app, jobs);
  addEstimateRoutes(app, jobs);
  addRunRoutes(app, jobs);
  addJobRoutes(app, jobs);
  addAnalysisRoutes(app, jobs);
  addAgentRoutes(app, jobs);
  addNotebookRoutes(app, jobs);
  addPageRoutes(app);
  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  app.doc31("/api/openapi.json", {
    openapi: "3.1.0",
    info: { title: "lmagent", version: "1" },
    security: [{ token: [] }],
  });
  app.notFound((context) => context.json({ error: "There is no such route: see /api/openapi.json." }, 404));
  app.onError((error, context) => {
    const known = error instanceof InputError ? 400 : error instanceof StopError ? 409 : undefined;
    const status = error instanceof HTTPException ? error.status : known ?? 500;
    if (status === 500) console.error(error);
    return context.json({ error: error.message, ...error instanceof UnreadShop && { columns: error.columns } }, status);
  });
  return app;
}
