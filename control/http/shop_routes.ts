import type { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { InputError } from "../../world/errors.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { importSettings } from "../../world/import/settings.ts";
import type { Jobs } from "./jobs.ts";
import { readBody } from "./read_body.ts";
import { conflict, tooMany } from "./refusals.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { addRoute } from "./route.ts";
import { type Found, label, MOST_FOUND, searchQuery, shopSummary } from "./schemas.ts";

export const MAX_UPLOAD_BYTES = 200_000_000;
export const MAX_ORDER_FILES = 20;
const UPLOADS_AT_ONCE = 2;

const file = z.instanceof(File, { error: "expected a file" }).meta({ type: "string", format: "binary" });
const upload = z.strictObject({
  name: label.optional(),
  products: file.optional(),
  orders: z.array(file).max(MAX_ORDER_FILES),
  prices: file.optional(),
  import: z.string().optional().describe("The scenario's `import` settings, as JSON."),
});

/** Adding shops, and seeing what was read from them. */
export function addShopRoutes(app: OpenAPIHono, jobs: Jobs): void {
  const { shops } = jobs;
  let uploads = 0;

  addRoute(app, "GET /api/shops", {
    summary: "Every shop; the first is that of a request that names none",
    answer: z.array(shopSummary),
  }, () => shops.list().map((shop) => shops.summaryOf(shop)));

  addRoute(app, "POST /api/shops", {
    summary: "Add a shop from uploaded files. If they cannot be read, the refusal lists `columns` to choose from",
    form: upload,
    status: 201,
  }, async ({ context }) => {
    if (uploads >= UPLOADS_AT_ONCE) throw tooMany("Other uploads are under way: try again when they have ended.");
    uploads++;
    try {
      const form = await context.req.formData().catch(() => {
        throw new InputError("Cannot read the request: expected files as multipart/form-data.");
      });
      // A browser sends a nameless, empty file for a field that was left alone.
      const given = [...form].filter(([, value]) => typeof value === "string" ? value : value.name || value.size);
      const orders = given.filter(([key]) => key === "orders").map(([, value]) => value);
      const twice = ["products", "prices"].find((role) => form.getAll(role).length > 1);
      if (twice) throw new InputError(`Cannot add a shop with several ${twice} files: expected one.`);
      const { import: corrections, ...files } = parseSettings(upload, { ...Object.fromEntries(given), orders }, "shop");
      return await shops.detailsOf(
        await shops.add({ ...files, import: corrections ? readBody(corrections) : undefined }),
      );
    } finally {
      uploads--;
    }
  });

  addRoute(
    app,
    "GET /api/shops/:id",
    { summary: "What was read from a shop's files; `report` is what `inspect --json` prints" },
    ({ params }) => shops.detailsOf(shops.get(params.id)),
  );

  addRoute(
    app,
    "PATCH /api/shops/:id",
    {
      summary: "Rename an uploaded shop, or replace the settings by which its files are read",
      body: z.strictObject({ name: label.optional(), import: importSettings.optional() }),
    },
    async ({ params, body: { name }, given }) =>
      shops.detailsOf(await shops.change(params.id, { name, import: given.import as Draft })),
  );

  addRoute(
    app,
    "DELETE /api/shops/:id",
    { summary: "Delete an uploaded shop's files; its results stay" },
    ({ params }) => {
      const user = jobs.inUse().find(({ record }) => record.shop?.id === params.id);
      if (user) {
        throw conflict(
          `The ${user.record.kind} "${user.record.name ?? user.id}" is using this shop: stop it first.`,
        );
      }
      shops.remove(params.id);
      return {};
    },
  );

  addRoute(app, "GET /api/shops/:id/products", {
    summary: "Products, best sellers first, and categories that match a search",
    query: searchQuery,
  }, async ({ params, query: { search } }): Promise<Found> => {
    const { products } = await shops.read(shops.get(params.id));
    const matches = (text: string): boolean => text.toLowerCase().includes(search.toLowerCase());
    const categories = [...new Set(products.map(({ category }) => category))].flatMap((category) =>
      category.split(" > ").map((_, depth, levels) => levels.slice(0, depth + 1).join(" > "))
    );
    return {
      products: products.filter(({ product_id, title }) => product_id === search || matches(title)).slice(0, MOST_FOUND)
        .map(({ category: _category, ...product }) => product),
      categories: [...new Set(categories)].filter((name) => name && matches(name)).slice(0, MOST_FOUND),
    };
  });
}
