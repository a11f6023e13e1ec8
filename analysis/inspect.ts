import { type Draft, resolvePaths } from "../world/import/load_scenario.ts";
import { type ImportReport, loadShop } from "../world/import/load_shop.ts";
import { parseScenario, type ScenarioInput } from "../world/scenario.ts";

export { describeImport } from "../world/import/load_shop.ts";

/** What is read from a scenario's products and orders, and what is skipped and why. */
export async function inspect(scenario: ScenarioInput | Draft = {}): Promise<ImportReport> {
  return (await loadShop(parseScenario(resolvePaths(scenario, ".")))).report;
}
