import { sumOf } from "../../../actors/demand/market/levels.ts";
import type { Span } from "../../../world/calendar.ts";
import type { ShopData } from "../../../world/catalogue.ts";
import { PriceList } from "../../../world/shop/price_list.ts";
import type { Unscored } from "../result.ts";
import { weekIn } from "./held_out_weeks.ts";
import { type PriceCuts, WEEK_KINDS, type WeekKind } from "./result.ts";
import { type ProductWeek, unitsOf } from "./score_products.ts";

/** Each with the least share off the list price, deepest first. */
const CUTS: [WeekKind, number][] = [["cutOver30", 0.3], ["cut15To30", 0.15], ["cut5To15", 0.05]];
/** Rivals are on sale when products with this share of the rest of the category's past units are cut this deep. */
const RIVALS = { share: 0.4, cut: 0.15 };
/** With fewer, luck alone moves a ratio by a fifth. */
const LEAST_UNITS = 25;

/**
 * Forecast over real units, by what the price calendar did in each product-week.
 * @param pastUnits By product, all that it sold before the cut.
 */
export function scorePriceCuts(
  shop: ShopData,
  period: Span,
  cells: ProductWeek[],
  pastUnits: Float64Array,
): PriceCuts | Unscored {
  if (!shop.prices) return { message: "It needs a price calendar among the shop's files." };
  const list = new PriceList(shop);
  const named = [...Map.groupBy(cells, ({ week }) => week)].flatMap(([week, own]) => {
    const days = weekIn(period, week);
    const kinds = kindsOf(shop, list.over(days).priceFactor, pastUnits);
    return own.filter(({ product }) => list.firstDay[product] < days.end)
      .map((cell) => ({ ...cell, kind: kinds[cell.product] }));
  });
  const kinds = (Object.keys(WEEK_KINDS) as WeekKind[]).flatMap((kind) => {
    const own = named.filter((cell) => cell.kind === kind);
    const realUnits = unitsOf(own);
    if (realUnits < LEAST_UNITS) return [];
    const ratios = own[0].forecasts.map((_, method) => unitsOf(own, method) / realUnits);
    return { kind, productWeeks: own.length, realUnits, ratios };
  });
  if (kinds.some(({ kind }) => CUTS.some(([cut]) => cut === kind))) return { kinds };
  return { message: `It needs ${LEAST_UNITS} units sold at one depth of price cut in these weeks.` };
}

/** By product, the kind of one week. */
function kindsOf({ products }: ShopData, priceFactor: Float64Array, pastUnits: Float64Array): WeekKind[] {
  // Rounded, so that 15% off is not taken for a hair less.
  const cuts = priceFactor.map((factor) => Number((1 - factor).toFixed(6)));
  const kinds: WeekKind[] = [];
  for (const members of Map.groupBy(products.keys(), (product) => products[product].category).values()) {
    const whole = sumOf(members.map((product) => pastUnits[product]));
    const onSale = sumOf(members.map((product) => cuts[product] >= RIVALS.cut ? pastUnits[product] : 0));
    for (const product of members) {
      const rivalled = onSale / (whole - pastUnits[product]) >= RIVALS.share;
      kinds[product] = CUTS.find(([, least]) => cuts[product] >= least)?.[0] ??
        (rivalled ? "rivalsOnSale" : "fullPrice");
    }
  }
  return kinds;
}
