// Runs on a player's thread, since a large shop takes seconds to read.
import { dateOf, spanOf } from "../../world/calendar.ts";
import type { Product } from "../../world/catalogue.ts";
import { InputError } from "../../world/errors.ts";
import type { FileReport, ImportReport } from "../../world/import/import_report.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { readTable } from "../../world/import/read_table.ts";
import { importSettings, orderMapping, productMapping, transactionMapping } from "../../world/import/settings.ts";
import { segmentNamesOf } from "../../world/segments.ts";
import type { Settings } from "../../world/settings/scenario.ts";
import { mayBeRead } from "./allowed_files.ts";
import type { PictureSources } from "./policy.ts";
import type { ColumnChoice, FoundProduct } from "./schemas.ts";

export interface ShopReading {
  report: ImportReport;
  /** The first day of a run, where the orders have dates. */
  firstDay: string | null;
  /** Those that an offer can be for. */
  segments: string[];
  /** Whether every picture may be shown to a model. */
  picturesAllowed: boolean;
  /** Best sellers first. */
  products: (FoundProduct & { category: string })[];
}

export async function readShop(settings: Settings, pictures: PictureSources): Promise<ShopReading> {
  const shop = await loadShop(settings);
  const { report, products, orders } = shop;
  const sales = new Int32Array(products.length);
  for (const product of orders.product) sales[product]++;
  const span = spanOf(orders);
  return {
    report,
    firstDay: span && (settings.from ?? dateOf(span.end)),
    segments: segmentNamesOf(shop),
    picturesAllowed: !pictureRefusal(products, pictures),
    products: [...products.keys()].sort((a, b) => sales[b] - sales[a]).map((at) => {
      const { id, title, category, priceCents } = products[at];
      return { product_id: id, title, category, price: priceCents && priceCents / 100 };
    }),
  };
}

/**
 * Each field that could be read from a shop's files, with the headers to choose from.
 * @param read What was read. Where nothing could be, the headers are looked for alone.
 */
export async function columnChoices(settings: Settings, read: FileReport[]): Promise<ColumnChoice[]> {
  const { products, orders = [], import: given } = settings;
  const headersOf = async (path: string): Promise<string[]> => {
    const file = read.find((file) => file.path === path);
    if (file) return [...Object.values(file.columns), ...file.unusedColumns];
    return await readTable(path, { what: "columns", layouts: [{ columns: {} }] }, given).then(
      ({ unused }) => unused,
      () => [],
    );
  };
  const files = [
    { of: "products" as const, paths: products ? [products] : [], mapping: productMapping },
    { of: "orders" as const, paths: [orders].flat(), mapping: products ? orderMapping : transactionMapping },
  ];
  const { shape } = importSettings.shape.columns.unwrap();
  const choices: ColumnChoice[] = [];
  for (const { of, paths, mapping } of files) {
    const headers = new Set<string>();
    for (const path of paths) for (const header of await headersOf(path)) headers.add(header.trim());
    for (const field of headers.size ? Object.keys(mapping(given)) : []) {
      const meaning = shape[field as keyof typeof shape].description!.replace("The column that holds ", "");
      choices.push({ of, field, meaning, headers: [...headers] });
    }
  }
  return choices;
}

/** A products file can name any file or address as a picture, which would then be read and sent to the model. */
export function pictureRefusal(products: Product[], { folders, urls }: PictureSources): InputError | undefined {
  for (const { id, image } of products) {
    if (!image) continue;
    const isUrl = /^https?:/i.test(image);
    if (isUrl ? urls : mayBeRead(folders, image)) continue;
    return new InputError(
      `The picture of product ${JSON.stringify(id)} is outside the server's folders: go without pictures ` +
        `(mind.images: false), or start the server with ${isUrl ? "--fetch-pictures" : "its folder as --data"}.`,
    );
  }
}
