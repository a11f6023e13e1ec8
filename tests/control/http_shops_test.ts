import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { serve } from "../../control/http/serve.ts";
import { MAX_UPLOAD_BYTES } from "../../control/http/shop_routes.ts";
import { testServer } from "../support/http.ts";
import { clientOf } from "../support/http_client.ts";
import { sandbox } from "../support/runs.ts";

const TINY = { agents: 20, rounds: 2 };
const PRODUCTS =
  "id,title,category,price\n1,Red mug,Kitchen > Mugs,5\n2,Teapot,Kitchen > Pots,20\n3,Unsold tray,Trays,9\n";
const ORDERS = "customer_id,product_id,quantity,price\nann,1,2,5\nbob,2,1,20\nbob,1,1,5\n";

Deno.test("an uploaded shop stays in the server's folder, names its runs, and goes when it is not in use", async () => {
  await using server = testServer();
  const shop = await server.upload({ products: ["../../p.csv", PRODUCTS], orders: ["o.csv", ORDERS] }, {
    name: "Mugs",
  });
  assert.deepEqual([shop.status, shop.report.products, shop.report.revenue], [201, 3, 35]);
  for (const { path } of shop.report.files) {
    assert.ok(path.startsWith(server.path("runs", ".server", "shops", shop.id)));
  }
  assert.deepEqual((await server.get("/shops")).map(({ name }) => name), ["The built-in shop", "Mugs"]);
  const found = await server.get(`/shops/${shop.id}/products?search=kit`);
  assert.deepEqual(found.categories, ["Kitchen", "Kitchen > Mugs", "Kitchen > Pots"]);

  const wrong = { import: { columns: { customer: "nowhere" } } };
  assert.match(await server.refusal("PATCH", `/shops/${shop.id}`, wrong), /^400 .*"o\.csv".*nowhere/);
  assert.equal((await server.upload({ products: ["p.csv", ORDERS], orders: ["o.csv", PRODUCTS] })).status, 400);
  assert.equal((await server.upload({})).status, 400);
  assert.match(await server.refusal("POST", "/shops", {}), /^400 .*multipart/);
  assert.deepEqual(readdirSync(server.path("runs", ".server", "shops")), [shop.id]);

  const run = await server.start(TINY, `?shop=${shop.id}&paused=true`);
  const { shop: name, folder } = await server.until(run, "paused");
  assert.equal(name, "Mugs");
  for (const path of [run, `/shops/${shop.id}`, "/shops/built-in"]) {
    assert.match(await server.refusal("DELETE", path), /^409 /);
  }
  await server.post(`${run}/stop`);
  await server.call("DELETE", `/shops/${shop.id}`);
  assert.deepEqual(readdirSync(server.path("runs", ".server", "shops")), []);
  assert.match(await server.refusal("POST", `/runs?shop=${shop.id}`, TINY), /^404 /);
  await server.post(`${run}/resume`);
  await server.until(run, "done");
  await server.call("DELETE", run);
  assert.deepEqual([existsSync(folder), readdirSync(server.path("runs", ".server", "jobs"))], [false, []]);
});

Deno.test("a result is marked as outdated while its shop is read in another way", async () => {
  await using server = testServer();
  const { id } = await server.upload({ products: ["p.csv", PRODUCTS], orders: ["o.csv", ORDERS] });
  const path = `/validations/${(await server.post(`/validations?shop=${id}`, TINY)).id}`;
  await server.until(path, "done");
  const marksAfter = async (change) => {
    await server.call("PATCH", `/shops/${id}`, change);
    return [(await server.get(path)).outdated, (await server.get("/validations"))[0].outdated];
  };
  assert.deepEqual(await marksAfter({ name: "Mugs", import: { dateOrder: "auto" } }), [false, false]);
  assert.deepEqual(await marksAfter({ import: { columns: { quantity: "none" } } }), [true, true]);
  assert.deepEqual(await marksAfter({ import: {} }), [false, false]);
});

Deno.test("an upload past the limit is refused by its stated length, unread", async () => {
  await using server = testServer();
  const { hostname, port, host } = new URL(server.url);
  using connection = await Deno.connect({ hostname, port: Number(port) });
  const head = [
    "POST /api/shops HTTP/1.1",
    `Host: ${host}`,
    `Authorization: Bearer ${server.token}`,
    `Content-Length: ${MAX_UPLOAD_BYTES + 1}`,
  ];
  await connection.write(new TextEncoder().encode(`${head.join("\r\n")}\r\n\r\n`));
  const answer = new Uint8Array(12);
  await connection.read(answer);
  assert.equal(new TextDecoder().decode(answer), "HTTP/1.1 413");
});

Deno.test("a request that replaces one of the server's files keeps the other", async () => {
  using local = sandbox();
  const settings = { products: local.write("products.csv", PRODUCTS), orders: local.write("orders.csv", ORDERS) };
  await using server = testServer({ settings }, {
    "more.csv": `${ORDERS}cat,1,1,5\n`,
    "renamed.csv": PRODUCTS.replace("Red", "Blue"),
  });
  const cases = [[{ orders: "more.csv" }, "products.csv, more.csv"], [
    { products: "renamed.csv" },
    "renamed.csv, orders.csv",
  ]];
  for (const [files, name] of cases) {
    const run = await server.start({ ...TINY, ...files });
    assert.equal((await server.until(run, "done")).shop, name);
    const { scenario, products } = await server.get(`${run}/dashboard`);
    assert.ok(scenario.products && scenario.orders && products === 3);
  }
});

Deno.test("an experiment that meets a server with another shop says so, and goes on where its own is served", async () => {
  using local = sandbox();
  const start = (settings) => serve({ port: 0, runs: local.path("runs"), workers: 1, settings });
  const own = { products: local.write("products.csv", PRODUCTS) };
  let path;
  {
    await using server = start(own);
    const { post, until } = clientOf(server);
    path = `/experiments/${(await post("/experiments", { base: TINY, seeds: 2, arms: { same: {} } })).id}`;
    await post(`${path}/stop`);
    await until(path, "stopped");
  }
  {
    await using server = start({});
    assert.match(
      await clientOf(server).refusal("POST", `${path}/resume`),
      /^409 .*shop "products.csv", which this server does not have/,
    );
  }
  await using server = start(own);
  await clientOf(server).post(`${path}/resume`);
  assert.equal((await clientOf(server).until(path, "done")).shop, "products.csv");
});
