import type { OnProgress } from "../../workers/prepare/prepare_world.ts";
import { type Draft, resolvePaths } from "../../world/import/load_scenario.ts";
import { type ImportReport, loadShop } from "../../world/import/load_shop.ts";
import { parseScenario, type ScenarioInput } from "../../world/settings/scenario.ts";
import type { FitSummary } from "../../actors/demand/summary.ts";

export { describeImport } from "../../world/import/load_shop.ts";

/** What is read from a scenario's products and orders, and what is skipped and why. With `fit`, what is learnt too. */
export async function inspect(
  scenario: ScenarioInput | Draft = {},
  { fit = false, onProgress }: { fit?: boolean; onProgress?: OnProgress } = {},
): Promise<ImportReport & { fit?: FitSummary }> {
  const settings = parseScenario(resolvePaths(scenario, "."));
  const shop = await loadShop(settings);
  if (!fit) return shop.report;
  const { prepareShop } = await import("../../workers/prepare/prepare_world.ts");
  const { summariseFit } = await import("../../actors/demand/summary.ts");
  return { ...shop.report, fit: summariseFit(await prepareShop(shop, { onProgress }), settings) };
}
