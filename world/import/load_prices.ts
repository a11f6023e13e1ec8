import { dateOf, dayOf } from "../calendar.ts";
import type { PriceCalendar } from "../catalogue.ts";
import { badCell, isBlank, parseFlag, refuseRoundedIds } from "./cells.ts";
import { settleCurrency } from "./currency.ts";
import { type FileReport, reportFile } from "./import_report.ts";
import { CURRENCY, PRODUCT_ID, PRODUCT_TITLE, SKU } from "./layouts/names.ts";
import { type Catalogue, findProduct, UNPUBLISHED, WHY_UNFOUND } from "./product_index.ts";
import { readDates } from "./read_dates.ts";
import { PRICE, readNumbers, toCents } from "./read_numbers.ts";
import { cannotRead, readTable, requireColumn, type Table } from "./read_table.ts";
import type { ImportSettings } from "./settings.ts";

const COLUMNS = {
  product: `${PRODUCT_ID} product item handle`,
  sku: SKU,
  title: `${PRODUCT_TITLE} title name`,
  id: "id",
  date: "date startdate validfrom effectivedate effectivefrom pricedate weekstart from day week",
  price: "price unitprice newprice saleprice sellprice sellingprice priceusd priceeur pricegbp",
  salePrice: "saleprice promoprice promotionalprice specialprice discountedprice",
  end: "enddate validto validuntil effectiveto to until",
  featured: "featured isfeatured feature advertised promoted mailer",
  currency: CURRENCY,
};

type Prices = Table<keyof typeof COLUMNS>;

/** Reads a price calendar. All its rows are kept, whether before or after `from`. */
export async function loadPrices(
  path: string,
  catalogue: Catalogue,
  settings?: ImportSettings,
  from?: string,
): Promise<{ calendar: PriceCalendar; file: FileReport }> {
  const table = await readTable(path, { what: "prices", layouts: [{ columns: COLUMNS }] }, settings);
  const { columns, ledger } = table;
  const advice = "expected product_id, date and price";
  // Beside a product's SKU or title, a bare id is more likely the row's own.
  if (!(columns.product ?? columns.sku ?? columns.title)) {
    columns.product = columns.id ?? requireColumn(table, "product", advice);
  }
  for (const field of ["date", "price"] as const) requireColumn(table, field, advice);
  refuseRoundedIds(table, ["product", "sku", "id"]);
  columns.salePrice?.forEach((cell, row) => {
    // Exports write no sale as a blank or as zero.
    if (/[1-9]/.test(cell)) columns.price![row] = cell;
  });
  if (columns.end) {
    ledger.remark(
      `did not use "${table.headers.end}": a price holds until its product's next row, so add one where an offer ends`,
    );
  }
  const currency = settleCurrency(table, ["price"]);
  const { day, priceCents, featured } = readValues(table);
  const product = table.rows.map((_, row) => findProduct(catalogue, table, row));
  // A catalogue made from the orders before `from` cannot know the products that came later.
  requireMatches(table, product, (row) => !(from && catalogue.fromOrders) || day[row] < dayOf(from));

  const kept: number[] = [];
  for (const row of [...product.keys()].sort((a, b) => day[a] - day[b] || product[a] - product[b])) {
    const last = kept.at(-1) ?? -1;
    if (product[row] < 0) ledger.note("skipped", WHY_UNFOUND[product[row]], table.rows[row]);
    else if (product[last] !== product[row] || day[last] !== day[row]) kept.push(row);
    else if (priceCents[last] === priceCents[row] && featured[last] === featured[row]) {
      ledger.note("folded", "repeat of a price", table.rows[row]);
    } else {
      throw cannotRead(
        table,
        `rows ${table.rows[last]} and ${table.rows[row]} give ${JSON.stringify(catalogue.products[product[row]].id)} ` +
          `two ${priceCents[last] === priceCents[row] ? "values of featured" : "prices"} on ${dateOf(day[row])}; ` +
          "keep one row a day for a product and its variants",
      );
    }
  }
  const calendar = {
    product: Int32Array.from(kept, (row) => product[row]),
    day: Int32Array.from(kept, (row) => day[row]),
    priceCents: Float64Array.from(kept, (row) => priceCents[row]),
    featured: Uint8Array.from(kept, (row) => featured[row]),
  };
  return { calendar, file: reportFile(table, "prices", kept.length, currency) };
}

/** A gap would let the price before it run on, so nothing may be missing. */
function readValues(table: Prices): { day: Float64Array; priceCents: Float64Array; featured: number[] } {
  const lenient = { ...table, settings: { ...table.settings, unreadable: "blank" as const } };
  const day = readDates(lenient, "date").map(Math.floor);
  const priceCents = readNumbers(lenient, { price: PRICE }).price.map(toCents);
  const featured = table.rows.map((_, row) => {
    if (Number.isNaN(day[row])) throw badCell(table, "date", row, "is not a date such as 2024-01-31");
    if (!(priceCents[row] > 0)) throw badCell(table, "price", row, "is not a price above 0; correct or delete the row");
    const cell = table.columns.featured?.[row] ?? "";
    const flag = !isBlank(cell) && parseFlag(cell);
    if (flag === undefined) throw badCell(table, "featured", row, "is not true or false");
    return +flag;
  });
  return { day, priceCents, featured };
}

function requireMatches(table: Prices, product: number[], counts: (row: number) => boolean): void {
  const isKnown = (row: number) => product[row] >= 0 || product[row] === UNPUBLISHED;
  const counted = [...product.keys()].filter(counts);
  const rows = counted.length ? counted : [...product.keys()];
  const matched = rows.filter(isKnown).length;
  if (matched >= table.settings.minMatchRate * rows.length) return;
  throw cannotRead(
    table,
    `only ${matched} of ${rows.length} rows name a product of the shop (row ${
      table.rows[rows.find((row) => !isKnown(row))!]
    } is the first that does not); use the ids or SKUs of the shop's other files, or lower import.minMatchRate`,
  );
}
