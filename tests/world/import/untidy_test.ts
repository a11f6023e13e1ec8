import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { loadShop } from "../../../world/import/load_shop.ts";
import { file, histories, jsonLines, parquet, refuses, shopOf, skippedRows, workbook } from "./fixtures.ts";

const CLEAN = 'product_id,title,price\n007,"Stool, oak",1249.50\n12,Café cup,6.25\n';
const EXPECTED = [["007", "Stool, oak", 124950], ["12", "Café cup", 625]];
const RECORDS = [{ id: "007", title: "Stool, oak", price: 1249.5 }, { id: 12, title: "Café cup", price: 6.25 }];
const essentials = ({ products }) => products.map(({ id, title, priceCents }) => [id, title, priceCents]);

const FORMS = {
  "nothing untidy": CLEAN,
  "gzip": gzipSync(CLEAN),
  "Windows-1252": Buffer.from(CLEAN, "latin1"),
  "Windows-1252 whose first accent comes late": Buffer.from(
    CLEAN.replace("50\n", "50" + "\n".repeat(300_000)),
    "latin1",
  ),
  "UTF-16": Buffer.from("\ufeff" + CLEAN, "utf16le"),
  "big-endian UTF-16": Buffer.from("\ufeff" + CLEAN, "utf16le").swap16(),
  "UTF-16 with no mark": Buffer.from(CLEAN, "utf16le"),
  "tabs": "product_id\ttitle\tprice\n007\tStool, oak\t1249.50\n12\tCafé cup\t6.25",
  "semicolons and decimal commas": "product_id;title;price\n007;Stool, oak;1.249,50 €\n12;Café cup;6,25 €\n",
  "currency signs and thousands separators": CLEAN.replace("1249.50", '"$1,249.50"').replace("6.25", "$6.25"),
  "a byte-order mark and CRLF": "\ufeff" + CLEAN.replaceAll("\n", "\r\n"),
  "mixed line ends": CLEAN.replace("\n", "\r\n").replace("50\n", "50\r"),
  "header case, spaces and units": CLEAN.replace("product_id,title,price", " Product ID ,TITLE,Price (USD)"),
  "a space after each comma": 'product_id, title, price\n007, "Stool, oak", 1249.50\n12, Café cup, 6.25\n',
  "empty rows": CLEAN.replace("50\n", "50\n\n,,\n") + "\n\n",
  "a title above the header": "Price list, spring\nCategory,all\n\n" + CLEAN,
  "a row of units and a row of totals": CLEAN.replace("price\n", "price\n,,$\n") + "Total,,1255.75\n",
  "a repeated header": CLEAN.replace("50\n", "50\nproduct_id,title,price\n"),
  "decomposed accents": CLEAN.normalize("NFD"),
  "JSON Lines": jsonLines(RECORDS),
  "a JSON array": JSON.stringify(RECORDS),
};
for (const [form, products] of Object.entries(FORMS)) {
  Deno.test(`a product file with ${form} gives the same products`, async () => {
    assert.deepEqual(essentials(await shopOf({ products })), EXPECTED);
  });
}

Deno.test("Parquet keeps its decimals, times and whole-number ids", async () => {
  const orders = await parquet(
    "SELECT 9007199254740993 customer_id, 7 sku, 1.250::DECIMAL(9, 3) price, TIMESTAMPTZ '1970-01-03 13:00+01' date",
  );
  const shop = await loadShop({ orders });
  assert.deepEqual(histories(shop), [["9007199254740993", "7"]]);
  assert.deepEqual([shop.orders.paidCents[0], shop.orders.day[0]], [125, 2.5]);
});

Deno.test("a path that looks like a pattern names one file", async () => {
  const products = file(gzipSync(jsonLines(RECORDS)), "shop's [1].jsonl.gz");
  assert.deepEqual(essentials(await loadShop({ products })), EXPECTED);
});

