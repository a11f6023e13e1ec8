import type { VNode } from "preact";
import { VIEWS } from "../../../analysis/tables/views.ts";
import { download } from "../api.ts";
import { Field, Form } from "../controls.tsx";
import { Card } from "../panels/card.tsx";

export const STORED_TABLES = [
  "purchases",
  "events",
  "agents",
  "products",
  "edges",
  "memories",
  "rounds",
  "model_calls",
];

export function Downloads({ path }: { path: string }): VNode {
  const save = ({ table, format }: Record<string, string>) =>
    download(`${path}/tables/${table}?format=${format}`, `${table}.${format}`);
  return (
    <Card title="Download a table" note="Parquet is much smaller, and pandas and R read it.">
      <Form submit="Download" onSubmit={save}>
        <div class="fields">
          <Field label="Table">
            <select name="table">
              {[...STORED_TABLES, ...Object.keys(VIEWS)].map((name) => <option key={name}>{name}</option>)}
            </select>
          </Field>
          <Field label="Format">
            <select name="format">
              <option value="csv">CSV</option>
              <option value="parquet">Parquet</option>
            </select>
          </Field>
        </div>
      </Form>
    </Card>
  );
}
