import type { Backtest, Figures } from "./result.ts";

/** A backtest's main table as text. A row has a name, the real figure, and each method's. */
export function figureRows({ real, methods, currency }: Backtest): string[][] {
  const names: Record<keyof Figures, string> = {
    revenue: currency ? `revenue (${currency})` : "revenue",
    orders: "orders",
    lines: "lines",
    units: "units",
    linesPerOrder: "lines an order",
    buyers: "buyers",
    newCustomers: "new customers",
  };
  const totals = (Object.keys(names) as (keyof Figures)[]).filter((field) => real[field] !== null).map((field) => {
    const digits = field === "linesPerOrder" ? 1 : 0;
    const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    const sides = [real, ...methods.map(({ totals }) => totals)];
    return [names[field], ...sides.map((side) => side[field]?.toLocaleString("en-US", format) ?? "")];
  });
  return [
    ["WAPE of units by product and week", "", ...methods.map(({ unitsWape }) => `${unitsWape.toFixed(1)}%`)],
    ["WAPE of lines by product", "", ...methods.map(({ linesWape }) => `${linesWape.toFixed(1)}%`)],
    ...totals,
  ];
}
