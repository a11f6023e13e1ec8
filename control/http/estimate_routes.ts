import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Remote } from "comlink";
import { experimentSettings } from "../../analysis/experiment/settings.ts";
import { mergeSettings } from "../../world/import/load_scenario.ts";
import { scenarioSettings } from "../../world/settings/scenario.ts";
import { scenariosOf } from "./experiment_scenarios.ts";
import type { Jobs } from "./jobs.ts";
import { Player } from "./player.ts";
import type { PlayerWorker } from "./player_worker.ts";
import { countOf, isPaid } from "./policy.ts";
import { tooMany } from "./refusals.ts";
import { addRoute } from "./route.ts";
import { type SeriesEstimate, shopOption } from "./schemas.ts";

const AT_ONCE = 2;

/** Foreseeing a cost. With a model, the small pilot is paid from the server's budget. */
export function addEstimateRoutes(app: OpenAPIHono, { policy, shops, options }: Jobs): void {
  let underWay = 0;
  async function estimate<T>(work: (worker: Remote<PlayerWorker>) => Promise<T>): Promise<T> {
    if (underWay >= AT_ONCE) throw tooMany("Other estimates are under way: try again when they have ended.");
    using player = new Player(policy, options.workers);
    underWay++;
    return await player.call(work).finally(() => underWay--);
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
    ({ given, query }) => {
      const scenario = policy.admit(given, shops.settingsOf(shops.get(query.shop)));
      return estimate((worker) => worker.estimate(scenario));
    },
  );

  addRoute(app, "POST /api/experiments/estimates", {
    summary: "The estimate of all of an experiment's `runs` that call the model, together",
    query: shopOption,
    body: experimentSettings,
  }, async ({ given, query }): Promise<SeriesEstimate> => {
    const experiment = policy.admitExperiment(given, shops.settingsOf(shops.get(query.shop)));
    const scenarios = scenariosOf(experiment);
    const paid = scenarios.filter(isPaid);
    const seeds = countOf(experiment.seeds);
    const total = await estimate((worker) => worker.estimateSeries(paid.length ? paid : scenarios, seeds));
    return { ...total, runs: paid.length * seeds };
  });
}
