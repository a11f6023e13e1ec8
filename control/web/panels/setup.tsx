import type { ComponentChildren, VNode } from "preact";
import { stringify } from "yaml";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import { describeIntervention, describeTiming, shownPlace } from "../../../world/settings/describe_intervention.ts";
import type { Intervention } from "../../../world/settings/intervention.ts";
import { shopFiles, shopName } from "../../../world/settings/shop_name.ts";
import { describeMind } from "../format.ts";
import { Card, Facts } from "./card.tsx";

interface InterventionsProps {
  dashboard: Dashboard;
  /** Controls for one of them. */
  tools?(intervention: Intervention, index: number): ComponentChildren;
}

export function Interventions({ dashboard: { scenario, titles, state }, tools }: InterventionsProps): VNode {
  return (
    <ul class="lines">
      {scenario.interventions.map((intervention, index) => (
        <li key={index} class="row apart">
          <span class="grow">
            {describeIntervention(intervention, { titles, currency: state.currency })},{" "}
            <span class="muted">{describeTiming(intervention, scenario)}</span>
          </span>
          {tools?.(intervention, index)}
        </li>
      ))}
    </ul>
  );
}

/** Settings as YAML. */
export function SettingsText({ settings }: { settings: unknown }): VNode {
  const unfoldered = (_key: unknown, value: unknown): unknown => typeof value === "string" ? shownPlace(value) : value;
  return (
    <details class="settings">
      <summary>Every setting</summary>
      <pre>{stringify(settings, unfoldered)}</pre>
    </details>
  );
}

export function Setup({ dashboard, children }: { dashboard: Dashboard; children?: VNode }): VNode {
  const { scenario, state } = dashboard;
  const { prices, mind, model, network, social, shop, assumptions, interventions } = scenario;
  const { period, daysPerRound: days, peoplePerAgent: people } = state;
  const assumed = {
    ...assumptions,
    elasticity: assumptions.elasticity ?? "from the orders, or the default",
  };
  const facts = {
    Files: shopName(shopFiles(scenario)),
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
    Recommender: shownPlace(shop.recommender),
    Assumed: mind.kind !== "llm" && Object.entries(assumed).map(([name, value]) => `${name} ${value}`).join("; "),
    Interventions: interventions.length > 0 && <Interventions dashboard={dashboard} />,
    Digest: <code title={state.digest}>{state.digest.slice(0, 16)}</code>,
  };
  return (
    <Card title="Scenario">
      <Facts facts={facts} />
      {children}
    </Card>
  );
}
