import type { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { withoutKeys } from "../../analysis/tables/without_keys.ts";
import { InputError } from "../../world/errors.ts";
import { mergeSettings, parseYaml } from "../../world/import/load_scenario.ts";
import { scenariosOfTask } from "./experiment_scenarios.ts";
import type { Jobs } from "./jobs.ts";
import { type Kind, PLURALS, type TaskKind } from "./kinds.ts";
import { isPaid } from "./policy.ts";
import { wouldCost } from "./refusals.ts";
import { addRoute, streamStatus } from "./route.ts";
import { label, pace, resumeOptions, runStatus, taskOptions, taskStatus } from "./schemas.ts";
import { TASKS } from "./tasks.ts";

/** In characters. It is read on the thread that answers every request. */
const MOST_YAML = 50_000;

/** What runs and tasks have in common: listing, watching, renaming, copying and deleting them. */
export function addJobRoutes(app: OpenAPIHono, jobs: Jobs): void {
  addRoute(app, "POST /api/yaml", {
    summary: "The `value` of some YAML, as the command line reads it",
    body: z.strictObject({ text: z.string().max(MOST_YAML) }),
  }, ({ body }) => {
    try {
      return { value: parseYaml(body.text) };
    } catch (error) {
      throw new InputError(`Cannot read the YAML: ${(error as Error).message.split("\n")[0].replace(/:$/, "")}.`);
    }
  });

  for (const [kind, plural] of Object.entries(PLURALS) as [Kind, string][]) {
    const answer = kind === "run" ? runStatus : taskStatus;

    addRoute(app, `GET /api/${plural}`, {
      summary: `Every ${kind}, newest first, with its interventions or arms in words, and without its result`,
      answer: z.array(answer.extend({ changes: z.array(z.string()) })),
    }, () => jobs.list(kind));

    addRoute(
      app,
      `GET /api/${plural}/:id`,
      { summary: `Where a ${kind} stands`, answer },
      ({ params }) => jobs.get(kind, params.id).status(),
    );

    addRoute(
      app,
      `GET /api/${plural}/:id/events`,
      { summary: "Its status at every change, until it ends", answer: "text/event-stream" },
      ({ context, params }) => streamStatus(context, jobs.get(kind, params.id)),
    );

    addRoute(
      app,
      `GET /api/${plural}/:id/request`,
      { summary: "Its name, shop and settings, from which to start a copy" },
      ({ params }) => withoutKeys(jobs.get(kind, params.id).requestAgain()),
    );

    addRoute(app, `PATCH /api/${plural}/:id`, {
      summary: "Rename it, or change a run's pace. It neither starts nor stops",
      body: z.strictObject({ name: label.optional(), paceSeconds: pace.optional() }),
      answer,
    }, ({ params, body }) => {
      const job = jobs.get(kind, params.id);
      job.update(body);
      return job.status();
    });

    addRoute(
      app,
      `DELETE /api/${plural}/:id`,
      { summary: "Delete one that is not in use, with its folder" },
      async ({ params }) => {
        await jobs.remove(jobs.get(kind, params.id));
        return {};
      },
    );

    if (kind !== "run") addTaskRoutes(app, jobs, kind);
  }
}

function addTaskRoutes(app: OpenAPIHono, jobs: Jobs, kind: TaskKind): void {
  const [plural, { body, isScenario, admit }] = [PLURALS[kind], TASKS[kind]];

  addRoute(app, `POST /api/${plural}`, {
    summary: `Queue a ${kind}`,
    query: taskOptions,
    body,
    prepare: (given) => isScenario ? mergeSettings({}, given) : given,
    answer: z.object({ id: z.string() }),
    status: 201,
  }, ({ given, query: { name, shop: id, form, paid } }) => {
    const shop = jobs.shops.get(id);
    const admitted = admit(jobs.policy, given, jobs.shops.settingsOf(shop));
    if (!paid && scenariosOfTask(kind, admitted).some(isPaid)) throw wouldCost();
    const scenario = isScenario ? admitted : admitted.base as typeof admitted;
    return { id: jobs.add({ kind, name, form, settings: given, wish: "run" }, shop, scenario).id };
  });

  addRoute(app, `POST /api/${plural}/:id/stop`, { summary: "Stop, resumably", answer: taskStatus }, ({ params }) => {
    const job = jobs.get(kind, params.id);
    job.stop();
    return job.status();
  });

  addRoute(app, `POST /api/${plural}/:id/resume`, {
    summary: "Go on, perhaps under a higher cap",
    body: resumeOptions.pick({ budget: true }),
    answer: taskStatus,
  }, ({ params, body }) => {
    const job = jobs.get(kind, params.id);
    job.resume(body);
    return job.status();
  });
}
