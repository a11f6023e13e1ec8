import type { VNode } from "preact";
import { stringify } from "yaml";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import type { Intervention, Target } from "../../../world/settings/intervention.ts";
import { describeMind } from "../format.ts";
import { Card, Facts } from "./card.tsx";

const LONGEST_LIST = 5;

/** Such as `price: Red Mug (factor 0.8)`. */
function describeAction(
  { round: _round, until: _until, ...actions }: Intervention,
  titles: Dashboard["titles"],
): string {
  const [[name, action]] = Object.entries(actions);
  if (typeof action === "string") return `${name}: ${action}`;
  const list = (items: unknown[]): string =>
    items.slice(0, LONGEST_LIST).join(", ") + (items.length > LONGEST_LIST ? "…" : "");
  const { products = [], categories = [], ...details } = action as Partial<Target>;
  const settings = Object.entries(details).map(([key, value]) => `${key} ${list([value].flat())}`).join("; ");
  const words = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return `${words}: ${list([...products.map((id) => titles[id] ?? id), ...categories])}${settings && ` (${settings})`}`;
}

export function Interventions({ dashboard: { scenario, titles } }: { dashboard: Dashboard }): VNode {
  return (
    <ul class="lines">
      {scenario.interventions.map((intervention, index) => (
        <li key={index}>
          <span class="tag">round {intervention.round}{intervention.until && ` to ${intervention.until}`}</span>{" "}
          {describeAction(intervention, titles)}
        </li>
      ))}
    </ul>
  );
}

/** Settings as YAML, with files by name alone: a report gets passed on, and folders often name people. */
export function SettingsText({ settings }: { settings: unknown }): VNode {
  const unfoldered = (_key: unknown, value: unknown): unknown =>
    typeof value === "string" ? value.replace(/^(\/|[A-Z]:\\).*[/\\]/, "") : value;
  return (
    <details>
      <summary>Every setting</summary>
      <pre>{stringify(settings, unfoldered)}</pre>
    </details>
  );
}

export function Setup({ dashboard }: { dashboard: Dashboard }): VNode {
  const { scenario, state } = dashboard;
  const { products, orders, prices, mind, model, network, social, shop, assumptions, interventions } = scenario;
  const { period, daysPerRound: days, peoplePerAgent: people } = state;
  const assumed = {
    ...assumptions,
    elasticity: assumptions.elasticity ?? "from the orders, or the default",
  };
  const facts = {
    Shop: [products, orders].flat().flatMap((path) => path?.split(/[/\\]/).at(-1) ?? []).join(", ") ||
      "The built-in shop",
    Prices: prices?.split(/[/\\]/).at(-1),
    Period: period && `${period.from} to ${period.to}, in rounds of ${days} ${days === 1 ? "day" : "days"}`,
    Scale: people &&
      `The figures are the society's: multiply by ${Number(people.toPrecision(3))} for the real shop's.`,
    Notes: state.notes?.join(" "),
    Mind: mind.module ? describeMind("custom") : `${mind.kind}: ${describeMind(mind.kind)}`,
    Model: mind.kind !== "local" && model.name,
    Seed: String(scenario.seed),
    Network: `${network.file ? "From a file" : `Small world, k = ${network.k}, p = ${network.p}`}; social contact ${
      social.enabled ? "on" : "off"
    }`,
    Recommender: shop.recommender.split(/[/\\]/).at(-1),
    Assumed: mind.kind !== "llm" && Object.entries(assumed).map(([name, value]) => `${name} ${value}`).join("; "),
    Interventions: interventions.length > 0 && <Interventions dashboard={dashboard} />,
    Digest: <code title={state.digest}>{state.digest.slice(0, 16)}</code>,
  };
  return (
    <Card title="Scenario">
      <Facts facts={facts} />
      <SettingsText settings={scenario} />
    </Card>
  );
}
