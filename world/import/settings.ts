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
    customer: column("who bought, in the order file"),
    product: column("the id, SKU or title of what was bought, in the order file"),
    order: column("the number shared by the lines of one order"),
    date: column("when an order was placed"),
    quantity: column("the units bought"),
    paid: column("the unit price paid"),
    total: column("the amount paid for a whole line; used where there is no unit price"),
    status: column("an order line's status, such as cancelled"),
  }).prefault({}).describe("Column names, where the usual ones are not used; none leaves a field unread"),
  decimalMark: z.enum(["auto", "point", "comma"]).default("auto")
    .describe("Whether 1.234 (point) or 1,234 (comma) is a little over one; auto goes by the file's other numbers"),
  dateOrder: z.enum(["auto", "dmy", "mdy", "ymd"]).default("auto")
    .describe("The order of day, month and year in a date such as 01/02/03; auto goes by the file's other dates"),
  encoding: z.string().default("utf-8")
    .describe("The encoding of CSV and TSV files, such as windows-1252 or utf-16"),
  unreadable: z.enum(["stop", "blank"]).default("stop")
    .describe("Whether a number or date that cannot be read stops the import or counts as missing"),
  minMatchRate: z.number().min(0).max(1).default(0.75)
    .describe("The least share of order lines that must name a product in the product file"),
});

export type ImportSettings = z.infer<typeof importSettings>;