Deno.test("row numbers are a spreadsheet's, whatever titles, blank lines and line breaks come before", async () => {
  const shop = await shopOf({ products: 'Report\n\nid,title,published\n1,"Two\nlines",yes\n\n2,Cup,no\n' });
  assert.deepEqual(skippedRows(shop), { "empty row": [5], unpublished: [6] });
  assert.equal(shop.report.files[0].read, 3);
});

Deno.test("a number that could be read two ways follows its column, or stops with the setting to use", async () => {
  const prices = async (products, settings = {}) =>
    (await shopOf({ products, ...settings })).products.map(({ priceCents }) => priceCents);
  assert.deepEqual(await prices("title;price\nA;1.234\nB;2,5"), [123400, 250]);
  assert.deepEqual(await prices("title;price\nA;1.234\nB;2.5"), [123, 250]);
  await refuses(prices("title;price\nA;1.234\nB;2"), /"1.234" in row 2.*import\.decimalMark=comma/);
  assert.deepEqual(await prices("title;price\nA;1.234\nB;2", { decimalMark: "comma" }), [123400, 200]);
});

const daysOf = async (dates, settings = {}) => {
  const orders = "customer;sku;date\n" + dates.map((date, at) => `c${at};p;${date}`).join("\n");
  return [...(await shopOf({ orders, ...settings })).orders.day];
};

Deno.test("every usual spelling of a date gives the same day", async () => {
  const day = Date.UTC(2024, 0, 31) / 86_400_000;
  const midnight = ["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31-Jan-24", "20240131", "45322"];
  for (const date of [...midnight, "January 31st, 2024", "1706659200", "1706659200000", "2024年1月31日"]) {
    assert.deepEqual(await daysOf([date]), [day], date);
  }
  for (
    const date of [
      "2024-01-31T18:00:00Z",
      "2024-01-31 18:00:00 -0800",
      "2024-01-31 18:00 PST",
      "Wed, 31 Jan 2024 6:00 PM",
    ]
  ) {
    assert.deepEqual(await daysOf([date]), [day + 0.75], date);
  }
});

Deno.test("a date that could be read two ways follows its column, or stops with the setting to use", async () => {
  assert.deepEqual(await daysOf(["01/02/1970", "13/01/1970"]), [31, 12]);
  assert.deepEqual(await daysOf(["01/02/1970", "01/13/1970"]), [1, 12]);
  await refuses(daysOf(["01/02/1970"]), /"01\/02\/1970" in row 2.*import\.dateOrder=dmy/);
  assert.deepEqual(await daysOf(["01/02/1970"], { dateOrder: "mdy" }), [1]);
  await refuses(daysOf(["2023-02-30"]), /row 2, column "date", is not a date/);
});

Deno.test("an unreadable price stops the import unless it may count as missing", async () => {
  const products = "title,price,stock\nA,call us,plenty\nB,n/a,3\n";
  await refuses(shopOf({ products }), /"call us" in row 2, column "price".*import\.unreadable=blank/);
  const shop = await shopOf({ products, unreadable: "blank" });
  assert.deepEqual(shop.products.map(({ priceCents, stock }) => [priceCents, stock]), [[null, null], [null, 3]]);
  assert.deepEqual([shop.report.missing.prices, shop.report.priceRange], [2, null]);
});

Deno.test("an unusual encoding is named by a setting, and the report says which one was taken", async () => {
  const products = Buffer.from("title\n\xd7\xe0\xe9\n", "latin1");
  assert.match((await shopOf({ products })).report.files[0].remarks[0], /windows-1252.*import\.encoding/);
  assert.equal((await shopOf({ products, encoding: "windows-1251" })).products[0].title, "Чай");
  await refuses(shopOf({ products, encoding: "utf-8" }), /not utf-8 text.*import\.encoding/);
});

