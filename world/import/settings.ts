import { z } from "zod";

const column = (meaning: string) => z.coerce.string().optional().describe(`The column that holds ${meaning}`);

/** How to read the user's files. Only an unusual column name or a truly ambiguous value needs one of these. */
export const importSettings = z.strictObject({
  columns: z.strictObject({
    id: column("a product's id, in the product file"),
    title: column("a product's title"),
    category: column("a product's category, with > between levels"),
    brand: column("a product's brand"),
    description: column("a product's description"),
    price: column("a product's price, in the product file"),
    cost: column("what one unit costs the shop"),
    stock: column("the units on hand"),
    image: column("a picture's path or URL"),
    sku: column("a variant's SKU"),
    parent: column("the id or SKU of the product that a variant belongs to"),
    published: column("whether a product is on sale"),
    rating: column("a product's mean stars, from 1 to 5"),
    reviews: column("how many reviews a product has"),
    sold: column("the sales count that a product's page shows at the start"),
    availableFrom: column("the day on which a product goes on sale"),
    currency: column("the currency of an order's amounts"),
    customer: column("who bought, in the order file"),
    product: column("the id, SKU or title of what was bought, in the order file"),
    order: column("the number shared by the lines of one order"),
    date: column("when an order was placed"),
    quantity: column("the units bought"),
    paid: column("the unit price paid"),
    total: column("the amount paid for a whole line"),
    discount: column("what was taken off a line"),
    status: column("an order line's status, such as cancelled"),
    event: column("what happened, in a log of views, carts and purchases"),
    sequence: column("the place of an order among its customer's, where there are no dates"),
    stars: column("a review's stars, from 1 to 5"),
    segment: column("a customer's segment, in the order file"),
  }).prefault({}).describe("Column names, where the usual ones are not used; none leaves a field unread"),
  decimalMark: z.enum(["auto", "point", "comma"]).default("auto")
    .describe("Whether 1.234 (point) or 1,234 (comma) is a little over one; auto goes by the file's other numbers"),
  dateOrder: z.enum(["auto", "dmy", "mdy", "ymd"]).default("auto")
    .describe("The order of day, month and year in a date such as 01/02/03; auto goes by the file's other dates"),
  encoding: z.string().default("auto")
    .describe("The encoding of CSV and TSV files, such as shift_jis; auto tells UTF-8, UTF-16 and Windows-1252 apart"),
  currency: z.string().min(1).optional()
    .describe("The shop's currency, such as USD; rows in any other are left out"),
  discountAs: z.enum(["auto", "amount", "percent", "fraction"]).default("auto")
    .describe("Whether a discount of 10 is money off the line or a percentage, or 0.1 is a tenth"),
  purchaseEvent: z.coerce.string().optional()
    .describe("What an event log calls a purchase, where it is not a usual word"),
  unreadable: z.enum(["stop", "blank"]).default("stop")
    .describe("Whether a number or date that cannot be read stops the import or counts as missing"),
  minMatchRate: z.number().min(0).max(1).default(0.75)
    .describe("The least share of order lines that must name a product in the product file"),
});

export type ImportSettings = z.infer<typeof importSettings>;

type Mapping<Field extends keyof ImportSettings["columns"]> = Pick<ImportSettings["columns"], Field>;

const DESCRIBING = ["title", "category", "brand", "description", "cost", "image", "sku"] as const;
const OF_PRODUCTS = [
  ...DESCRIBING,
  "id",
  "price",
  "stock",
  "parent",
  "published",
  "rating",
  "reviews",
  "sold",
  "availableFrom",
] as const;
const OF_ORDERS = [
  "customer",
  "product",
  "order",
  "date",
  "quantity",
  "paid",
  "total",
  "discount",
  "currency",
  "status",
  "event",
  "sequence",
  "stars",
  "segment",
] as const;

function pick<Field extends keyof ImportSettings["columns"]>(
  { columns }: ImportSettings,
  fields: readonly Field[],
): Mapping<Field> {
  return Object.fromEntries(fields.map((field) => [field, columns[field]])) as Mapping<Field>;
}

/** The user's column names for a product file. */
export function productMapping(settings: ImportSettings): Mapping<typeof OF_PRODUCTS[number]> {
  return pick(settings, OF_PRODUCTS);
}

/** The user's column names for order files. */
export function orderMapping(settings: ImportSettings): Mapping<typeof OF_ORDERS[number]> {
  return pick(settings, OF_ORDERS);
}

/** The user's column names for order files that are the catalogue too. */
export function transactionMapping(settings: ImportSettings): ReturnType<typeof orderMapping> {
  const { product, id, paid, price } = settings.columns;
  return { ...pick(settings, [...OF_ORDERS, ...DESCRIBING]), product: product ?? id, paid: paid ?? price };
}
