/// <reference lib="dom" />
import type { FunctionComponent, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Kind } from "../../http/kinds.ts";
import type { JobRequest, ServerSettings, ShopDetails, ShopSummary } from "../../http/schemas.ts";
import { Fault, Field, Waiting } from "../controls.tsx";
import { useFetched, usePolled } from "../hooks.ts";
import { Card } from "../panels/card.tsx";
import { AskForm } from "./ask_form.tsx";
import { pathOf } from "./job_header.tsx";
import { JobList } from "./job_list.tsx";
import { RunForm } from "./run_form.tsx";
import type { StartProps } from "./start_form.tsx";
import { ForecastForm, StudyForm } from "./task_forms.tsx";

type Started = Exclude<Kind, "validation">;

const SECTIONS: Record<Started, { title: string; about: string; Form: FunctionComponent<StartProps> }> = {
  experiment: {
    title: "Experiments",
    about: "Ask what a change would do. Each alternative is compared with changing nothing, many times over.",
    Form: AskForm,
  },
  forecast: { title: "Forecasts", about: "The next weeks' sales, by product and week.", Form: ForecastForm },
  run: {
    title: "Runs",
    about: "Start a society of shoppers, watch it, and step in to see what changes.",
    Form: RunForm,
  },
  study: { title: "Studies", about: "Ready-made experiments from the paper, with the local mind.", Form: StudyForm },
};
const SHOP_KEY = "lmagent shop";

/** Makes a shop the one that forms start with. */
export function preferShop(id: string): void {
  localStorage.setItem(SHOP_KEY, id);
}

/** The form that starts one of a kind, beside all that were started. The address may name one to `copy`. */
export function Section({ kind, query }: { kind: Started; query: URLSearchParams }): VNode {
  const { title, about } = SECTIONS[kind];
  const copied = query.get("copy");
  const copy = useFetched<JobRequest>(copied !== null && `${pathOf(kind, copied)}/request`);
  const shops = useFetched<ShopSummary[]>("/shops");
  return (
    <>
      <header>
        <h1>{title}</h1>
        <p class="muted">{about}</p>
      </header>
      <div class={kind === "experiment" ? "halves top" : "narrow-wide"}>
        <Card title={`New ${kind}`}>
          {!shops.data
            ? <Waiting on={shops} />
            : copied && !copy.data
            ? <Waiting on={copy} />
            : <ShopAndForm kind={kind} shops={shops.data} copy={copy.data} />}
        </Card>
        <JobList kind={kind} />
      </div>
    </>
  );
}

function ShopAndForm({ kind, shops, copy }: { kind: Started; shops: ShopSummary[]; copy?: JobRequest }): VNode {
  const wanted = copy ? copy.shopId : localStorage.getItem(SHOP_KEY);
  // A copy must not pass to another shop unnoticed.
  const [id, setId] = useState(shops.find(({ id }) => id === wanted)?.id ?? (copy?.shopId ? "" : shops[0].id));
  const server = usePolled<ServerSettings>("/settings");
  const shop = useFetched<ShopDetails>(id !== "" && `/shops/${id}`);
  const choose = (id: string): void => {
    preferShop(id);
    setId(id);
  };
  const { Form } = SECTIONS[kind];
  return (
    <>
      <Field label="Shop">
        <select value={id} onChange={(event) => choose(event.currentTarget.value)}>
          {!id && <option value="">Choose a shop</option>}
          {shops.map(({ id, name }) => <option key={id} value={id}>{name}</option>)}
        </select>
      </Field>
      {!id
        ? <Fault message="The server no longer has the shop that this was played on. Choose one for the copy." />
        : server.data && shop.data
        ? (
          <>
            <Fault message={shop.fault} />
            <fieldset disabled={shop.data.id !== id}>
              <Form server={server.data} shop={shop.data} copy={copy} />
            </fieldset>
          </>
        )
        : <Waiting on={shop.data ? server : shop} />}
    </>
  );
}
