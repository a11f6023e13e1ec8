import type { OpenAPIHono } from "@hono/zod-openapi";
import { experimentSettings } from "../../analysis/experiment/settings.ts";
import { type Draft, mergeSettings } from "../../world/import/load_scenario.ts";
import { scenarioSettings } from "../../world/settings/scenario.ts";
import type { Estimate } from "../api/estimate.ts";
import { scenariosOf } from "./experiment_scenarios.ts";
import type { Jobs } from "./jobs.ts";
import { Player } from "./player.ts";
import { countOf, isPaid } from "./policy.ts";
import { tooMany } from "./refusals.ts";
import { addRoute } from "./route.ts";
import { type SeriesEstimate, shopOption } from "./schemas.ts";

const AT_ONCE = 2;

/** Foreseeing a cost. With a model, the small pilot is paid from the server's budget. */
export function addEstimateRoutes(app: OpenAPIHono, { policy, shops, options }: Jobs): void {
  let underWay = 0;
  async function estimate(scenario: Draft): Promise<Estimate> {
    if (underWay >= AT_ONCE) throw tooMany("Other estimates are under way: try again when they have ended.");
    using player = new Player(policy, options.workers);
    underWay++;
    return await player.call((worker) => worker.estimate(scenario)).finally(() => underWay--);
  }

  addRoute(
    app,
    "POST /api/estimates",
    {
      summary: "What --estimate answers for a scenario",
      query: shopOption,
      body: scenarioSettings,
      prepare: (body) => mergeSettings({}, body),
    },
    ({ given, query }) => estimate(policy.admit(given, shops.settingsOf(shops.get(query.shop)))),
  );

  addRoute(app, "POST /api/experiments/estimates", {
    summary: "The estimate of an experiment's first run that calls the model, and the number of such `runs`",
    query: shopOption,
    body: experimentSettings,
  }, async ({ given, query }): Promise<SeriesEstimate> => {
    const experiment = policy.admitExperiment(given, shops.settingsOf(shops.get(query.shop)));
    const scenarios = scenariosOf(experiment);
    const paid = scenarios.filter(isPaid);
    return {
      ...await estimate(paid[0] ?? scenarios[0]),
      runs: paid.length * countOf(experiment.seeds),
    };
  });
}
