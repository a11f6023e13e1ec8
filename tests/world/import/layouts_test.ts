import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import Papa from "papaparse";
import { dateOf, dayOf } from "../../../world/calendar.ts";
import { file, jsonLines, parquet, shopOf, workbook } from "./fixtures.ts";

const GOODS = [["Café tray", 2450], ['Ruler 12"', 925], ["Throw, wool", 14000], ["Tin lantern", 1800]]
  .map(([title, cents], at) => ({ id: `70${at}`, sku: `K${at}`, title, cents }));
const FIRST_DAY = dayOf("2025-01-13");

/** Order lines, one order a day, with a percentage off each whole order. */
const shops = fc.array(
  fc.record({
    customer: fc.nat(3),
    percent: fc.constantFrom(0, 0, 20),
    basket: fc.uniqueArray(fc.tuple(fc.constantFrom(...GOODS), fc.integer({ min: 1, max: 4 })), {
      selector: ([{ id }]) => id,
      minLength: 1,
    }),
  }),
  { minLength: 3, maxLength: 8 },
).map((orders) =>
  orders.flatMap(({ customer, percent, basket }, order) => {
    const paid = (cents) => cents * (100 - percent) / 10_000;
    const whole = basket.reduce((sum, [{ cents }, units]) => sum + cents * units, 0);
    return basket.map(([{ cents, ...product }, units], place) => ({
      ...product,
      order: 5001 + order,
      isFirst: !place,
      who: `b${customer}@example.com`,
      date: dateOf(FIRST_DAY + order),
      units,
      percent,
      listed: cents / 100,
      unit: paid(cents),
      gross: cents * units / 100,
      off: cents * units * percent / 10_000,
      net: paid(cents * units),
      orderNet: paid(whole),
      orderOff: whole * percent / 10_000,
      basket: basket.map(([{ title }, units]) => `${units}× ${title}`).join(", "),
    }));
  })
);

/** A table with these headers. A column is a line's property, or a function of the line. */
const table = (lines, columns) => [
  Object.keys(columns),
  ...lines.map((line) => Object.values(columns).map((from) => typeof from === "string" ? line[from] : from(line))),
];
const once = (from) => (line) => line.isFirst ? line[from] : "";
const firsts = (lines) => lines.filter(({ isFirst }) => isFirst);
const american = ({ date }) => date.replace(/20(..)-(..)-(..)/, "$2/$3/$1");
const PLAIN = {
  order_id: "order",
  customer_id: "who",
  date: "date",
  product_id: "id",
  quantity: "units",
  unit_price: "unit",
};
const single = (columns) => (lines) => [table(lines, columns)];

/** By layout, the order files that it makes of some lines. */
const ORDER_LAYOUTS = {
  plain: single(PLAIN),
  shopify: single({
    Name: ({ order }) => `#${order}`,
    Email: once("who"),
    Subtotal: once("orderNet"),
    "Discount Amount": once("orderOff"),
    "Created at": ({ date }) => `${date} 23:30:00 -0500`,
    "Lineitem quantity": "units",
    "Lineitem name": "title",
    "Lineitem price": "listed",
  }),
  wooReport: (lines) => [
    table(firsts(lines), {
      Date: "date",
      "Order #": "order",
      Customer: "who",
      "Product(s)": "basket",
      "Items sold": () => 1,
      "Net sales": "orderNet",
    }),
  ],
  wooExport: single({
    "Order Number": "order",
    "Order Date": "date",
    "Email (Billing)": "who",
    "Cart Discount Amount": "orderOff",
    "Order Total Amount": ({ orderNet }) => orderNet + 5,
    "Item Name": "title",
    "Quantity (- Refund)": "units",
    "Item Cost": "unit",
  }),
  magento: single({
    increment_id: "order",
    customer_email: "who",
    created_at: "date",
    sku: "sku",
    qty_ordered: "units",
    price: "listed",
    row_total: "gross",
    discount_amount: "off",
  }),
  amazonSeller: single({
    "amazon-order-id": "order",
    "purchase-date": "date",
    "buyer-email": "who",
    sku: "sku",
    quantity: "units",
    "item-price": "gross",
    "item-promotion-discount": "off",
  }),
  etsy: single({
    "Sale Date": american,
    "Item Name": "title",
    Buyer: "who",
    Quantity: "units",
    Price: "listed",
    "Discount Amount": once("orderOff"),
    "Item Total": "gross",
    "Transaction ID": ({ order, id }) => order + id,
    "Order ID": "order",
  }),
  square: single({
    Date: "date",
    Time: () => "10:30:00",
    Item: "title",
    Qty: "units",
    "Price Point Name": () => "Regular",
    "Gross Sales": "gross",
    Discounts: ({ off }) => -off,
    "Net Sales": ({ net }) => `$${net.toFixed(2)}`,
    "Transaction ID": "order",
    "Event Type": () => "Payment",
    "Customer ID": "who",
  }),
  northwind: (lines) => [
    table(lines, {
      orderID: "order",
      productID: "id",
      unitPrice: "listed",
      quantity: "units",
      discount: ({ percent }) => percent / 100,
    }),
    table(firsts(lines), { orderID: "order", customerID: "who", orderDate: "date", shippedDate: () => "2030-01-01" }),
  ],
  superstore: single({
    "Order ID": "order",
    "Order Date": american,
    "Customer ID": "who",
    "Product ID": "id",
    Sales: "net",
    Quantity: "units",
    Discount: ({ percent }) => percent / 100,
  }),
  taFeng: single({
    TRANSACTION_DT: american,
    CUSTOMER_ID: "who",
    PRODUCT_ID: "id",
    AMOUNT: "units",
    ASSET: () => 3,
    SALES_PRICE: "net",
  }),
  recBole: single({
    "user_id:token": "who",
    "item_id:token": "id",
    "timestamp:float": ({ date }) => Date.parse(date) / 1000,
    "quantity:float": "units",
    "price:float": "unit",
  }),
  unknown: single({
    Bestellnummer: "order",
    Kunde: "who",
    Datum: "date",
    Artikel: "id",
    Menge: "units",
    Betrag: "net",
  }),
  events: (lines) => [
    table(lines.flatMap((line) => ["view", "cart", "purchase"].map((event) => ({ ...line, event }))), {
      event_time: "date",
      event_type: "event",
      product_id: "id",
      user_id: "who",
      quantity: "units",
      price: "unit",
    }),
  ],
  overlapping: (lines) => [table(lines.slice(0, -1), PLAIN), table(lines.slice(2), PLAIN)],
};

