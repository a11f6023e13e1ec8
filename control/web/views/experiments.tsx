/// <reference lib="dom" />
import type { VNode } from "preact";
import type { ExperimentStatus, ServerSettings } from "../../http/schemas.ts";
import { post } from "../api.ts";
import { Fault, Form, StatusTag, Waiting } from "../controls.tsx";
import { moment } from "../format.ts";
import { useFetched, usePolled } from "../hooks.ts";
import { Card, Table } from "../panels/card.tsx";
import { readSettings } from "./runs.tsx";

const DESIGN = `base: { agents: 2000, rounds: 10 }
seeds: 10
arms:
`;
const EXAMPLE_FOR_ANY_SHOP = `title: What moves sales?
${DESIGN}  best sellers first:
    shop.recommender: popular
  no social contact:
    social.enabled: false
`;
const EXAMPLE_FOR_BUILT_IN_SHOP = `title: How to sell more games
${DESIGN}  20% off:
    interventions:
      - round: 3
        price: { categories: [Video Games], factor: 0.8 }
  promoted:
    interventions:
      - round: 3
        promote: { categories: [Video Games] }
`;

async function start({ experiment }: Record<string, string>): Promise<void> {
  const { id } = await post<{ id: string }>("/experiments", readSettings(experiment));
  location.hash = `/experiments/${id}`;
}

export function ExperimentsView(): VNode {
  const experiments = usePolled<ExperimentStatus[]>("/experiments");
  const settings = useFetched<ServerSettings>("/settings");
  const rows = experiments.data?.map(({ id, name, status, started }) => [
    <a key={id} href={`#/experiments/${encodeURIComponent(id)}`}>{name}</a>,
    <StatusTag key="status" status={status} />,
    moment(started),
  ]);
  return (
    <>
      <header>
        <h1>Experiments</h1>
        <p class="muted">One run may be luck. An experiment compares each arm with a control over many seeds.</p>
      </header>
      <div class="halves top">
        <Card title="New experiment" note="Each arm is the base plus its own settings. The base alone is the control.">
          {settings.data
            ? (
              <Form submit="Start experiment" onSubmit={start}>
                <textarea
                  name="experiment"
                  aria-label="The experiment, as YAML"
                  rows={16}
                  spellcheck={false}
                  defaultValue={settings.data.shop ? EXAMPLE_FOR_ANY_SHOP : EXAMPLE_FOR_BUILT_IN_SHOP}
                />
              </Form>
            )
            : <Waiting on={settings} />}
        </Card>
        <Card title="All experiments" empty={rows?.length === 0 && "No experiments yet."}>
          {rows
            ? (
              <>
                <Fault message={experiments.fault} />
                <Table head={["Experiment", "Status", "Started"]} rows={rows} figures={2} />
              </>
            )
            : <Waiting on={experiments} />}
        </Card>
      </div>
    </>
  );
}
