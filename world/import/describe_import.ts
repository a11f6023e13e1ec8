import { basename } from "node:path";
import type { FileReport, ImportReport } from "./import_report.ts";
import type { RowGroup } from "./ledger.ts";
import { AFTER_THE_START } from "./orders/read_orders.ts";

/** How many items of a list are printed. */
const SHOWN = 8;

const count = (value: number) => value.toLocaleString("en-US");

/** The report as text for the terminal. */
export function describeImport(report: ImportReport): string {
  const { priceRange, dateRange, matchRate, guests, revenue, currency } = report;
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
    Orders: report.orders && count(report.orders),
    Purchases: count(report.purchases),
    Units: report.units && count(report.units),
    Revenue: revenue !== null &&
      `${revenue.toLocaleString("en-US", { minimumFractionDigits: 2 })} ${currency ?? ""}`.trim(),
    Dates: dateRange?.join(" to "),
    Matched: matchRate !== null && `${Math.floor(matchRate * 1000) / 10}% of order lines name a known product`,
    Missing: missing.join(`\n${" ".repeat(11)}`),
  };
  const summary = Object.entries(facts).filter(([, text]) => text).map(([name, text]) => name.padEnd(11) + text);
  return [...report.files.map(describeFile), summary.join("\n")].join("\n\n");
}

function describeFile(file: FileReport): string {
  const { role, path, format, columns, unusedColumns, read, kept, folded, skipped, reasons, remarks } = file;
  const unused = unusedColumns.slice(0, SHOWN).map((header) => JSON.stringify(header));
  const line = (fate: string) => ({ reason, count: total, rows }: RowGroup) => {
    const numbers = rows.slice(0, SHOWN).join(", ") + (total > SHOWN ? ", ..." : "");
    return `  ${fate} ${count(total)}: ${reason} (${total > 1 ? "rows" : "row"} ${numbers})`;
  };
  return [
    `Read ${role} from ${path} (${format})`,
    `  Columns: ${Object.entries(columns).map(([field, header]) => `${field}=${JSON.stringify(header)}`).join(", ")}`,
    ...unused.length ? [`  Not used: ${unused.join(", ")}${unusedColumns.length > SHOWN ? ", ..." : ""}`] : [],
    ...remarks.map((remark) => `  Note: ${remark}`),
    `  ${count(read)} rows: ${count(kept)} kept, ${count(folded)} folded, ${count(skipped)} skipped`,
    ...reasons.folded.map(line("Folded")),
    ...reasons.skipped.map(line("Skipped")),
    ...reasons.blanked.map(line("Missing")),
  ].join("\n");
}

/** Rows whose absence changes no figure, or that the user asked to leave out. */
const HARMLESS = ["empty row", "repeated header", "row of totals", "row of units", "comment", AFTER_THE_START];

/** One line on what was inferred, skipped or left unused, or nothing if none of that matters. */
export function describeLosses({ files, missing, products, purchases }: ImportReport): string | undefined {
  const lacks = {
    products: [missing.titles === products && "titles", missing.prices === products && "prices"],
    orders: [missing.dates === purchases && "dates", missing.pricesPaid === purchases && "prices"],
  };
  const losses = files.flatMap(({ role, path, columns, unusedColumns, remarks, reasons }) => {
    const lacking = (role === "products"
      ? lacks.products
      : role.endsWith("orders")
      ? [...lacks.orders, !columns.quantity && "quantities"]
      : []).filter(Boolean);
    const unused = unusedColumns.slice(0, SHOWN).map((header) =>
      JSON.stringify(header.slice(0, 40))
    ).join(", ");
    const groups = (all: RowGroup[]) =>
      all.filter(({ reason }) => !HARMLESS.includes(reason)).map((group) =>
        `${count(group.count)} ${group.count > 1 ? "rows" : "row"} (${group.reason})`
      ).join(", ");
    const [skipped, blanked] = [reasons.skipped, reasons.blanked].map(groups);
    const parts = [
      ...remarks,
      skipped && `skipped ${skipped}`,
      blanked && `left a gap in ${blanked}`,
      lacking.length && unused &&
      `found no ${lacking.join(" or ")}, and did not use ${unused}${unusedColumns.length > SHOWN ? ", ..." : ""}`,
    ].filter(Boolean);
    return parts.length ? [`In ${basename(path)}: ${parts.join("; ")}.`] : [];
  });
  return losses.length ? `${losses.join(" ")} \`inspect\` says more.`.replace(/[\s\p{Cc}]+/gu, " ") : undefined;
}
