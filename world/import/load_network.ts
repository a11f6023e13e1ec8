import type { InputError } from "../errors.ts";
import { isBlank, looseKey } from "./cells.ts";
import { isFailedFormula } from "./read_delimited.ts";
import { cannotRead, firstBytes, readTable, requireColumn } from "./read_table.ts";
import { readText } from "./read_text.ts";
import type { ImportSettings } from "./settings.ts";

/** The user's network, with agents numbered from 0. Pairs are sorted, so the order of the file's edges is no matter. */
export interface GivenNetwork {
  agents: number;
  /** Pairs of friends, each once, the lower number first. */
  friends: Int32Array;
  /** Pairs of a fan and a superstar. */
  fans: Int32Array;
}

/** Edges under the file's own labels. */
interface Edges {
  /** Those that the file declares, with or without an edge. */
  nodes: string[];
  source: string[];
  target: string[];
  kind: string[] | undefined;
  /** Where an edge is, for messages. */
  place(edge: number): string;
}

type Refuse = (problem: string) => InputError;

/** GEXF is parsed as a whole document, which takes many times its size in memory. */
const MAX_GEXF_CHARACTERS = 60e6;
const MAX_AGENTS = 2 ** 26;

/**
 * Reads an edge list (source, target and optionally kind) or GEXF. `ids` are the personas' ids, by agent: with them,
 * every label must be one. Without them, so must labels that are not numbers be one of the personas' `names`.
 * Repeated edges count once, and nobody is their own friend.
 */
export async function loadNetwork(
  path: string,
  ids?: string[],
  settings?: ImportSettings,
  names?: string[],
): Promise<GivenNetwork> {
  const refuse: Refuse = (problem) => cannotRead({ path, wanted: { what: "a network" } }, problem);
  const edges = /\.(gexf|xml)(\.gz)?$/i.test(path)
    ? await readGexf(path, settings?.encoding ?? "auto", refuse)
    : await readEdgeList(path, settings);
  const { agents, agentOf } = ids ? numberByIds(ids) : numberByLabels(edges, names, refuse);
  const pairs = { friend: new Array<number>(), fan: new Array<number>() };
  edges.source.forEach((_, edge) => {
    const [source, target] = [edges.source[edge], edges.target[edge]].map((label) => {
      if (!label) throw refuse(`${edges.place(edge)} needs both a source and a target`);
      const agent = agentOf(label);
      if (agent !== undefined) return agent;
      throw refuse(
        `${JSON.stringify(label.slice(0, 60))} in ${edges.place(edge)} is not the ${
          ids ? "id" : "name"
        } of any persona`,
      );
    });
    const kind = edges.kind?.[edge].toLowerCase().replace(/s$/, "") || "friend";
    if (kind !== "friend" && kind !== "fan") {
      throw refuse(`the kind ${JSON.stringify(kind.slice(0, 60))} in ${edges.place(edge)} is not friend or fan`);
    }
    if (source === target) return;
    pairs[kind].push(
      kind === "friend" && target < source ? target * MAX_AGENTS + source : source * MAX_AGENTS + target,
    );
  });
  return { agents, friends: unpackDistinct(pairs.friend), fans: unpackDistinct(pairs.fan) };
}

