/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ColumnChoice, ServerSettings, ShopDetails, ShopSummary } from "../../http/schemas.ts";
import { Refusal, send } from "../api.ts";
import { Fault, Field, Form, type Values, Waiting } from "../controls.tsx";
import { moment, sentence } from "../format.ts";
import { useFetched, usePolled } from "../hooks.ts";
import { Card } from "../panels/card.tsx";
import { Corrections, correctionsIn } from "./corrections.tsx";
import { JobList, Upkeep } from "./job_list.tsx";

const FILES = {
  products: "One row for each product. Without it, the orders name the products.",
  orders: "One or more files, with a row for each product in an order.",
  prices: "Optional: product_id, date and price, past and planned.",
};

export function ShopsView(): VNode {
  const shops = usePolled<ShopSummary[]>("/shops");
  const server = useFetched<ServerSettings>("/settings");
  return (
    <>
      <header>
        <h1>Shops</h1>
        <p class="muted">
          Add your shop's exports, see how well its agents predict your orders, and then ask what a change would do.
        </p>
      </header>
      <div class="halves top">
        <Card
          title="Add your shop"
          note="Shopify, WooCommerce or Amazon exports, or any table, as CSV, Excel, JSON or Parquet."
        >
          {server.data ? <UploadForm maxBytes={server.data.maxUploadBytes} /> : <Waiting on={server} />}
        </Card>
        <div class="stack">
          <Card title="All shops">
            {shops.data ? <Fault message={shops.fault} /> : <Waiting on={shops} />}
            <ul class="lines">
              {shops.data?.map(({ id, name, files, added }) => (
                <li key={id} class="entry">
                  <div>
                    <a href={`#/shops/${id}`}>{name}</a>
                    <p class="muted">
                      {[files.join(", ") || "Invented, to try things out", added && moment(added)].filter(Boolean).join(
                        " · ",
                      )}
                    </p>
                  </div>
                  {added && (
                    <Upkeep
                      path={`/shops/${id}`}
                      name={name}
                      lost="Its files go for good. Its runs and results stay."
                      onChange={shops.refresh}
                    />
                  )}
                </li>
              ))}
            </ul>
          </Card>
          <JobList kind="validation" />
        </div>
      </div>
    </>
  );
}

function UploadForm({ maxBytes }: { maxBytes: number }): VNode {
  const [columns, setColumns] = useState<ColumnChoice[]>();
  const limit = `${maxBytes / 1e6} MB`;
  async function upload(values: Values, form: HTMLFormElement): Promise<void> {
    const body = new FormData();
    for (const [key, value] of new FormData(form)) if (key === "name" || key in FILES) body.append(key, value);
    const bytes = [...body.values()].reduce((sum, value) => sum + ((value as File).size ?? 0), 0);
    if (bytes > maxBytes) {
      throw new Error(`These files hold more than ${limit}. Gzip them, or give them to the server as flags.`);
    }
    body.append("import", JSON.stringify(correctionsIn(values)));
    const { id } = await send<ShopDetails>("POST", "/shops", body).catch((error) => {
      if (error instanceof Refusal && error.body.columns) setColumns(error.body.columns);
      throw error;
    });
    location.hash = `/shops/${id}`;
  }
  return (
    <Form submit="Read the files" onSubmit={upload}>
      <Field label="Name">
        <input name="name" maxLength={200} placeholder="Optional" />
      </Field>
      {Object.entries(FILES).map(([role, hint]) => (
        <Field key={role} label={sentence(role)} hint={hint}>
          <input
            name={role}
            type="file"
            multiple={role === "orders"}
            onChange={() => setColumns(undefined)}
          />
        </Field>
      ))}
      <p class="muted">Drop each file on its field. Up to {limit} in all. They stay in the server's folder of runs.</p>
      {columns && (
        <details open>
          <summary>Say how to read the files</summary>
          <Corrections columns={columns} given={{}} files={[]} />
        </details>
      )}
    </Form>
  );
}
