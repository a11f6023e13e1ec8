/// <reference lib="dom" />
import type { VNode } from "preact";
import { parse } from "yaml";
import type { RunStatus, ServerSettings } from "../../http/schemas.ts";
import { post } from "../api.ts";
import { Fault, Field, Form, StatusTag, Waiting } from "../controls.tsx";
import { count, moment } from "../format.ts";
import { useFetched, usePolled } from "../hooks.ts";
import { Card, Table } from "../panels/card.tsx";

export const PACES: Record<string, number> = { "Slow": 3, "Watchable": 1, "Full speed": 0 };

export function RunsView(): VNode {
  const runs = usePolled<RunStatus[]>("/runs");
  const settings = useFetched<ServerSettings>("/settings");
  const rows = runs.data?.map((run) => [
    <div key={run.id}>
      <a href={`#/runs/${encodeURIComponent(run.id)}`}>{run.name ?? run.id}</a>
      <p class="muted">{moment(run.started)}</p>
    </div>,
    <StatusTag key="status" status={run.status} />,
    run.mind,
    count(run.agents),
    `${run.round} of ${run.rounds}`,
    count(run.purchases),
  ]);
  return (
    <>
      <header>
        <h1>Runs</h1>
        <p class="muted">Start a society of shoppers, watch it, and step in to see what changes.</p>
      </header>
      <div class="narrow-wide">
        <Card title="New run">
          {settings.data ? <StartForm settings={settings.data} /> : <Waiting on={settings} />}
        </Card>
        <Card title="All runs" empty={rows?.length === 0 && "No runs yet. Start one with the form."}>
          {rows
            ? (
              <>
                <Fault message={runs.fault} />
                <div class="scroll tall">
                  <Table head={["Run", "Status", "Mind", "Agents", "Round", "Purchases"]} rows={rows} figures={3} />
                </div>
              </>
            )
            : <Waiting on={runs} />}
        </Card>
      </div>
    </>
  );
}

/** Reads the YAML or JSON that someone typed. */
export function readSettings(text: string): Record<string, unknown> {
  const settings = parse(text) ?? {};
  if (settings.constructor !== Object) throw new Error("Expected keys and values, such as network.p: 0.3");
  return settings;
}

async function start(values: Record<string, string>): Promise<void> {
  const { name, agents, rounds, seed, mind, products, orders, social, pace, paused, more } = values;
  const scenario = {
    ...{ agents: agents ? Number(agents) : undefined, rounds: Number(rounds), seed: Number(seed) },
    ...{ products: products || undefined, orders: orders || undefined },
    "mind.kind": mind,
    "social.enabled": Boolean(social),
    ...readSettings(more),
  };
  const query = new URLSearchParams({ paceSeconds: pace, paused: String(Boolean(paused)), ...name ? { name } : {} });
  const { id } = await post<{ id: string }>(`/runs?${query}`, scenario);
  location.hash = `/runs/${id}`;
}

function StartForm(
  { settings: { model, budget, spent, shop, files, maxAgents } }: { settings: ServerSettings },
): VNode {
  const fileField = (label: string, none: string): VNode => (
    <Field label={label}>
      <select name={label.toLowerCase()}>
        <option value="">{none}</option>
        {files.map((file) => <option key={file}>{file}</option>)}
      </select>
    </Field>
  );
  const mindHint = model
    ? `${model}: ${count(Math.max(0, budget.tokens - spent.tokens))} tokens of the server's budget are left.`
    : "A language model needs the server's --model flag.";
  return (
    <Form submit="Start run" onSubmit={start}>
      <Field label="Name">
        <input name="name" maxLength={200} placeholder="Optional" />
      </Field>
      <div class="fields">
        <Field label="Agents">
          <input
            name="agents"
            type="number"
            min={1}
            max={maxAgents}
            defaultValue={String(Math.min(10_000, maxAgents))}
          />
        </Field>
        <Field label="Rounds">
          <input name="rounds" type="number" min={1} defaultValue="30" required />
        </Field>
        <Field label="Seed">
          <input name="seed" type="number" min={0} defaultValue="1" required />
        </Field>
      </div>
      {files.length > 0
        ? (
          <div class="fields">
            {fileField("Products", shop ?? "Built-in shop")}
            {fileField("Orders", shop ? "As the server's" : "None")}
          </div>
        )
        : (
          <p class="muted">
            Shop: {shop ?? "built in. Yours needs the server's --products flag"}.
          </p>
        )}
      <Field label="Mind" hint={mindHint}>
        <select name="mind">
          <option value="local">Local choice model (free)</option>
          <option value="llm" disabled={!model}>Language model</option>
          <option value="hybrid" disabled={!model}>Hybrid of the two</option>
        </select>
      </Field>
      <Field label="Pace">
        <select name="pace">
          {Object.entries(PACES).map(([name, seconds]) => (
            <option key={name} value={seconds} selected={seconds === 1 || undefined}>{name}</option>
          ))}
        </select>
      </Field>
      <label class="row">
        <input name="social" type="checkbox" defaultChecked /> Agents chat, post and stream
      </label>
      <label class="row">
        <input name="paused" type="checkbox" /> Start paused
      </label>
      <details>
        <summary>More settings</summary>
        <textarea
          name="more"
          rows={4}
          aria-label="More settings, as YAML"
          spellcheck={false}
          placeholder="shop.recommender: popular"
        />
      </details>
    </Form>
  );
}
