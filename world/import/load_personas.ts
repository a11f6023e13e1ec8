import type { GivenPersona } from "../given_persona.ts";
import { badCell, isBlank, jsonList, parseFlag } from "./cells.ts";
import { PRICE, type Range, readNumbers, toCents } from "./read_numbers.ts";
import { cannotRead, readTable } from "./read_table.ts";
import type { ImportSettings } from "./settings.ts";

const COLUMNS = {
  id: "agentid id personaid",
  name: "name fullname",
  gender: "gender sex",
  age: "age",
  occupation: "occupation job profession",
  traits: "traits personality",
  interests: "interests hobbies",
  budget: "budget",
  superstar: "superstar issuperstar influencer",
  weight: "weight weights sampleweight samplingweight surveyweight populationshare share",
  cohort: "cohort",
  segment: "segment",
  history: "history",
  browse: "browse",
  search: "search",
  criticise: "criticise criticize",
  chat: "chat",
  post: "post",
};

const AGE: Range = { expected: "an age from 0 to 120", least: 0, most: 120 };
const WEIGHT: Range = { expected: "a weight of 0 or more", least: 0, most: 1e12 };
const LEANING: Range = { expected: "a leaning from 0 to 1", least: 0, most: 1 };

/** Reads one persona a row, such as a run's `agents` table. A blank cell or absent column leaves that field out. */
export async function loadPersonas(path: string, settings?: ImportSettings): Promise<GivenPersona[]> {
  const table = await readTable(path, { what: "personas", layouts: [{ columns: COLUMNS }] }, settings);
  const { columns, rows } = table;
  if (!Object.keys(columns).length) {
    throw cannotRead(table, `it has none of the columns ${Object.keys(COLUMNS).join(", ")}`);
  }
  columns.weight &&= columns.weight.map((cell) => cell.replace(/\s*%$/, ""));
  const { age, budget, weight, ...leanings } = readNumbers(table, {
    weight: WEIGHT,
    age: AGE,
    budget: PRICE,
    browse: LEANING,
    search: LEANING,
    criticise: LEANING,
    chat: LEANING,
    post: LEANING,
  });
  const weighted = weight.some((value) => value >= 0);
  if (weighted && !weight.some((value) => value > 0)) throw cannotRead(table, "every persona has a weight of 0");
  const rowOfId = new Map<string, number>();
  const personas = rows.map((number, row) => {
    const persona: GivenPersona = {};
    for (const field of ["id", "name", "gender", "occupation", "cohort", "segment"] as const) {
      const cell = columns[field]?.[row];
      if (cell) persona[field] = cell;
    }
    for (const field of ["traits", "interests", "history"] as const) {
      const cell = columns[field]?.[row] ?? "";
      if (!isBlank(cell)) persona[field] = listOf(cell, field === "traits" && !cell.includes(";") ? "," : ";");
    }
    for (const field of Object.keys(leanings) as (keyof typeof leanings)[]) {
      if (leanings[field][row] >= 0) persona[field] = leanings[field][row];
    }
    if (weight[row] >= 0) persona.weight = weight[row];
    else if (weighted) throw badCell(table, "weight", row, "is blank; give every persona a weight, or none");
    if (age[row] >= 0) persona.age = Math.floor(age[row]);
    if (budget[row] >= 0) persona.budgetCents = toCents(budget[row]);
    if (!isBlank(columns.superstar?.[row] ?? "")) {
      persona.superstar = parseFlag(columns.superstar![row]);
      if (persona.superstar === undefined) throw badCell(table, "superstar", row, "is not true or false");
    }
    if (persona.id !== undefined) {
      const earlier = rowOfId.get(persona.id);
      if (earlier) throw badCell(table, "id", row, `is also the id in row ${earlier}; give each persona its own`);
      rowOfId.set(persona.id, number);
    }
    return persona;
  });
  // Ids from 0 up are agents' numbers, and a run's table need not be in their order.
  const numbered = personas.every((_, agent) => rowOfId.has(String(agent)));
  return numbered ? personas.sort((a, b) => Number(a.id) - Number(b.id)) : personas;
}

/** Commas separate only traits: an interest such as "Arts, Crafts & Sewing" or a product's id may hold one. */
function listOf(cell: string, separator: string): string[] {
  return (jsonList(cell) ?? cell.split(separator)).map((item) => String(item ?? "").trim()).filter(Boolean);
}
