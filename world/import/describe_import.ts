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
  const line = (fate: string) => ({ reason, count: total, rows }: RowGroup) => {
    const numbers = rows.slice(0, SHOWN).join(", ") + (total > SHOWN ? ", ..." : "");
    return `  ${fate} ${count(total)}: ${reason} (${total > 1 ? "rows" : "row"} ${numbers})`;
  };
  return [
    `Read ${role} from ${path} (${format})`,
    `  Columns: ${Object.entries(columns).map(([field, header]) => `${field}=${JSON.stringify(header)}`).join(", ")}`,
    ...unusedColumns.length ? [`  Not used: ${listUnused(file)}`] : [],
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
export function describeLosses(report: ImportReport): string | undefined {
  const losses = report.files.flatMap((file) => {
    const [skipped, blanked] = [file.reasons.skipped, file.reasons.blanked].map(describeGroups);
    const lacking = lackingFields(file, report).join(" or ");
    const parts = [
      ...file.remarks,
      skipped && `skipped ${skipped}`,
      blanked && `left a gap in ${blanked}`,
      lacking && file.unusedColumns.length && `found no ${lacking}, and did not use ${listUnused(file)}`,
    ].filter(Boolean);
    return parts.length ? [`In ${basename(file.path)}: ${parts.join("; ")}.`] : [];
  });
  return losses.length ? `${losses.join(" ")} \`inspect\` says more.`.replace(/[\s\p{Cc}]+/gu, " ") : undefined;
}

function describeGroups(groups: RowGroup[]): string {
  return groups.filter(({ reason }) => !HARMLESS.includes(reason))
    .map(({ reason, count: rows }) => `${count(rows)} ${rows > 1 ? "rows" : "row"} (${reason})`).join(", ");
}

/** What a simulation would want from this file, and has nothing of. */
function lackingFields({ role, columns }: FileReport, { missing, products, purchases }: ImportReport): string[] {
  const ofProducts = { titles: missing.titles === products, prices: missing.prices === products };
  const ofOrders = {
    dates: missing.dates === purchases,
    prices: missing.pricesPaid === purchases,
    quantities: !columns.quantity,
  };
  const lacks = role === "products" ? ofProducts : role.endsWith("orders") ? ofOrders : {};
  return Object.entries(lacks).filter(([, isLacking]) => isLacking).map(([name]) => name);
}

function listUnused({ unusedColumns }: FileReport): string {
  const shown = unusedColumns.slice(0, SHOWN).map((header) => JSON.stringify(header.slice(0, 60))).join(", ");
  return unusedColumns.length > SHOWN ? `${shown} and ${unusedColumns.length - SHOWN} more` : shown;
}
