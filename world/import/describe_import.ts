import type { FileReport, ImportReport } from "./import_report.ts";
import type { RowGroup } from "./ledger.ts";

/** How many items of a list are printed. */
const SHOWN = 8;

const count = (value: number) => value.toLocaleString("en-US");

/** The report as text for the terminal. */
export function describeImport(report: ImportReport): string {
  const { priceRange, dateRange, matchRate, guests } = report;
  const { dates, pricesPaid, ...ofProducts } = report.missing;
  const lacking = (amounts: Record<string, number>, total: number, what: string) =>
    Object.entries(amounts).filter(([, amount]) => amount)
      .map(([name, amount]) => `${name} for ${amount === total ? "all" : `${count(amount)} of the`} ${what}`);
  const missing = [
    ...lacking(ofProducts, report.products, "products"),
    ...lacking({ dates, "prices paid": pricesPaid }, report.purchases, "purchases"),
  ];
  const facts = {
    Shop: report.builtIn && "built in (fictional and model-written)",
    Products: count(report.products),
    Prices: priceRange && priceRange.map((price) => price.toFixed(2)).join(" to "),
    Customers: count(report.customers) + (guests ? `, of which ${count(guests)} are guests' single orders` : ""),
    Purchases: count(report.purchases),
    Dates: dateRange?.join(" to "),
    Matched: matchRate !== null && `${Math.floor(matchRate * 1000) / 10}% of order lines name a known product`,
    Missing: missing.join(`\n${" ".repeat(11)}`),
  };
  const summary = Object.entries(facts).filter(([, text]) => text).map(([name, text]) => name.padEnd(11) + text);
  return [...report.files.map(describeFile), summary.join("\n")].join("\n\n");
}

function describeFile(file: FileReport): string {
  const { role, path, format, columns, unusedColumns, read, kept, folded, skipped, reasons } = file;
  const unused = unusedColumns.slice(0, SHOWN).map((header) => JSON.stringify(header));
  const line = (fate: string) => ({ reason, count: total, rows }: RowGroup) => {
    const numbers = rows.slice(0, SHOWN).join(", ") + (total > SHOWN ? ", ..." : "");
    return `  ${fate} ${count(total)}: ${reason} (${total > 1 ? "rows" : "row"} ${numbers})`;
  };
  return [
    `Read ${role} from ${path} (${format})`,
    `  Columns: ${Object.entries(columns).map(([field, header]) => `${field}=${JSON.stringify(header)}`).join(", ")}`,
    ...unused.length ? [`  Not used: ${unused.join(", ")}${unusedColumns.length > SHOWN ? ", ..." : ""}`] : [],
    `  ${count(read)} rows: ${count(kept)} kept, ${count(folded)} folded, ${count(skipped)} skipped`,
    ...reasons.folded.map(line("Folded")),
    ...reasons.skipped.map(line("Skipped")),
    ...reasons.blanked.map(line("Missing")),
  ].join("\n");
}
