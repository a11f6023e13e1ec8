import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { describeImport, loadShop } from "../../../world/import/load_shop.ts";
import { file, histories, jsonLines, refuses, shopOf, skippedRows } from "./fixtures.ts";

const SHOPIFY_PRODUCTS =
  `Handle,Title,Body (HTML),Vendor,Type,Published,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Price,Cost per item,Image Src
mug,Mug,"<h2>Big</h2><p>Tea &amp; <a href=""/c"">coffee</a></p>",Lumo,Cups,true,Large,'01,shopify,4,12.00,5.00,https://example.com/1.png
mug,,,,,,Small,,shopify,3,9.00,4.00,
mug,,,,,,,,,,,,https://example.com/2.png
pot,Pot - Iron,,Lumo,Pots,TRUE,Default Title,,,0,40.00,,
old,Old Jug,,Lumo,Jugs,false,Default Title,,,,7.00,,
`;

const SHOPIFY_ORDERS =
  `Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem discount,Billing Name,Cancelled at
#5,SECRET@example.com,paid,2024-03-01 10:00:00 +0100,2,Renamed cup,12.00,01,4.00,Secret Name,
#4,,paid,2024-02-01 10:00:00 +0100,1,Mug - Small,9.00,,0,,
#4,,,,1,Pot - Iron,40.00,,0,,
#3,,paid,2024-01-20 10:00:00 +0100,1,Mug - Withdrawn,9.00,,0,,
#2,other@example.com,paid,2024-01-10 10:00:00 +0100,1,Mug - Small,9.00,,0,,2024-01-11 10:00:00 +0100
#2,,,,1,Pot - Iron,40.00,,0,,
#1,secret@example.com,paid,2024-01-01 10:00:00 +0100,1,Pot - Iron,38.00,,0,Secret Name,
#1,,,,1,Old Jug,7.00,,0,,
#1,,,,1,Engraving for Secret Name,3.00,,0,,
`;

Deno.test("Shopify variants fold into a product at the lowest price", async () => {
  const { products, report } = await shopOf({ products: SHOPIFY_PRODUCTS });
  assert.deepEqual(products[0], {
    id: "mug",
    title: "Mug",
    category: "Cups",
    brand: "Lumo",
    description: "Big Tea & coffee",
    priceCents: 900,
    costCents: 400,
    stock: 7,
    image: "https://example.com/1.png",
  });
  assert.deepEqual([products.length, products[1].stock, report.priceRange], [2, null, [9, 40]]);
  assert.deepEqual([report.files[0].folded, report.files[0].skipped], [2, 1]);
});

Deno.test("Shopify order lines join by SKU, then by title and variant, and guests keep their baskets", async () => {
  const shop = await shopOf({ products: SHOPIFY_PRODUCTS, orders: SHOPIFY_ORDERS });
  assert.deepEqual(histories(shop), [["secret@example.com", "pot", "mug"], ["", "mug", "pot"], ["", "mug"]]);
  assert.deepEqual([...shop.orders.guest], [0, 1, 1]);
  assert.deepEqual([...shop.orders.basket], [0, 1, 2, 2, 3]);
  assert.deepEqual([...shop.orders.quantity], [1, 2, 1, 1, 1]);
  assert.deepEqual([...shop.orders.paidCents], [3800, 1000, 900, 4000, 900]);
  assert.deepEqual(skippedRows(shop), {
    "cancelled or refunded": [6, 7],
    "product is unpublished": [9],
    "product is not in the product file": [10],
  });
  assert.equal(shop.report.matchRate, 6 / 7);
  assert.match(describeImport(shop.report), /Skipped 2: cancelled or refunded \(rows 6, 7\)[^]*85\.7% of order lines/);
});

Deno.test("orders from another shop are refused unless a lower match rate is allowed", async () => {
  const files = { products: "id,title\n1,Pot - Iron\n", orders: SHOPIFY_ORDERS };
  await refuses(shopOf(files), /only 2 of 7 lines \(28%\).*import\.minMatchRate/);
  assert.equal((await shopOf({ ...files, minMatchRate: 0.2 })).report.purchases, 2);
});

Deno.test("nothing personal is in a serialised shop, its report or an error", async () => {
  const shop = await shopOf({ products: SHOPIFY_PRODUCTS, orders: SHOPIFY_ORDERS });
  const alone = await shopOf({ orders: "Name,Email,Address,SKU\nSecret Name,secret@example.com,1 Secret Road,p1\n" });
  assert.doesNotMatch(JSON.stringify([shop, structuredClone(shop), alone]) + describeImport(shop.report), /secret/i);
  const faulty = [
    "customer,sku,date\nc1,p1,Secret Name\n",
    "Secret Name,1 Secret Road,paid\nSecret Name,2 Secret Road,paid\n",
    '{"customer": "Secret Name", "sku": Secret}\n',
  ];
  for (const orders of faulty) await refuses(shopOf({ orders }), /^(?!.*secret)/i);
  await refuses(shopOf({ products: SHOPIFY_ORDERS, orders: SHOPIFY_PRODUCTS }), /holds orders/);
});

Deno.test("WooCommerce variations fold into their parent, wherever it stands", async () => {
  const { products } = await shopOf({
    products:
      `ID,Type,SKU,Name,Published,Description,Sale price,Date sale price ends,Regular price,Categories,Images,Parent
11,variation,tee-red,Tee - Red,1,,15,,20,,,tee
10,variable,tee,Tee,1,Soft\\ncotton,,,,"Clothing, Clothing > Tops, Sale","https://example.com/a.png, https://example.com/b.png",
12,variation,,Tee - Blue,0,,,,5,,,id:10
13,simple,,Cap,'-1,,,,9,,,
14,simple,,Bag,1,,4,2020-01-01,8,"Bags\\, large",,
`,
  });
  assert.deepEqual(products.map((p) => [p.id, p.title, p.description, p.priceCents, p.category, p.image]), [
    ["10", "Tee", "Soft cotton", 1500, "Clothing > Tops", "https://example.com/a.png"],
    ["14", "Bag", "", 800, "Bags, large", null],
  ]);
});