Deno.test("a mapping names unusual columns and can switch off a usual one", async () => {
  const products = "Artikel,Bezeichnung,Cost,Type\n1,Tasse,4.5,simple\n";
  const columns = { id: "Artikel", title: "bezeichnung", price: "Cost", category: "none" };
  const [{ id, title, priceCents, costCents, category }] = (await shopOf({ products, columns })).products;
  assert.deepEqual([id, title, priceCents, costCents, category], ["1", "Tasse", 450, null, ""]);
  await refuses(shopOf({ products: "Farbe,Form\nrot,rund\n" }), /no title column.*"Farbe".*import\.columns\.title/);
  await refuses(shopOf({ products, columns: { ...columns, brand: "Marke" } }), /no brand column.*"Marke"/);
});

Deno.test("a picture's path is relative to its file, and only http and https URLs are kept", async () => {
  const products = file("title,image\nA,pictures/a.png\nB,https://example.com/b.png\nC,file:///c.png\n");
  const images = (await loadShop({ products })).products.map(({ image }) => image);
  assert.deepEqual(images, [join(dirname(products), "pictures", "a.png"), "https://example.com/b.png", null]);
});

Deno.test("a damaged or unsuitable file is refused in one line that names the cause", async () => {
  const cases = [
    [file(""), /empty/],
    [file("id,title\n"), /no rows/],
    [file('id,title\n1,"Open\n2,Cup\n'), /row 2 has a quote/],
    [file("id,title,price\n1,Cup,4,50\n"), /row 2 has 4 cells but the header has 3/],
    [file("id,title\n5.01235E+12,Cup\n5.01235E+12,Pot\n"), /rounded by a spreadsheet/],
    [file("title,price\nCup,$4\nPot,€5\n"), /row 3.*one currency/],
    [file("PK\x03\x04", "shop.xlsx"), /workbook/],
    [file(Uint8Array.of(0xd0, 0xcf, 0x11, 0xe0), "shop.xls"), /\.xls or a locked workbook/],
    [file('<?xml version="1.0"?>\n<rss><item><title>Cup</title></item></rss>'), /XML/],
    [file("<products>\n<product>Cup, blue</product>\n</products>"), /XML/],
    [file(Buffer.concat(Array(501).fill(gzipSync(" ".repeat(1e6)))), "big.jsonl.gz"), /unpacks to over 500 MB/],
    [file(gzipSync(CLEAN).subarray(0, 30)), /cut short/],
    [file('{"id": 1}\n{"id": ', "cut.jsonl"), /damaged/],
    [file("PAR1 and no more"), /damaged/],
    [file("id,title\n" + "\n".repeat(10_000_001)), /over 10,000,000 lines/],
    [file("") + ".absent", /no such file/],
    [import.meta.dirname, /folder/],
  ];
  for (const [products, pattern] of cases) await refuses(loadShop({ products }), pattern);
});

Deno.test("a quote in a TSV is an inch mark unless it encloses a cell", async () => {
  const titles = async (...cells) =>
    (await shopOf({ products: "id\ttitle\tprice\n" + cells.map((cell, at) => `${at}\t${cell}\t4\n`).join("") }))
      .products.map(({ title }) => title);
  const unquoted = ['"Big ruler', "Cup", 'Ruler 12"', '"Glow" lamp', '"A" or "B"'];
  assert.deepEqual(await titles(...unquoted), unquoted);
  assert.deepEqual(await titles('"Ruler 12"""', '"Cup"'), ['Ruler 12"', "Cup"]);
  assert.deepEqual(await titles('"Two\nlines"', '"A\ttab"'), ["Two lines", "A tab"]);
});

Deno.test("a workbook is read from the sheet that fits, below its title, and two that fit are refused", async () => {
  const notes = [["Exported in spring"]];
  const products = [["Price list"], [], ["id", "title", "price"], ...RECORDS.map(Object.values)];
  const shop = await loadShop({ products: file(await workbook({ notes, products })) });
  assert.deepEqual(essentials(shop), EXPECTED);
  assert.deepEqual(shop.report.files[0].remarks, ['read only the sheet "products" of 2']);
  const twins = file(await workbook({ spring: products, autumn: products }));
  await refuses(loadShop({ products: twins }), /sheets "spring" and "autumn"/);
});
