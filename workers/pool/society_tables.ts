import { LEANINGS, type Personas } from "../../actors/persona.ts";
import { AgentState } from "../../actors/state.ts";
import { AgentMemory } from "../../memory/agent_memory.ts";
import { OBSERVATION_KINDS } from "../../memory/records.ts";
import type { MemoryStore } from "../../memory/store.ts";
import { NONE, type Product } from "../../world/catalogue.ts";
import { linkCount, type Network } from "../../world/network.ts";
import {
  coded,
  Dictionary,
  flagColumn,
  integerColumn,
  listColumn,
  moneyColumn,
  numberColumn,
  type Table,
  textColumn,
} from "../store/columns.ts";
import type { Shard } from "../store/layout.ts";
import type { Host } from "./host.ts";
import { Rows } from "./rows.ts";
import type { Accounts } from "./society.ts";

export function roundTable(accounts: Accounts): Table {
  const rows = [accounts];
  return {
    round: integerColumn(rows, ({ round }) => round),
    events: integerColumn(rows, ({ events }) => events),
    messages: integerColumn(rows, ({ messages }) => messages),
    purchases: integerColumn(rows, ({ purchases }) => purchases),
    income: moneyColumn(rows, ({ incomeCents }) => incomeCents),
    revenue: moneyColumn(rows, ({ revenueCents }) => revenueCents),
    wallets: moneyColumn(rows, ({ walletCents }) => walletCents),
    fees: moneyColumn(rows, ({ feeCents }) => feeCents),
  };
}

export function productTable(products: Product[]): Table {
  return {
    product_id: textColumn(products, ({ id }) => id),
    title: textColumn(products, ({ title }) => title),
    category: textColumn(products, ({ category }) => category),
    brand: textColumn(products, ({ brand }) => brand),
    price: moneyColumn(products, ({ priceCents }) => priceCents),
    cost: moneyColumn(products, ({ costCents }) => costCents),
    stock: numberColumn(products, ({ stock }) => stock),
    description: textColumn(products, ({ description }) => description),
    image: textColumn(products, ({ image }) => image ?? ""),
  };
}

/** Writing personas and edges is most of a run's set-up. A `bare` run has only what its sales are broken down by. */
export function societyTables(host: Host, shard: Shard, bare: boolean): Record<"agents" | "edges", Table> {
  const { personas, network, productIds, states, firstAgent } = host;
  if (!bare) return { agents: agentTable(personas, network, productIds, shard), edges: edgeTable(network, shard) };
  const ids = new Int32Array(shard.end - shard.first).map((_, index) => shard.first + index);
  const segments = ids.map((agent) => new AgentState(states, agent - firstAgent).segment);
  return {
    agents: { agent_id: { integers: ids }, segment: coded(segments, personas.segmentNames) },
    edges: edgeTable(network, { ...shard, end: shard.first }),
  };
}

export function agentTable(personas: Personas, network: Network, productIds: string[], { first, end }: Shard): Table {
  const rows = Array.from({ length: end - first }, (_, index) => personas.of(first + index));
  const offsets = new Int32Array(rows.length + 1);
  rows.forEach(({ history }, row) => offsets[row + 1] = offsets[row] + history.length);
  const histories = new Int32Array(offsets[rows.length]);
  rows.forEach(({ history }, row) => histories.set(history, offsets[row]));
  return {
    agent_id: integerColumn(rows, (_, index) => first + index),
    name: textColumn(rows, ({ name }) => name),
    gender: textColumn(rows, ({ gender }) => gender),
    age: { ...integerColumn(rows, ({ age }) => age ?? NONE), nullable: true },
    occupation: textColumn(rows, ({ occupation }) => occupation),
    traits: listColumn(rows, ({ traits }) => traits),
    interests: listColumn(rows, ({ interests }) => interests),
    budget: moneyColumn(rows, ({ budgetCents }) => budgetCents),
    superstar: flagColumn(rows, (_, index) => linkCount(network.fans, first + index) > 0),
    cohort: textColumn(rows, ({ cohort }) => cohort?.name ?? ""),
    ...Object.fromEntries(LEANINGS.map((name) => [name, numberColumn(rows, (persona) => persona[name])])),
    history: coded(histories, productIds, offsets),
    segment: textColumn(rows, ({ seat }) => personas.segmentNames[seat.segment]),
  };
}

/** A friendship stands once, from the lower id. A fan is the source of its edge. */
export function edgeTable({ friends, fans }: Network, { first, end }: Shard): Table {
  const rows = new Rows(3);
  const add = (source: number, target: number, kind: number): void => {
    const start = rows.add();
    rows.words[start] = source;
    rows.words[start + 1] = target;
    rows.words[start + 2] = kind;
  };
  for (let agent = first; agent < end; agent++) {
    for (let link = friends.offsets[agent]; link < friends.offsets[agent + 1]; link++) {
      if (agent < friends.targets[link]) add(agent, friends.targets[link], 0);
    }
    for (let link = fans.offsets[agent]; link < fans.offsets[agent + 1]; link++) add(fans.targets[link], agent, 1);
  }
  const [sources, targets, kinds] = rows.columns();
  return { source: { integers: sources }, target: { integers: targets }, kind: coded(kinds, ["friend", "fan"]) };
}

/** @param firstAgent The agent in the store's first slot. */
export function memoryTable(store: MemoryStore, firstAgent: number, productIds: string[], shard: Shard): Table {
  const rows = new Rows(10);
  const notes = new Dictionary();
  for (let agent = shard.first; agent < shard.end; agent++) {
    const { shortTerm, longTerm } = new AgentMemory(store, agent - firstAgent, 0);
    [shortTerm, longTerm].forEach((list, term) => {
      for (let index = 0; index < list.length; index++) {
        const { kind, product, source, stance, importance, reinforcements, round, note } = list.get(index);
        const code = OBSERVATION_KINDS.indexOf(kind);
        const text = note ? notes.code(note.text) : NONE;
        const values = [agent, term, round, code, product, source, stance + 3, importance, reinforcements, text];
        const start = rows.add();
        for (let field = 0; field < values.length; field++) rows.words[start + field] = values[field];
      }
    });
  }
  const [agents, terms, rounds, kinds, products, sources, stars, importances, reinforcements, texts] = rows.columns();
  return {
    agent_id: { integers: agents },
    term: coded(terms, ["short", "long"]),
    round: { integers: rounds },
    kind: coded(kinds, [...OBSERVATION_KINDS]),
    product_id: coded(products, productIds),
    source_id: { integers: sources, nullable: true },
    stars: { integers: stars },
    importance: { integers: importances },
    reinforcements: { integers: reinforcements },
    text: coded(texts, notes.texts),
  };
}
