import { NONE } from "../../world/catalogue.ts";
import { badCell, looseKey } from "../../world/import/cells.ts";
import type { LoadedShop } from "../../world/import/load_shop.ts";
import { cannotRead, readTable, requireColumn } from "../../world/import/read_table.ts";
import type { ImportSettings } from "../../world/import/settings.ts";
import type { Case } from "./answer_cases.ts";

const COLUMNS = {
  case: "caseid case",
  customer: "customerid customer userid email",
  picks: "picks",
  product: "productid product itemid",
};
const MOST_OPTIONS = 1000;

/** Reads one row for each product of a case. A case's rows need not stand together. */
export async function readCases(
  path: string,
  shop: LoadedShop,
  settings: ImportSettings,
): Promise<(Case & { id: string })[]> {
  const table = await readTable(path, { what: "cases", layouts: [{ columns: COLUMNS }], personal: true }, settings);
  const [ids, customers, picks, products] = (["case", "customer", "picks", "product"] as const)
    .map((field) => requireColumn(table, field, "expected case_id, customer_id, picks and product_id"));
  const findProduct = finder(shop.products.map(({ id }) => id));
  const findCustomer = finder(shop.customerIds);
  const blank = ids.indexOf("");
  if (blank >= 0) throw cannotRead(table, `row ${table.rows[blank]} has no case id`);

  const unreadable = picks.findIndex((cell) => !Number.isInteger(numberOf(cell)));
  if (unreadable >= 0) throw badCell(table, "picks", unreadable, "is not a whole number");

  const cases = Array.from(Map.groupBy(ids.keys(), (row) => ids[row]), ([id, rows]) => {
    const refuse = (problem: string) => cannotRead(table, `the case in row ${table.rows[rows[0]]} ${problem}`);
    const stated = <Value>(cells: string[], read: (cell: string) => Value, what: string): Value | undefined => {
      const values = new Set(rows.filter((row) => cells[row]).map((row) => read(cells[row])));
      if (values.size > 1) throw refuse(`has different ${what} in its rows`);
      return [...values][0];
    };
    const options = [
      ...new Set(rows.map((row) => {
        const product = findProduct(products[row]);
        if (product !== NONE) return product;
        throw badCell({ ...table, wanted: { ...table.wanted, personal: false } }, "product", row, "is not in the shop");
      })),
    ];
    if (options.length > MOST_OPTIONS) throw refuse(`has over ${MOST_OPTIONS} products, the limit`);
    const count = stated(picks, numberOf, "picks") ?? 0;
    if (count < 1 || count > options.length) {
      throw refuse(`needs picks to be a whole number from 1 to ${options.length}, the number of its products`);
    }
    return { id, customer: stated(customers, findCustomer, "customers") ?? NONE, options, count };
  });
  if (customers.some(Boolean) && cases.every(({ customer }) => customer === NONE)) {
    throw cannotRead(
      table,
      "none of its customers is in the orders; give their orders with --orders, or leave the id of a new customer blank",
    );
  }
  return cases;
}

function numberOf(cell: string): number {
  return Number(cell.normalize("NFKC").replace(/,0+$/, ""));
}

/** Finds an id as it is written or, if that leaves no doubt, as a spreadsheet may have changed it. */
function finder(ids: string[]): (id: string) => number {
  const exact = new Map(ids.map((id, index) => [id, index]));
  let loose: Map<string, number[]> | undefined;
  return (id) => {
    if (exact.has(id)) return exact.get(id)!;
    const alike = (loose ??= Map.groupBy(ids.keys(), (index) => looseKey(ids[index]))).get(looseKey(id));
    return alike?.length === 1 ? alike[0] : NONE;
  };
}
