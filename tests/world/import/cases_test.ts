import assert from "node:assert/strict";
import { join } from "node:path";
import { loadShop } from "../../../world/import/load_shop.ts";
import cases from "./cases/cases.json" with { type: "json" };
import { histories, refuses } from "./fixtures.ts";

/** Where a case allows a refusal, these are the ones that get it. */
const REFUSED = ["basket-per-row", "merchant-feed-a", "two-currencies"];

function load({ args }) {
  const paths = (flag) =>
    args.filter((_, at) => args[at - 1] === flag).map((arg) => join(import.meta.dirname, "cases", arg));
  return loadShop({ products: paths("--products")[0], orders: paths("--orders") });
}

for (const [name, example] of Object.entries(cases)) {
  Deno.test(`the case ${name} is ${REFUSED.includes(name) ? "refused with its cause" : "read right"}`, async () => {
    if (REFUSED.includes(name)) return await refuses(load(example), new RegExp(`": .*${example.orRefusalNaming}`));
    const { report } = await load(example);
    for (const [key, right] of Object.entries(example.right)) assert.deepEqual(report[key], right, key);
    for (const { read, kept, folded, skipped } of report.files) assert.equal(kept + folded + skipped, read);
  });
}

Deno.test("without dates, an order's number puts each customer's purchases in order", async () => {
  const lastBought = histories(await load(cases["order-sequence"])).map((history) => history.at(-1));
  assert.deepEqual(lastBought, ["705", "704", "703", "702"]);
});
