import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "../../control/http/serve.ts";
import { clientOf } from "./http_client.ts";

const example = (name) => fileURLToPath(new URL(`../../examples/shop/${name}_export.csv`, import.meta.url));
export const EXAMPLE_SHOP = { products: example("products"), orders: example("orders") };

/** Titles that a page, a query or a spreadsheet might take for more than text. */
export const AWKWARD_TITLES = [
  `<img src=x onerror="document.title='run'"></title></svg><script>document.title='run'</script>`,
  "Mug'); DROP TABLE purchases; --",
  "=1+2 Kettle",
];

const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;

/** A products file with those titles, which are also its categories. Import would strip tags that were not escaped. */
export const AWKWARD_PRODUCTS = "id,title,category,price\n" +
  AWKWARD_TITLES.map((title, index) =>
    `p${index}',${quoted(title.replaceAll("<", "&lt;"))},${quoted(title)},${5 + index}\n`
  ).join("");

/** A server in this process over a temporary folder, whose `data` holds these files. */
export function testServer(options = {}, files = {}) {
  const folder = Deno.makeTempDirSync({ prefix: "lmagent-test-" });
  const path = (...parts) => join(folder, ...parts);
  Deno.mkdirSync(path("data"));
  for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(path("data", name), text);
  const server = serve({ port: 0, runs: path("runs"), data: [path("data")], workers: 1, ...options });
  return {
    ...server,
    ...clientOf(server),
    path,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      Deno.removeSync(folder, { recursive: true });
    },
  };
}
