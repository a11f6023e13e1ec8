import { dateOf, dayOf } from "../calendar.ts";
import type { PriceCalendar, Product } from "../catalogue.ts";
import { badCell, isBlank, parseFlag, refuseRoundedIds } from "./cells.ts";
import { settleCurrency } from "./currency.ts";
import { moveColumn } from "./edit_table.ts";
import { type FileReport, reportFile } from "./import_report.ts";
import { CURRENCY, PRODUCT_ID, PRODUCT_TITLE, SALE_ENDS, SALE_PRICE, SALE_STARTS, SKU } from "./layouts/names.ts";
import { type Period, stepsOf } from "./price_steps.ts";
import { type Catalogue, findProduct, UNPUBLISHED, WHY_UNFOUND } from "./product_index.ts";
import { readDates } from "./read_dates.ts";
import { PRICE, readNumbers, toCents } from "./read_numbers.ts";
import { cannotRead, readTable, requireColumn, type Table } from "./read_table.ts";
import type { ImportSettings } from "./settings.ts";

const OFFER_PRICE = `${SALE_PRICE} discountedprice`;

const COLUMNS = {
  product: `${PRODUCT_ID} product item handle`,
  sku: SKU,
  title: `${PRODUCT_TITLE} title name`,
  id: "id",
  date:
    "date startdate validfrom effectivedate effectivefrom pricedate weekstart from fromdate datefrom start starts " +
    "startsat day week",
  saleStart: SALE_STARTS,
  price: "price unitprice newprice sellprice sellingprice priceusd priceeur pricegbp currentprice shelfprice " +
    `actualprice finalprice regularprice listprice baseprice ${OFFER_PRICE}`,
  salePrice: OFFER_PRICE,
  end: `enddate validto validuntil effectiveto to todate dateto until end ends endsat ${SALE_ENDS}`,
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
  if (!columns.date) moveColumn(table, "saleStart", "date");
  for (const field of ["date", "price"] as const) requireColumn(table, field, advice);
  refuseSecondPrice(table);
  refuseRoundedIds(table, ["product", "sku", "id"]);
  const currency = settleCurrency(table, ["price", "salePrice"]);
  const { day, start, end, priceCents, regularCents, featured } = readValues(table);
  const product = table.rows.map((_, row) => findProduct(catalogue, table, row));
  // A catalogue made from the orders before `from` cannot know the products that came later.
  requireMatches(table, product, (row) => !(from && catalogue.fromOrders) || day[row] < dayOf(from));

  const kept: number[] = [];
  // Of rows that begin together, the shorter is an offer within the longer.
  const inOrder = (a: number, b: number) => day[a] - day[b] || product[a] - product[b] || end[b] - end[a] || 0;
  for (const row of [...product.keys()].sort(inOrder)) {
    const last = kept.at(-1) ?? -1;
    if (product[row] < 0) ledger.note("skipped", WHY_UNFOUND[product[row]], table.rows[row]);
    else if (product[last] !== product[row] || day[last] !== day[row] || end[last] !== end[row]) kept.push(row);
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
  const periodsOf = (row: number): Period[] => {
    const own = { day: start[row], end: end[row], priceCents: priceCents[row], featured: featured[row] };
    // The regular price beside a sale's outlasts the sale.
    return regularCents[row]
      ? [{ day: day[row], end: Infinity, priceCents: regularCents[row], featured: 0 }, own]
      : [own];
  };
  const steps = [...Map.groupBy(kept, (row) => product[row])].flatMap(([product, rows]) =>
    stepsOf(
      rows.flatMap(periodsOf).sort((a, b) => a.day - b.day),
      (day) => listPriceOf(table, catalogue.products[product], day),
    )
      .map(({ day, priceCents, featured }) => ({ product, day, priceCents, featured }))
  ).sort((a, b) => a.day - b.day || a.product - b.product);
  const calendar = {
    product: Int32Array.from(steps, (step) => step.product),
    day: Int32Array.from(steps, (step) => step.day),
    priceCents: Float64Array.from(steps, (step) => step.priceCents),
    featured: Uint8Array.from(steps, (step) => step.featured),
  };
  return { calendar, file: reportFile(table, "prices", kept.length, currency) };
}

/** Where the only price that is read is the regular one, another price beside it is likely what was charged. */
function refuseSecondPrice(table: Prices): void {
  const { columns, headers, unused, wanted } = table;
  const other = unused.find((header) => /price/i.test(header) && !/cost|purchase|date|id$/i.test(header));
  if (!other || columns.salePrice || wanted.mapping?.price || !/regular|list|base/i.test(headers.price!)) return;
  throw cannotRead(table, `it has both "${headers.price}" and "${other}"; name the one that is charged "price"`);
}

/**
 * By row. `start` is the first day of `priceCents`, which for a sale may come after `day`. `end` is the day after its
 * last, and `regularCents` is 0 unless the row has a sale price beside it.
 */
type Values = Record<"day" | "start" | "end" | "priceCents" | "regularCents" | "featured", Float64Array>;

/** A gap would let the price before it run on, so only an end or a sale price may be missing. */
function readValues(table: Prices): Values {
  const { columns } = table;
  // Databases write an open end as the year 9999.
  columns.end &&= columns.end.map((cell) => /\b9999\b/.test(cell) ? "" : cell);
  const lenient = { ...table, settings: { ...table.settings, unreadable: "blank" as const } };
  const dates = ["date", "saleStart", "end"] as const;
  const [day, saleStart, last] = dates.map((field) => readDates(lenient, field, { alike: [...dates] }).map(Math.floor));
  const { price, salePrice } = readNumbers(lenient, { price: PRICE, salePrice: PRICE });
  // Exports write no sale as a blank or as zero.
  const onSale = (row: number) => /[1-9]/.test(columns.salePrice?.[row] ?? "");
  const priceCents = price.map((regular, row) => toCents(onSale(row) ? salePrice[row] : regular));
  const start = day.map((first, row) => {
    if (isBlank(columns.saleStart?.[row] ?? "") || (columns.salePrice && !onSale(row))) return first;
    if (Number.isNaN(saleStart[row])) throw badCell(table, "saleStart", row, "is not a date such as 2024-01-31");
    return Math.max(first, saleStart[row]);
  });
  const featured = start.map((first, row) => {
    if (Number.isNaN(first)) throw badCell(table, "date", row, "is not a date such as 2024-01-31");
    if (!isBlank(columns.end?.[row] ?? "") && !(last[row] >= first)) {
      throw badCell(table, "end", row, "is not a date on or after the row's first day");
    }
    const isMissing = !(priceCents[row] > 0);
    // Until a sale starts, the regular price is the one charged.
    if (isMissing || (first > day[row] && !(price[row] > 0))) {
      const field = isMissing && onSale(row) ? "salePrice" : "price";
      throw badCell(table, field, row, "is not a price above 0; correct or delete the row");
    }
    const cell = columns.featured?.[row] ?? "";
    const flag = !isBlank(cell) && parseFlag(cell);
    if (flag === undefined) throw badCell(table, "featured", row, "is not true or false");
    return +flag;
  });
  const end = last.map((day) => Number.isNaN(day) ? Infinity : day + 1);
  return {
    day,
    start,
    end,
    priceCents,
    regularCents: price.map((regular, row) => onSale(row) && toCents(regular) || 0),
    featured,
  };
}

function listPriceOf(table: Prices, { id, priceCents }: Product, day: number): number {
  if (priceCents) return priceCents;
  throw cannotRead(
    table,
    `it leaves ${JSON.stringify(id)} without a price from ${dateOf(day)}; ` +
      "add a row for that day, or give the product a price in the product file",
  );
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
