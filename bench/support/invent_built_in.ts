// Writes the built-in shop's invented orders and prices again: deno run -A bench/support/invent_built_in.ts
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { KnownShop } from "../../tests/support/known_shop.ts";
import { loadShop } from "../../world/import/load_shop.ts";

const fileOf = (name: string): string => fileURLToPath(import.meta.resolve(`../../world/import/built_in/${name}`));
const [games, phones, sports, beauty] = [
  "Video Games",
  "Phone Accessories",
  "Sports and Outdoors",
  "Beauty and Personal Care",
];
const [home, grocery, crafts, industry] = ["Home and Kitchen", "Grocery", "Arts and Crafts", "Industrial Supplies"];

const { products } = await loadShop({ products: fileOf("products.csv") });
const others = Object.fromEntries(products.map(({ category }) => [category, 0.04]));
const shop = new KnownShop({
  products: products.map(({ id, title, category, priceCents }) => ({ id, title, category, price: priceCents! / 100 })),
  seed: 1,
  firstDate: "2025-10-06",
  weeks: 64,
  customers: 900,
  newcomers: 12,
  visits: 0.3,
  lapsing: 0.04,
  households: [
    { ...others, [games]: 0.55, [phones]: 0.35 },
    { ...others, [grocery]: 0.75, [home]: 0.3 },
    { ...others, [crafts]: 0.55, [industry]: 0.3 },
    { ...others, [sports]: 0.5, [beauty]: 0.45 },
  ],
  sensitivity: {
    [games]: 2.6,
    [phones]: 2.2,
    [sports]: 2,
    [beauty]: 1.8,
    [home]: 2,
    [grocery]: 2.4,
    [crafts]: 1.8,
    [industry]: 1.5,
  },
  expansion: 0.65,
  complements: [[games, phones, 0.4], [grocery, home, 0.35], [crafts, industry, 0.4], [sports, beauty, 0.3]],
  saleChance: 0.06,
  season: (week) => week >= 46 && week <= 50 ? 1.45 : 1,
  weekdays: [1, 0.9, 0.9, 0.9, 1, 1.15, 1.15],
  extraUnits: { [grocery]: 0.4, [industry]: 0.25, [crafts]: 0.15, [beauty]: 0.1 },
});
writeFileSync(fileOf("orders.csv.gz"), gzipSync(shop.ordersCsv(), { level: 9 }));
writeFileSync(fileOf("prices.csv"), shop.pricesCsv());