Deno.test("Amazon's 2018 files load, without their scraps of page and repeated reviews", async () => {
  const review = { reviewerID: "A1", reviewerName: "Secret", asin: "0001", unixReviewTime: 864000000 };
  const shop = await shopOf({
    products: jsonLines([
      { asin: "0001", title: "Pen &amp; ink", main_cat: "Office", category: ["Office", "Pens", "Writes well."] },
      { asin: "0002", title: "Pad", price: "$1,200.00", brand: "by\n  \n  Norr", description: ["Ruled.", "White."] },
      { asin: "0003", title: "Clip", price: ".a-box{margin:0}", main_cat: "Office", category: [] },
    ]),
    orders: jsonLines([review, review, { ...review, asin: "0002", unixReviewTime: 432000000 }]),
  });
  assert.deepEqual(shop.products.map((p) => [p.title, p.category, p.brand, p.description, p.priceCents]), [
    ["Pen & ink", "Pens", "", "", null],
    ["Pad", "", "Norr", "Ruled. White.", 120000],
    ["Clip", "Office", "", "", null],
  ]);
  assert.deepEqual(histories(shop), [["A1", "0002", "0001"]]);
});

Deno.test("Amazon's 2023 reviews join by parent, and a review's title is no product's", async () => {
  const orders = jsonLines([{ title: "Lovely", asin: "V1", parent_asin: "P1", user_id: "U1", timestamp: 864e9 }]);
  const products = jsonLines([{
    main_category: "Beauty",
    title: "Comb",
    price: 4.125,
    store: "Lumo",
    features: ["Fine teeth"],
    description: [],
    images: [{ thumb: "https://example.com/t.jpg", large: "https://example.com/l.jpg" }],
    categories: ["Beauty", "Hair", "Tools", "Combs"],
    parent_asin: "P1",
  }]);
  const shop = await shopOf({ products, orders });
  const [{ category, brand, description, priceCents, image }] = shop.products;
  assert.deepEqual(
    [category, brand, description, priceCents, image],
    ["Hair > Tools", "Lumo", "Fine teeth", 413, "https://example.com/l.jpg"],
  );
  assert.deepEqual([histories(shop), shop.orders.day[0]], [[["U1", "P1"]], 10_000]);
  const alone = await shopOf({ orders });
  assert.deepEqual([alone.products[0].title, alone.report.missing.titles], ["P1", 1]);
});

const INVOICES = `InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID
1,A,LAMP,6,2011-01-01,2.50,17
1,B,RUG,900,2011-01-01,8.00,17
1,POST,POSTAGE,1,2011-01-01,18.00,17
C2,B,RUG,-900,2011-01-02,8.00,17
C2,A,LAMP,-2,2011-01-02,2.50,17
3,A,damaged,5,2011-01-03,0,
4,A,LAMP,1,2011-01-04,4.00,NA
5,A,Lamp (old),1,2011-01-05,3.00,18
`;

Deno.test("one transactions file is catalogue and orders, net of returns, charges and recounts", async () => {
  const shop = await shopOf({ orders: INVOICES });
  assert.deepEqual(shop.products.map(({ id, title, priceCents }) => [id, title, priceCents]), [["A", "LAMP", 300]]);
  assert.deepEqual(histories(shop), [["17", "A"], ["", "A"], ["18", "A"]]);
  assert.deepEqual([...shop.orders.quantity], [4, 1, 1]);
  assert.deepEqual(Object.values(skippedRows(shop)), [[5, 6], [3], [4], [7]]);
});

Deno.test("a transactions file gives the same shop as products, orders or both", async () => {
  const path = file(INVOICES);
  const shop = await loadShop({ orders: path });
  assert.deepEqual(await loadShop({ products: path }), shop);
  assert.deepEqual(await loadShop({ products: path, orders: path }), shop);
});

Deno.test("ids join after a spreadsheet drops their zeros, but ids that differ only by zeros stay apart", async () => {
  const shop = await shopOf({
    products: "id,title\n007,A\n01,B\n1,C\n",
    orders: "customer_id,product_id\n0,7\n0,01\n00,1\n00,7.0\n",
  });
  assert.deepEqual(histories(shop), [["0", "007", "01"], ["00", "1", "007"]]);
});

Deno.test("two customers' orders with one number are two baskets", async () => {
  const shop = await shopOf({ orders: "user_id,order_number,sku\na,1,p\nb,1,p\na,1,q\nb,2,p\n" });
  assert.deepEqual([...shop.orders.basket], [0, 0, 1, 2]);
});

Deno.test("customer 0 is a guest in an export that has emails", async () => {
  const shop = await shopOf({ orders: "order_id,customer_id,email,sku\n1,0,a@example.com,p\n2,0,,p\n3,0,,p\n" });
  assert.deepEqual([...shop.orders.guest], [0, 1, 1]);
});

Deno.test("the example exports match in full, and no files give the built-in shop", async () => {
  const example = (name) => fileURLToPath(import.meta.resolve(`../../../examples/shop/${name}_export.csv`));
  const { report } = await loadShop({ products: example("products"), orders: example("orders") });
  assert.deepEqual([report.products, report.matchRate, report.files[1].read], [48, 1, 2711]);
  assert.match(describeImport((await loadShop()).report), /fictional/);
});
