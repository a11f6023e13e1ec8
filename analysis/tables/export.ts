import { resolve } from "node:path";
import { writePieces } from "../../workers/store/files.ts";
import { InputError } from "../../world/errors.ts";
import { cellText, streamCsv } from "./csv.ts";
import { openRun, type RunTables } from "./open_run.ts";
import { requireReplaceable } from "./output_file.ts";
import type { Batch } from "./read_result.ts";

/** New files to write. A scenario reads them back as `personas` and `network.file`. */
export interface ExportFiles {
  /** CSV. */
  personas?: string;
  /** GEXF if the name ends in `.gexf`, and otherwise an edge list as CSV. */
  network?: string;
}

export interface Exported extends ExportFiles {
  agents: number;
}

/** GEXF is built, and read back, as one document in memory. */
const MOST_GEXF_EDGES = 120_000;

/** Writes a run's personas, as they were at its start, and its network. */
export async function exportRun(folder: string, { personas, network }: ExportFiles): Promise<Exported> {
  const paths = [personas, network].filter((path) => path !== undefined);
  if (paths.length === 0) throw new InputError("Nothing to export: give --personas FILE, --network FILE or both.");
  if (new Set(paths.map((path) => resolve(path))).size < paths.length) {
    throw new InputError(`Cannot write both personas and network to "${personas}": give each its own file.`);
  }
  for (const path of paths) {
    requireReplaceable(path);
    if (!/\.(json|jsonl|ndjson|parquet|xlsx?|xml|graphml|gz)$/i.test(path)) continue;
    throw new InputError(`Cannot export to "${path}": expected a name that ends in .csv or, for a network, .gexf.`);
  }
  using tables = await openRun(folder);
  tables.requireSociety();
  if (network) {
    await writePieces(network, /\.gexf$/i.test(network) ? [await gexfOf(tables)] : streamCsv(tables.stream(EDGES)));
  }
  if (personas) await writePieces(personas, streamCsv(personasOf(tables)));
  return { agents: tables.run.scenario.agents, personas, network };
}

async function* personasOf(tables: RunTables): AsyncGenerator<Batch> {
  for await (const batch of tables.stream("FROM agents ORDER BY agent_id")) {
    for (const row of batch.rows) {
      for (const name of ["traits", "interests", "history"]) {
        // An item that holds a separator would be read back as two.
        const items = row[name] as string[];
        row[name] = items.some((item) => /[;,]/.test(item)) ? JSON.stringify(items) : cellText(items);
      }
    }
    yield batch;
  }
}

const EDGES = "SELECT source, target, kind FROM edges ORDER BY kind DESC, source, target";

async function gexfOf(tables: RunTables): Promise<string> {
  const { rows, cut } = await tables.table(EDGES, undefined, MOST_GEXF_EDGES);
  if (cut) throw new InputError(`Cannot write over ${MOST_GEXF_EDGES} edges as GEXF: give a name that ends in .csv.`);
  const [{ default: graphology }, { default: gexf }] = await Promise.all([
    import("graphology"),
    import("graphology-gexf"),
  ]);
  // NetworkX refuses a graph that mixes directed and undirected edges, so a friendship is an edge each way.
  const graph = new (graphology as unknown as typeof import("graphology").MultiGraph)({
    multi: true,
    type: "directed",
  });
  for (const { agent_id, name } of await tables.query("SELECT agent_id, name FROM agents ORDER BY 1")) {
    graph.addNode(agent_id, { label: name });
  }
  for (const { source, target, kind } of rows) {
    graph.addEdgeWithKey(graph.size, source, target, { kind });
    if (kind === "friend") graph.addEdgeWithKey(graph.size, target, source, { kind });
  }
  return gexf.write(graph, {
    version: "1.2",
    pedantic: true,
    // NetworkX keeps only declared attributes, and would drop GEXF's own `kind`.
    formatEdge: (_key, { kind }) => ({ kind, attributes: { kind } }),
  });
}
