/// <reference lib="dom" />
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { FileReport, ImportReport } from "../../../world/import/import_report.ts";
import { shopFiles } from "../../../world/settings/shop_name.ts";
import type { ShopDetails } from "../../http/schemas.ts";
import { send } from "../api.ts";
import { Fault, Form, type Values, Waiting } from "../controls.tsx";
import { count, money, percent } from "../format.ts";
import { useFetched } from "../hooks.ts";
import { Card, Facts, Notes, Tiles } from "../panels/card.tsx";
import { Corrections, correctionsIn } from "./corrections.tsx";
import { JobList } from "./job_list.tsx";
import { preferShop } from "./section.tsx";
import { StartForm } from "./start_form.tsx";

const ROWS_NAMED = 5;

/** What was read from a shop's files, and the way on from there. */
export function ShopView({ id }: { id: string }): VNode {
  const [edits, setEdits] = useState(0);
  const loaded = useFetched<ShopDetails>(`/shops/${id}`, edits);
  useEffect(() => preferShop(id), []);
  if (!loaded.data) return <Waiting on={loaded} />;
  const shop = loaded.data;
  const { report } = shop;
  const correct = (values: Values) =>
    send("PATCH", `/shops/${id}`, { import: correctionsIn(values) }).then(() => setEdits(edits + 1));
  return (
    <>
      <header class="row apart">
        <div>
          <h1>{shop.name}</h1>
          <p class="muted">
            {report.builtIn
              ? "Invented, and written by a model."
              : "Check these totals against your shop's own reports."}
            {report.dateRange && ` The orders are from ${report.dateRange.join(" to ")}.`}
          </p>
        </div>
        <div class="row">
          <a class="button primary" href="#/experiments">Ask a question</a>
          <a class="button" href="#/forecasts">Forecast</a>
          <a class="button" href="#/runs">Watch a run</a>
        </div>
      </header>
      <Fault message={loaded.fault} />
      <Tiles
        figures={{
          Revenue: report.revenue === null ? "Unknown" : money(report.revenue, report.currency, 2),
          Orders: count(report.orders),
          "Order lines": count(report.purchases),
          Units: count(report.units),
          Customers: count(report.customers),
          Products: count(report.products),
        }}
      />
      <Notes notes={gapsOf(report)} />
      <div class="halves top">
        <Card
          title="How far to trust it"
          note="A backtest hides the last four weeks of orders, forecasts them, and scores the agents beside simple rules."
        >
          <StartForm
            kind="validation"
            shop={shop}
            submit="Run the backtest"
            disabled={report.purchases === 0}
            requestOf={() => ({
              settings: { mind: "local" },
              query: { name: `Backtest of ${shop.name}`.slice(0, 200) },
            })}
          />
        </Card>
        <JobList kind="validation" shopId={id} />
      </div>
      <div class="halves top">{report.files.map((file) => <FileCard key={file.path} {...file} />)}</div>
      {shop.added && (
        <Card
          title="Correct a column"
          note="The files are read again. Earlier results keep their figures, and are marked as out of date."
        >
          <details>
            <summary>Columns, dates and numbers</summary>
            <Form submit="Read again" onSubmit={correct}>
              <Corrections
                key={JSON.stringify(shop.import)}
                columns={shop.columns}
                given={shop.import}
                files={report.files}
              />
            </Form>
          </details>
        </Card>
      )}
    </>
  );
}

function gapsOf({ missing, products, purchases, matchRate, guests }: ImportReport): string[] {
  const lack = (amount: number, all: number, noun: string, sentence: string) =>
    amount > 0 && `${amount === all ? "All" : `${count(amount)} of the`} ${count(all)} ${noun} ${sentence}`;
  return [
    matchRate !== null && matchRate < 1 && `${percent(matchRate)} of the order lines name a known product.`,
    lack(missing.prices, products, "products", "lack a price, and count for no revenue."),
    lack(missing.costs, products, "products", "lack a cost, and count for no profit."),
    lack(missing.titles, products, "products", "lack a title."),
    lack(missing.categories, products, "products", "lack a category."),
    lack(missing.dates, purchases, "order lines", "lack a date."),
    lack(missing.pricesPaid, purchases, "order lines", "lack the price paid."),
    guests > 0 && `${count(guests)} of the customers are guests' single orders.`,
  ].filter((gap) => typeof gap === "string");
}

function FileCard({ role, path, format, columns, unusedColumns, remarks, read, kept, reasons }: FileReport): VNode {
  const fates = { "Folded into others": reasons.folded, Skipped: reasons.skipped, "With a gap": reasons.blanked };
  const listed = Object.entries(fates).map(([fate, groups]) => [
    fate,
    groups.length > 0 && groups.map(({ reason, count: total, rows }) => (
      <p key={reason}>
        {count(total)}: {reason}{" "}
        <span class="muted">(row {rows.slice(0, ROWS_NAMED).join(", ")}{total > ROWS_NAMED && "…"})</span>
      </p>
    )),
  ]);
  return (
    <Card title={shopFiles({ products: path })[0]} note={`Read as ${role} (${format}).`}>
      <Facts
        facts={{
          Rows: `${count(kept)} kept of ${count(read)}`,
          ...Object.fromEntries(listed),
          Columns: Object.entries(columns).map(([field, header]) => `${field} from “${header}”`).join(", "),
          "Not used": unusedColumns.join(", "),
        }}
      />
      <Notes notes={remarks} />
    </Card>
  );
}
