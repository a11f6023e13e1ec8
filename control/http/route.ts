import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Draft } from "../../world/import/load_scenario.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { readBody } from "./read_body.ts";

interface Route<Query, Body> {
  summary: string;
  query?: Query;
  body?: Body;
  /** Describes a body of uploaded files, which the route reads itself. */
  form?: z.ZodType;
  /** Applied to the body before it is checked. */
  prepare?: (body: Draft) => Draft;
  /** The schema of a JSON answer, or the media type of any other. */
  answer?: z.ZodType | string;
  status?: ContentfulStatusCode;
}

interface Call<Query, Body> {
  context: Context;
  params: Record<string, string>;
  query: Query;
  body: Body;
  /** The body without its defaults filled in. */
  given: Draft;
}

const json = (schema: z.ZodType) => ({ "application/json": { schema } });
const FAULT = { description: "One line that says what was wrong.", content: json(z.object({ error: z.string() })) };

/**
 * Adds a route such as `POST /api/runs/:id/pause`. Its schemas both check requests and describe them in OpenAPI. They
 * are checked by `parseSettings`, so that a fault reads as it does on the command line.
 */
export function addRoute<Query extends z.ZodObject = z.ZodObject, Body extends z.ZodType = z.ZodUnknown>(
  app: OpenAPIHono,
  address: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /api/${string}`,
  route: Route<Query, Body>,
  handle: (call: Call<z.output<Query>, z.output<Body>>) => unknown,
): void {
  const { summary, query, body, form, prepare = (body) => body, answer = z.looseObject({}), status = 200 } = route;
  const [method, path] = address.split(" ");
  const content = typeof answer === "string" ? { [answer]: { schema: { type: "string" as const } } } : json(answer);
  app.openAPIRegistry.registerPath({
    method: method.toLowerCase() as "get",
    path: path.replace(/:(\w+)/g, "{$1}"),
    summary,
    request: {
      params: z.object(Object.fromEntries([...path.matchAll(/:(\w+)/g)].map(([, name]) => [name, z.string()]))),
      query,
      body: form ? { content: { "multipart/form-data": { schema: form } } } : body && { content: json(body) },
    },
    responses: { [status]: { description: summary, content }, "4XX": FAULT },
  });
  app.on(method, path, async (context) => {
    const given = body ? prepare(readBody(await context.req.text())) : {};
    const result = await handle({
      context,
      params: context.req.param(),
      query: (query && parseSettings(query, context.req.query(), "query"))!,
      body: (body && parseSettings(body, given, "request"))!,
      given,
    });
    return result instanceof Response ? result : context.json(result as object, status);
  });
}

/** A job that another process plays tells us nothing, so its folder is read again this often. */
const POLL_MS = 1000;

/** Sends a job's status whenever it changes, as server-sent events, until it is stopped, done or failed. */
export function streamStatus(context: Context, job: { status(): { status: string }; changed(): Promise<void> }) {
  return streamSSE(context, async (stream) => {
    for (let sent = ""; !stream.aborted;) {
      const [changed, status] = [job.changed(), job.status()];
      if (JSON.stringify(status) !== sent) await stream.writeSSE({ data: sent = JSON.stringify(status) });
      if (["stopped", "done", "failed"].includes(status.status)) return;
      await Promise.race([changed, sleep(POLL_MS, null, { ref: false })]);
    }
  });
}
