import type { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { experimentSettings } from "../../analysis/experiment/settings.ts";
import type { Jobs } from "./jobs.ts";
import { addRoute, streamStatus } from "./route.ts";
import { experimentStatus } from "./schemas.ts";

export function addExperimentRoutes(app: OpenAPIHono, jobs: Jobs): void {
  addRoute(app, "POST /api/experiments", {
    summary: "Queue an experiment",
    body: experimentSettings,
    answer: z.object({ id: z.string() }),
    status: 201,
  }, ({ given }) => {
    jobs.policy.admitExperiment(given);
    return { id: jobs.add({ kind: "experiment", settings: given, wish: "run" }).id };
  });

  addRoute(app, "GET /api/experiments", {
    summary: "Every experiment, newest first, without its result",
    answer: z.array(experimentStatus),
  }, () => jobs.list("experiment").map(({ result: _result, ...status }) => status));

  addRoute(
    app,
    "GET /api/experiments/:id",
    { summary: "Where an experiment stands, and its result", answer: experimentStatus },
    ({ params }) => jobs.get("experiment", params.id).status(),
  );

  addRoute(
    app,
    "GET /api/experiments/:id/events",
    { summary: "The experiment's status at every change, until it ends", answer: "text/event-stream" },
    ({ context, params }) => streamStatus(context, jobs.get("experiment", params.id)),
  );

  for (const [action, summary] of [["stop", "Stop, resumably"], ["resume", "Go on with an experiment"]] as const) {
    addRoute(app, `POST /api/experiments/:id/${action}`, { summary, answer: experimentStatus }, ({ params }) => {
      const job = jobs.get("experiment", params.id);
      job[action]();
      return job.status();
    });
  }
}
