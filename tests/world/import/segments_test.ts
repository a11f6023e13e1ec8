import assert from "node:assert/strict";
import { loadShop } from "../../../world/import/load_shop.ts";
import { findSegments } from "../../../world/segments.ts";
import { parseScenario } from "../../../world/settings/scenario.ts";
import { sandbox } from "../../support/runs.ts";

const load = (scenario) => loadShop(parseScenario(scenario));
const ordersOf = (box, rows) => box.write("orders.csv", ["customer_id,product_id,date,price,Tier", ...rows].join("\n"));

Deno.test("a customer's segment is its latest, and a name that could identify it is not kept", async () => {
  using box = sandbox();
  const rows = Array.from({ length: 12 }, (_, at) => [
    `c${at},mug,2024-02-0${1 + at % 3},5,${at < 5 ? "Gold" : at < 6 ? "gold" : at < 11 ? "Trade" : "ann@example.com"}`,
    `c${at},mug,2024-01-01,5,Bronze`,
  ]).flat();
  const shop = await load({ orders: ordersOf(box, rows), import: { columns: { segment: "Tier" } } });
  const { names, ofCustomer } = findSegments(shop);
  assert.deepEqual(Array.from(ofCustomer, (at) => names[at]).join(), `${"Gold,".repeat(6)}${"Trade,".repeat(5)}other`);
  assert.doesNotMatch(JSON.stringify(shop), /example\.com/);
  await assert.rejects(
    load({ orders: ordersOf(box, rows), import: { columns: { segment: "customer_id" } } }),
    /segment|customer/,
  );
});

Deno.test("without a column, customers are lapsed, high-spending or regular by their orders", async () => {
  using box = sandbox();
  const rows = ["gone,mug,2024-01-01,900,", ...[1, 2, 3, 4, 50].map((price) => `c${price},mug,2024-03-01,${price},`)];
  const { names, ofCustomer, rule } = findSegments(await load({ orders: ordersOf(box, rows) }));
  assert.equal(
    Array.from(ofCustomer, (at) => names[at]).join(),
    "lapsed,regular,regular,regular,regular,high-spending",
  );
  assert.match(rule, /last 28 days/);
});

Deno.test("a draft in the products file is read only where the scenario launches it", async () => {
  using box = sandbox();
  const products = box.write("products.csv", "id,title,price,status\na,Mug,5,active\nb,Jug,9,draft\nc,Cup,2,archived");
  const idsOf = async (more) => (await load({ products, ...more })).products.map(({ id }) => id).join();
  assert.equal(await idsOf({}), "a");
  assert.equal(await idsOf({ interventions: [{ launch: { products: ["b"] } }] }), "a,b");
  await assert.rejects(idsOf({ drafts: [{ id: "a", title: "Mug", price: 1 }] }), /another product has that id/);
});
