import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { OpenAPIHono } from "@hono/zod-openapi";
import { HTTPException } from "hono/http-exception";
import { writeJson } from "../../workers/store/files.ts";
import type { Jobs } from "./jobs.ts";
import { addRoute } from "./route.ts";
import { notebook } from "./schemas.ts";

export function addNotebookRoutes(app: OpenAPIHono, jobs: Jobs): void {
  const pathOf = (id: string): string => jobs.ownPath("notebooks", `${jobs.get("run", id).id}.json`);
  const read = (id: string): string => existsSync(pathOf(id)) ? readFileSync(pathOf(id), "utf8") : "null";
  const tagOf = (text: string): string => `"${hash("sha256", text, "base64url")}"`;

  addRoute(app, "GET /api/runs/:id/notebook", {
    summary: "The run's saved notebook, or null, with its ETag",
    answer: notebook.nullable(),
  }, ({ params, context }) => {
    const text = read(params.id);
    context.header("ETag", tagOf(text));
    return JSON.parse(text);
  });

  addRoute(app, "PUT /api/runs/:id/notebook", {
    summary: "Save the notebook. With If-Match, only over the version of that ETag",
    body: notebook,
  }, ({ params, body, context }) => {
    const expected = context.req.header("If-Match");
    if (expected && expected !== tagOf(read(params.id))) {
      throw new HTTPException(412, { message: "The notebook has been changed since it was read." });
    }
    writeJson(pathOf(params.id), body);
    context.header("ETag", tagOf(read(params.id)));
    return {};
  });
}
