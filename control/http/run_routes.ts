import { basename } from "node:path";
import type { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { type Draft, mergeSettings } from "../../world/import/load_scenario.ts";
import { shownPlace } from "../../world/settings/describe_intervention.ts";
import { interventionSettings } from "../../world/settings/intervention.ts";
import { parseScenario, scenarioSettings } from "../../world/settings/scenario.ts";
import type { Jobs } from "./jobs.ts";
import { isPaid } from "./policy.ts";
import { wouldCost } from "./refusals.ts";
import { addRoute } from "./route.ts";
import { resumeOptions, runStatus, type ServerSettings, serverSettings, startOptions } from "./schemas.ts";
import { MAX_UPLOAD_BYTES } from "./shop_routes.ts";

const CONTROLS = {
  pause: "Pause before the next round",
  step: "Play one round, then pause",
  stop: "Stop before the next round, resumably",
} as const;

/** The session checks that exactly one action is named, once it has filled in the round. */
const liveIntervention = z.strictObject({
  ...interventionSettings.shape,
  round: interventionSettings.shape.round.unwrap().optional().describe("By default the next round."),
});

/** Starting, watching and steering runs. */
export function addRunRoutes(app: OpenAPIHono, jobs: Jobs): void {
  const { policy, shops } = jobs;

  addRoute(app, "GET /api/settings", { summary: "What this server offers", answer: serverSettings }, () => {
    const { model, budget, products, orders } = policy.operator;
    const [shop] = [products ?? orders].flat();
    return {
      model: model.name ?? (model.baseUrl ? shownPlace(model.baseUrl) : null),
      budget,
      spent: policy.budget.spent,
      shop: shop ? basename(shop) : null,
      files: policy.dataFiles(),
      maxAgents: policy.maxAgents,
      maxUploadBytes: MAX_UPLOAD_BYTES,
    } satisfies ServerSettings;
  });

  addRoute(app, "POST /api/runs", {
    summary: "Queue a run of a scenario",
    query: startOptions,
    body: scenarioSettings,
    prepare: (body) => mergeSettings({}, body),
    answer: z.object({ id: z.string() }),
    status: 201,
  }, ({ given, query: { name, shop: id, form, paid, paused, paceSeconds } }) => {
    const shop = shops.get(id);
    const scenario = policy.admit(given, shops.settingsOf(shop));
    if (!paid && isPaid(parseScenario(scenario))) throw wouldCost();
    const wish = paused ? "pause" : "run";
    return { id: jobs.add({ kind: "run", name, form, settings: given, wish, paceSeconds }, shop, scenario).id };
  });

  for (const [action, summary] of Object.entries(CONTROLS)) {
    addRoute(app, `POST /api/runs/:id/${action}`, { summary, answer: runStatus }, async ({ params }) => {
      const job = jobs.get("run", params.id);
      await job[action as keyof typeof CONTROLS]();
      return job.status();
    });
  }

  addRoute(
    app,
    "POST /api/runs/:id/resume",
    { summary: "Go on with a run, perhaps for longer or under a higher cap", body: resumeOptions, answer: runStatus },
    ({ params, body }) => {
      const job = jobs.get("run", params.id);
      job.resume(body);
      return job.status();
    },
  );

  addRoute(app, "POST /api/runs/:id/interventions", {
    summary: "Intervene. It is stored in the run's scenario, so the run replays with it",
    body: liveIntervention,
    answer: liveIntervention,
  }, ({ params, given }) => {
    const { interventions } = policy.confine({ interventions: [given] });
    return jobs.get("run", params.id).intervene((interventions as Draft[])[0]);
  });

  addRoute(app, "DELETE /api/runs/:id/interventions/:index", {
    summary: "Remove an intervention, counted from 0, or end it with the last round played if it has begun",
    answer: runStatus,
  }, async ({ params }) => {
    const job = jobs.get("run", params.id);
    await job.endIntervention(Number(params.index));
    return job.status();
  });
}