const price = ({ cents }) => cents / 100;
const PRODUCT_LAYOUTS = [
  table(GOODS, { product_id: "id", sku: "sku", title: "title", price }),
  table(GOODS, { Handle: "id", Title: "title", "Variant SKU": "sku", "Variant Price": price }),
  table(GOODS, { ID: "id", Type: () => "simple", SKU: "sku", Name: "title", "Regular price": price }),
  table(GOODS, { ID: "id", UGS: "sku", Nom: "title", "Publié": () => 1, "Tarif régulier": price }),
  table(GOODS, { "item-name": "title", "seller-sku": "sku", price, asin1: "id" }),
  table(GOODS, { "item_id:token": "id", "sku:token": "sku", "title:token_seq": "title", "price:float": price }),
];

const records = ([header, ...rows]) => rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
const decimalComma = (cell) => typeof cell === "number" ? String(cell).replace(".", ",") : cell;

/** By form, the content of a file that holds a table. */
const FORMS = {
  csv: (rows) => Papa.unparse(rows),
  gzip: (rows) => gzipSync(Papa.unparse(rows)),
  european: (rows) => Buffer.from(Papa.unparse(rows.map((row) => row.map(decimalComma)), { delimiter: ";" }), "latin1"),
  unquotedTsv: (rows) => rows.map((row) => row.join("\t")).join("\n"),
  utf16: (rows) => Buffer.from("\ufeff" + Papa.unparse(rows, { delimiter: "\t" }), "utf16le"),
  jsonLines: (rows) => jsonLines(records(rows)),
  xlsx: (rows) => workbook({ Sheet1: rows }),
  parquet: async (rows) => Deno.readFile(await parquet(`FROM read_csv('${file(Papa.unparse(rows))}', header = true)`)),
};

function linesOf({ products, orders, customerIds }) {
  return customerIds.flatMap((who, customer) =>
    [...orders.product.keys()].slice(orders.offsets[customer], orders.offsets[customer + 1]).map((line) => {
      const { title } = products[orders.product[line]];
      return [who, dateOf(orders.day[line]), title, orders.quantity[line], (orders.paidCents[line] / 100).toFixed(4)]
        .join();
    })
  ).sort();
}

for (const [layout, write] of Object.entries(ORDER_LAYOUTS)) {
  Deno.test(`a shop written as ${layout} is the same shop in every form`, async () => {
    for (const [seed, [form, save]] of Object.entries(FORMS).entries()) {
      const property = fc.asyncProperty(shops, fc.constantFrom(...PRODUCT_LAYOUTS), async (lines, products) => {
        const shop = await shopOf({
          products: await save(products),
          orders: await Promise.all(write(lines).map(save)),
        });
        assert.deepEqual(
          shop.products.map((p) => [p.id, p.title, p.priceCents]),
          GOODS.map((p) => [p.id, p.title, p.cents]),
        );
        const expected = lines.map(({ who, date, title, units, unit }) =>
          [who, date, title, units, unit.toFixed(4)].join()
        );
        assert.deepEqual(linesOf(shop), expected.sort(), form);
        assert.equal(shop.report.orders, firsts(lines).length);
      });
      await fc.assert(property, { seed, numRuns: ["parquet", "jsonLines"].includes(form) ? 1 : 4 });
    }
  });

  Deno.test(`a shop written as ${layout} and cut at a day is the shop of its earlier rows`, async () => {
    const load = async (lines, from) => {
      const orders = write(lines).filter((rows) => rows.length > 1).map(FORMS.csv);
      const { report: _report, ...shop } = await shopOf({ orders, from });
      return shop;
    };
    const property = fc.asyncProperty(shops, fc.integer({ min: 3, max: 6 }), async (lines, days) => {
      const from = dateOf(FIRST_DAY + days);
      assert.deepEqual(await load(lines, from), await load(lines.filter(({ date }) => date < from)));
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });
}
