/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Field, NumberField, numberIn, type Values } from "../controls.tsx";
import { CapFields, capsIn, describeBudget } from "./cost.tsx";
import { type Asked, MoreSettings, readSettings, type Settings, StartForm, type StartProps } from "./start_form.tsx";

export const PACES: Record<string, number> = { "Slow": 3, "Watchable": 1, "Full speed": 0 };

async function requestOf(values: Values): Promise<Asked> {
  const { agents, rounds, seed, mind, products, orders, social, images, pace, paused, more } = values;
  const settings = {
    ...{ agents: numberIn(agents), rounds: numberIn(rounds), seed: numberIn(seed) },
    ...{ products: products || undefined, orders: orders || undefined, budget: capsIn(values) },
    "mind.kind": mind,
    "mind.images": mind === "local" ? undefined : Boolean(images),
    "social.enabled": Boolean(social),
    ...await readSettings(more),
  };
  return { settings, query: { paceSeconds: pace, paused: String(Boolean(paused)) } };
}

export function RunForm({ server, shop, copy }: StartProps): VNode {
  const { model, files, maxAgents } = server;
  const { agents = Math.min(10_000, maxAgents), rounds = 30, seed = 1, budget, ...others } = copy?.settings ?? {};
  const { kind = "local", images = true, ...mindSettings } = others.mind as Settings ?? {};
  const { enabled = true, ...social } = others.social as Settings ?? {};
  const [mind, setMind] = useState(String(kind));
  const fileField = (label: string): VNode => (
    <Field label={label}>
      <select name={label.toLowerCase()}>
        <option value="">The shop's own</option>
        {files.map((file) => <option key={file}>{file}</option>)}
      </select>
    </Field>
  );
  return (
    <StartForm
      kind="run"
      shop={shop}
      submit={mind === "local" ? "Start run" : "Estimate the cost"}
      requestOf={requestOf}
    >
      {files.length > 0 && <div class="fields">{fileField("Products")}{fileField("Orders")}</div>}
      <Field label="Name">
        <input
          name="name"
          maxLength={200}
          placeholder="Optional"
          defaultValue={copy?.name && `${copy.name} (copy)`.slice(-200)}
        />
      </Field>
      <div class="fields">
        <NumberField label="Agents" name="agents" first={agents} max={maxAgents} otherwise="10,000" />
        <NumberField label="Rounds" name="rounds" first={rounds} />
        <NumberField label="Seed" name="seed" first={seed} min={0} />
      </div>
      <Field
        label="Mind"
        hint={model ? `${model}. ${describeBudget(server)}` : "A language model needs the server's --model flag."}
      >
        <select name="mind" value={mind} onChange={(event) => setMind(event.currentTarget.value)}>
          <option value="local">Local choice model (free)</option>
          <option value="llm" disabled={!model}>Language model</option>
          <option value="hybrid" disabled={!model}>Hybrid of the two</option>
        </select>
      </Field>
      {mind !== "local" && (
        <>
          <CapFields server={server} first={budget as Settings} />
          <label key={shop.id} class="check">
            <input
              name="images"
              type="checkbox"
              disabled={!shop.picturesAllowed}
              defaultChecked={shop.picturesAllowed && Boolean(images)}
            />
            <span>
              The model sees product pictures.
              {!shop.picturesAllowed && (
                <span class="muted">
                  {" "}This shop's are elsewhere: they need the server's --fetch-pictures or --data.
                </span>
              )}
            </span>
          </label>
          <p class="muted">
            The estimate pays for a pilot of about 20 agents and 4 rounds. You are asked before the run starts.
          </p>
        </>
      )}
      <Field label="Pace">
        <select name="pace">
          {Object.entries(PACES).map(([name, seconds]) => (
            <option key={name} value={seconds} selected={seconds === (copy?.paceSeconds ?? 1) || undefined}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <label class="check">
        <input name="social" type="checkbox" defaultChecked={Boolean(enabled)} /> Agents chat, post and stream
      </label>
      <label class="check">
        <input name="paused" type="checkbox" /> Start paused
      </label>
      <MoreSettings first={{ ...others, mind: mindSettings, social }} />
    </StartForm>
  );
}
