import type { VNode } from "preact";
import { stringify } from "yaml";
import type { Dashboard } from "../../../analysis/dashboard.ts";
import type { Intervention } from "../../../world/intervention_settings.ts";
import { describeMind } from "../format.ts";
import { Card, Facts } from "./card.tsx";

const LONGEST_LIST = 5;

/** Such as `price: products p1, p2; factor 0.8`. */
function describeAction({ round: _round, until: _until, ...actions }: Intervention): string {
  const [[name, action]] = Object.entries(actions);
  const text = (value: unknown): string =>
    !Array.isArray(value)
      ? String(value)
      : value.slice(0, LONGEST_LIST).join(", ") + (value.length > LONGEST_LIST ? "…" : "");
  const details = typeof action === "string"
    ? [action]
    : Object.entries(action).flatMap(([key, value]) => text(value) ? `${key} ${text(value)}` : []);
  return `${name}: ${details.join("; ")}`;
}

export function Interventions({ interventions }: { interventions: Intervention[] }): VNode {
  return (
    <ul class="lines">
      {interventions.map((intervention, index) => (
        <li key={index}>
          <span class="tag">round {intervention.round}{intervention.until && ` to ${intervention.until}`}</span>{" "}
          {describeAction(intervention)}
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

export function Setup({ dashboard: { scenario, state } }: { dashboard: Dashboard }): VNode {
  const { products, orders, mind, model, network, social, shop, assumptions, interventions } = scenario;
  const assumed = {
    ...assumptions,
    elasticity: assumptions.elasticity ?? "from the orders where they allow, or else 1.5",
  };
  const facts = {
    Shop: [products, orders].flatMap((path) => path?.split(/[/\\]/).at(-1) ?? []).join(", ") || "The built-in shop",
    Mind: `${mind.kind}: ${describeMind(mind.module ?? mind.kind)}`,
    Model: mind.kind !== "local" && model.name,
    Seed: String(scenario.seed),
    Network: `${network.file ? "From a file" : `Small world, k = ${network.k}, p = ${network.p}`}; social contact ${
      social.enabled ? "on" : "off"
    }`,
    Recommender: shop.recommender.split(/[/\\]/).at(-1),
    Assumed: mind.kind !== "llm" && Object.entries(assumed).map(([name, value]) => `${name} ${value}`).join("; "),
    Interventions: interventions.length > 0 && <Interventions interventions={interventions} />,
    Digest: <code>{state.digest}</code>,
  };
  return (
    <Card title="Scenario">
      <Facts facts={facts} />
      <SettingsText settings={scenario} />
    </Card>
  );
}
