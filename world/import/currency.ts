import { InputError } from "../errors.ts";
import { isBlank } from "./cells.ts";
import { type Dated, dropRows } from "./edit_table.ts";
import { currencyIn } from "./read_numbers.ts";
import { cannotRead } from "./read_table.ts";

const CODES = new Set(Intl.supportedValuesOf("currency"));

/** Whether two codes or signs can be one currency, as USD and $ can. */
function agree(a: string, b: string): boolean {
  if (a === b || (CODES.has(a) && CODES.has(b))) return a === b;
  // Letters such as "Fr." or "Rs" are written in too many ways to contradict a code.
  const [code, other] = CODES.has(a) ? [a, b] : [b, a];
  if (!CODES.has(code)) return a.endsWith(b) || b.endsWith(a);
  const sign = /\p{Sc}/u.exec(other)?.[0];
  const written = new Intl.NumberFormat("en", { style: "currency", currency: code, currencyDisplay: "narrowSymbol" });
  return !sign || written.format(0).includes(sign);
}

/** The currencies that differ, with a code standing for the signs that fit it. */
function distinct(currencies: Iterable<string>): string[] {
  const codesFirst = [...currencies].filter(Boolean).sort((a, b) => +CODES.has(b) - +CODES.has(a));
  return codesFirst.filter((currency, at) => !codesFirst.slice(0, at).some((other) => agree(other, currency)));
}

/**
 * The currency that a table's amounts are in, if their header, a `currency` column or their signs name one. A mix is
 * refused, unless the settings choose one: rows in the others are then left out.
 */
export function settleCurrency<Field extends string>(
  table: Dated<Field | "currency">,
  amounts: Field[],
): string | undefined {
  const { columns, headers, rows } = table;
  const fields = amounts.filter((field) => columns[field]);
  if (!fields.length) return;
  // Amounts under "Price (USD)" have been converted, whatever currency the buyer paid in.
  const inHeader = fields.map((field) => currencyInHeader(headers[field]!)).find(Boolean);
  const named = rows.map((_, row) => {
    const stated = columns.currency?.[row] ?? "";
    let currency = inHeader ?? (isBlank(stated) ? "" : stated.slice(0, 20).toUpperCase());
    for (const field of fields) currency ||= currencyIn(columns[field]![row]);
    return currency;
  });
  const all = new Set(named);
  const found = distinct(all);
  const chosen = table.settings.currency?.toUpperCase();
  if (!chosen && found.length > 1) {
    const places = found.slice(0, 6).map((currency) => `${currency} (row ${rows[named.indexOf(currency)]})`);
    throw cannotRead(
      table,
      `it has amounts in ${places.join(" and ")}, which are not converted; ` +
        `keep the rows of one currency with import.currency=${found[0]}`,
    );
  }
  if (!chosen) return found[0];
  const others = new Set([...all].filter((currency) => currency && !agree(currency.toUpperCase(), chosen)));
  dropRows(table, (row) => others.has(named[row]) && "in another currency");
  if (table.rows.length || !others.size) return chosen;
  throw cannotRead(table, `none of its amounts is in ${chosen}, which import.currency asks for, but in ${found[0]}`);
}

function currencyInHeader(header: string): string | undefined {
  const word = /(?:[_ ([])([a-z]{3})[)\]]?$/i.exec(header)?.[1] ?? "";
  // In lower case, most codes could be words: "price_all", "total_top".
  const code = /^(usd|eur|gbp|jpy|inr|chf|aud|brl|cny)$/i.test(word) ? word.toUpperCase() : word;
  return CODES.has(code) ? code : /\p{Sc}/u.exec(header)?.[0];
}

/** The one currency of a shop's files, given as paths with what each names. */
export function sharedCurrency(files: [path: string, currency: string | undefined][]): string | undefined {
  const found = distinct(files.map(([, currency]) => currency ?? ""));
  if (found.length < 2) return found[0];
  const places = found.map((currency) =>
    `${JSON.stringify(files.find((file) => file[1] === currency)![0])} is in ${currency}`
  );
  throw new InputError(`Cannot read the shop: ${places.join(" but ")}; give files in one currency.`);
}