async function readEdgeList(path: string, settings?: ImportSettings): Promise<Edges> {
  const columns = {
    source: "source from src sourceid fromid fromnodeid node1 id1 user1 agent1 agentid",
    target: "target to dst targetid toid tonodeid node2 id2 user2 agent2 friendid",
    kind: "kind relation relationship",
  };
  const headless = ["source", "target", "kind"] as (keyof typeof columns)[];
  const table = await readTable(path, { what: "a network", layouts: [{ columns }], headless }, settings);
  const [source, target] = [requireColumn(table, "source"), requireColumn(table, "target")];
  // A first row of words above rows of numbers is a header with names that we do not know, not an edge.
  if (source.length > 1 && !isNumber(source[0]) && !isNumber(target[0]) && source.slice(1).every(isNumber)) {
    throw cannotRead(table, `row ${table.rows[0]} looks like a header; name its columns source and target`);
  }
  // With no header, a third column is as often a weight, or the attributes that NetworkX writes.
  const kind = table.columns.kind?.map((cell) => /^[-+.\d{]/.test(cell) ? "" : cell);
  return { nodes: [], source, target, kind, place: (edge) => `row ${table.rows[edge]}` };
}

async function readGexf(path: string, encoding: string, refuse: Refuse): Promise<Edges> {
  const gzipped = (await firstBytes(path, refuse)).readUInt8() === 0x1f;
  const { text } = await readText(path, gzipped, encoding, refuse);
  if (text.length > MAX_GEXF_CHARACTERS) {
    throw refuse(`it is over ${MAX_GEXF_CHARACTERS / 1e6} MB, the limit for GEXF; give an edge list`);
  }
  const [{ default: graphology }, { default: gexf }] = await Promise.all([
    import("graphology"),
    import("graphology-gexf"),
  ]);
  if (!/<\/gexf>/.test(text)) throw refuse("it is not GEXF, or is cut short");
  let graph;
  try {
    graph = gexf.parse(graphology as never, text, { addMissingNodes: true });
  } catch (error) {
    throw refuse(`it is not valid GEXF (${(error as Error).message.split("\n")[0].slice(0, 120)})`);
  }
  if (!graph.order) throw refuse("it has no nodes");
  // Programs write an undirected edge with either end first.
  if (graph.someUndirectedEdge((_edge, { kind }) => /^\s*fans?\s*$/i.test(String(kind)))) {
    throw refuse("it has an undirected fan edge, which does not show who follows whom; save the graph as directed");
  }
  return {
    nodes: graph.nodes(),
    source: graph.mapEdges((_edge, _attributes, source) => source),
    target: graph.mapEdges((_edge, _attributes, _source, target) => target),
    kind: graph.mapEdges((_edge, { kind }) => String(kind ?? "").trim()),
    place: (edge) => `edge ${edge + 1}`,
  };
}

interface Numbering {
  agents: number;
  agentOf(label: string): number | undefined;
}

function numberByIds(ids: string[]): Numbering {
  const exact = new Map(ids.map((id, agent) => [id, agent]));
  let loose: Map<string, [string, number][]> | undefined;
  const agentOf = (label: string) => {
    if (exact.has(label)) return exact.get(label);
    const alike = (loose ??= Map.groupBy(exact, ([id]) => looseKey(id))).get(looseKey(label));
    return alike?.length === 1 ? alike[0][1] : undefined;
  };
  return { agents: ids.length, agentOf };
}

/** Whole numbers from 0 keep their value, even with some agents friendless. Other labels are numbered in order. */
function numberByLabels(
  { nodes, source, target, place }: Edges,
  names: string[] | undefined,
  refuse: Refuse,
): Numbering {
  const distinct = new Set(nodes);
  source.forEach((label, edge) => distinct.add(label).add(target[edge]));
  const labels = [...distinct];
  const words = labels.filter((label) => !isNumber(label));
  const isMissing = (label: string): boolean => isBlank(label) || isFailedFormula(label);
  if (words.length > 0 && words.length < labels.length && words.every(isMissing)) {
    const edge = source.findIndex((label, edge) => isMissing(label) || isMissing(target[edge]));
    if (edge >= 0) throw refuse(`${place(edge)} needs both a source and a target`);
  }
  if (words.length > 0) {
    if (!names || new Set(names).size === names.length) return numberByIds(names ?? labels);
    throw refuse("two personas have the same name; give each an agent_id, and use those here");
  }
  const numbers = [...new Set(Float64Array.from(labels, numberOf).sort())];
  const last = numbers.at(-1)!;
  if (numbers[0] === 0 && last < 2 * numbers.length) return { agents: last + 1, agentOf: numberOf };
  const rank = new Map(numbers.map((number, agent) => [number, agent]));
  return { agents: numbers.length, agentOf: (label) => rank.get(numberOf(label)) };
}

/** R writes the label 100000 as 1e+05, and pandas may write 7 as 7.0. But 1.000 may be a thousand. */
function numberOf(label: string): number {
  const digits = label.normalize("NFKC");
  return /^\d+(\.0|(\.\d+)?e\+\d+)?$/i.test(digits) ? Number(digits) : NaN;
}

function isNumber(label: string): boolean {
  return Number.isSafeInteger(numberOf(label));
}

function unpackDistinct(packed: number[]): Int32Array {
  const distinct = Float64Array.from(packed).sort().filter((pair, at, all) => pair !== all[at - 1]);
  const pairs = new Int32Array(2 * distinct.length);
  distinct.forEach((pair, at) => {
    pairs[2 * at] = Math.floor(pair / MAX_AGENTS);
    pairs[2 * at + 1] = pair % MAX_AGENTS;
  });
  return pairs;
}
