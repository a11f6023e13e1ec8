/// <reference lib="dom" />
import type { VNode } from "preact";
import { toCsv } from "../../../analysis/tables/csv.ts";
import type { Row } from "../../../analysis/tables/open_run.ts";
import { download, saveFile } from "../api.ts";
import { Field, Form } from "../controls.tsx";
import { Card } from "../panels/card.tsx";

export function Downloads({ path, tables }: { path: string; tables: string[] }): VNode {
  const save = ({ table, format }: Record<string, string>) =>
    download(`${path}/tables/${table}?format=${format}`, `${table}.${format}`);
  return (
    <Card title="Download a table" note="Parquet is much smaller, and pandas and R read it.">
      <Form submit="Download" onSubmit={save}>
        <div class="fields">
          <Field label="Table">
            <select name="table">
              {tables.map((name) => <option key={name} selected={name === "purchases" || undefined}>{name}</option>)}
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

/** A button that saves these rows. */
export function DownloadRows({ name, rows }: { name: string; rows: object[] }): VNode {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  return (
    <button
      type="button"
      onClick={() => saveFile(`${name}.csv`, toCsv(columns, rows as Row[]))}
    >
      {name}.csv
    </button>
  );
}

/** A button that saves the table before it, as it is shown. */
export function DownloadShownTable(): VNode {
  const save = (button: HTMLButtonElement): void => {
    const [head, ...rows] = [...button.parentElement!.querySelectorAll("tr")].map((row) =>
      [...row.cells].map(({ textContent }) => textContent)
    );
    const plain = (text: string): unknown =>
      /^[+-]?(0|[1-9][\d,]*)(\.\d+)?$/.test(text) ? Number(text.replaceAll(",", "")) : text;
    const records = rows.map((cells) => Object.fromEntries(head.map((name, at) => [name, plain(cells[at] ?? "")])));
    saveFile(`${button.closest("section")!.ariaLabel}.csv`, toCsv(head, records));
  };
  return <button type="button" class="quiet" onClick={(event) => save(event.currentTarget)}>Download CSV</button>;
}
