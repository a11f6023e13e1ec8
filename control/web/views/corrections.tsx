import type { VNode } from "preact";
import type { FileReport } from "../../../world/import/import_report.ts";
import { NO_COLUMN } from "../../../world/import/layout.ts";
import { importSettings } from "../../../world/import/settings.ts";
import type { ColumnChoice } from "../../http/schemas.ts";
import { Field, NumberField, numberIn, type Values } from "../controls.tsx";
import { sentence } from "../format.ts";
import type { Settings } from "./start_form.tsx";

const COLUMN = "column ";
const CHOICES = {
  dateOrder: ["A date such as 01/02/03", { dmy: "Day first", mdy: "Month first", ymd: "Year first" }],
  decimalMark: ["A little over one", { point: "1.234", comma: "1,234" }],
  discountAs: ["A discount of 10", { amount: "Money off", percent: "Percent off", fraction: "0.1 is a tenth" }],
  unreadable: ["An unreadable cell", { stop: "Stops the import", blank: "Counts as missing" }],
} as const;
const TEXTS = {
  currency: "Currency, such as USD",
  encoding: "Encoding, such as shift_jis",
  purchaseEvent: "A log's word for a purchase",
};

interface CorrectionsProps {
  columns: ColumnChoice[];
  /** The `import` settings so far. */
  given: Settings;
  /** What was read, if anything could be. */
  files: FileReport[];
}

/** The fields of a form for a shop's `import` settings. */
export function Corrections({ columns, given, files }: CorrectionsProps): VNode {
  const chosen = given.columns as Values ?? {};
  const options = (choices: [string, string][], value: unknown): VNode[] =>
    choices.map(([key, name]) => <option key={key} value={key} selected={key === value || undefined}>{name}</option>);
  return (
    <div class="stack">
      {Array.from(Map.groupBy(columns, ({ of }) => of), ([of, own]) => (
        <div key={of} class="stack">
          <h3>In the {of}</h3>
          <div class="grid">
            {own.map(({ field, meaning, headers }) => {
              const read = files.find(({ role, columns }) =>
                (role === "products") === (of === "products") && role !== "prices" && columns[field]
              )
                ?.columns[field];
              const automatic = chosen[field] || !files.length ? "Automatic" : read ? `${read} (found)` : "Not found";
              const choices = headers.map((header): [string, string] => [header, header]);
              return (
                <Field key={field} label={`${sentence(meaning)} (${field})`}>
                  <select name={COLUMN + field}>
                    {options([["", automatic], ...choices, [NO_COLUMN, "Leave unread"]], chosen[field])}
                  </select>
                </Field>
              );
            })}
          </div>
        </div>
      ))}
      <h3>In all files</h3>
      <div class="grid">
        {Object.entries(CHOICES).map(([key, [label, choices]]) => (
          <Field key={key} label={label}>
            <select name={key}>{options([["", "Automatic"], ...Object.entries(choices)], given[key])}</select>
          </Field>
        ))}
        {Object.entries(TEXTS).map(([key, label]) => (
          <Field key={key} label={label}>
            <input name={key} placeholder="Automatic" defaultValue={String(given[key] ?? "")} />
          </Field>
        ))}
        <NumberField
          label="Least share of lines matched (minMatchRate)"
          name="minMatchRate"
          first={given.minMatchRate}
          min={0}
          max={1}
          step="any"
          otherwise={String(importSettings.parse({}).minMatchRate)}
        />
      </div>
    </div>
  );
}

/** The `import` settings that such a form holds. */
export function correctionsIn(values: Values): Settings {
  const given = Object.entries(values).filter(([, value]) => value);
  const columns = given.filter(([key]) => key.startsWith(COLUMN)).map((
    [key, value],
  ) => [key.slice(COLUMN.length), value]);
  return {
    ...Object.fromEntries(given.filter(([key]) => key in importSettings.shape)),
    minMatchRate: numberIn(values.minMatchRate),
    columns: Object.fromEntries(columns),
  };
}
