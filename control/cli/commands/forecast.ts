import type { Command } from "commander";
import { loadScenario } from "../../../world/import/load_scenario.ts";
import type { ForecastResult } from "../../api/forecast.ts";
import { addFlags, type Flags, overridesOf, runOptionsOf, SHOP_FLAGS } from "../flags.ts";
import { columns, count, print, printable } from "../terminal.ts";

const SHORTAGES_SHOWN = 10;

export function addForecastCommand(program: Command): void {
  addFlags(program.command("forecast"), ...SHOP_FLAGS, "weeks", "agents", "seed", "workers", "json")
    .description("Forecast each product's weekly sales under a price plan, at the real shop's size; by default 4 weeks")
    .argument("[scenario]", "a YAML or JSON file of settings; flags override it")
    .option("--out <file>", "a CSV file for product_id, date, lines, units, revenue, low and high")
    .action(async (path: string | undefined, flags: Flags) => {
      const { forecast } = await import("../../api/forecast.ts");
      const result = await forecast(loadScenario(path, overridesOf(flags)), runOptionsOf(flags));
      print(flags.json, { ...result, rows: flags.out ? undefined : result.rows }, () => describeForecast(result));
    });
}

function describeForecast(result: ForecastResult): string {
  const { period, weeks, totals, currency, movers, shortages, notes, agents, out } = result;
  const figures = {
    [`revenue${currency ? ` (${currency})` : ""}`]: totals.revenue,
    orders: totals.orders,
    lines: totals.lines,
    units: totals.units,
    buyers: totals.buyers,
    "new customers": totals.newCustomers,
  };
  const short = shortages.slice(0, SHORTAGES_SHOWN)
    .map(({ product_id, title, units, stock, date }) => [count(units), count(stock), date, product_id, title]);
  const unshown = shortages.length - short.length;
  return [
    `${period.from} to ${period.to}, at the real shop's size, from a society of ${count(agents)} agents\n` +
    columns(Object.entries(figures).map(([name, value]) => [name, count(value)])),
    "Largest movers, in units\n" + columns([
      ["forecast", weeks === 1 ? "last week" : `last ${weeks} weeks`, "", ""],
      ...movers.map(({ product_id, title, units, before }) => [count(units), count(before), product_id, title]),
    ]),
    short.length &&
    "Demand above stock\n" + columns([["units", "stock", "runs out in the week of", "", ""], ...short]) +
      (unshown ? `\n  and ${count(unshown)} more, which --json lists` : ""),
    notes.join("\n"),
    out ? `Wrote each product and week to ${printable(out)}` : "Give --out FILE to keep each product and week.",
  ].filter(Boolean).join("\n\n");
}
