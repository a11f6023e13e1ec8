/// <reference lib="dom" />
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { toCsv } from "../../../analysis/tables/csv.ts";
import type { Result } from "../../../analysis/tables/open_run.ts";
import { VIEWS } from "../../../analysis/tables/views.ts";
import { saveFile } from "../api.ts";
import { Fault, Waiting } from "../controls.tsx";
import { count } from "../format.ts";
import { useAction } from "../hooks.ts";
import type { RunProps } from "../views/run.tsx";
import { Database } from "./database.ts";
import { ResultView, ROWS_SHOWN } from "./result.tsx";
import { type Cell, SavedCells } from "./saved_cells.ts";

const FIRST_CELLS: Cell[] = [
  { title: "Best sellers", sql: "SELECT title, purchases, units, revenue\nFROM best_sellers\nLIMIT 10", view: "bars" },
  { title: "Category PMI", sql: VIEWS.pmi, view: "heat map" },
  { title: "Concentration", sql: VIEWS.concentration, view: "line" },
];
const BLANK_CELL: Cell = { title: "Untitled", sql: "FROM purchases\nLIMIT 100", view: "table" };

export function NotebookView(props: RunProps): VNode {
  const [, redraw] = useState({});
  const [opened, setOpened] = useState<{ data?: boolean; fault?: string }>({});
  const saved = useMemo(() => new SavedCells(props.path, FIRST_CELLS, () => redraw({})), []);
  useEffect(() => {
    saved.open().then(() => setOpened({ data: true }), ({ message }) => setOpened({ fault: message }));
    return () => saved.close();
  }, []);
  return opened.data ? <Cells {...props} saved={saved} /> : <Waiting on={opened} />;
}

function Cells({ path, run, saved }: RunProps & { saved: SavedCells }): VNode {
  const { cells } = saved;
  const [round, setRound] = useState(run.round);
  const database = useMemo(() => new Database(path), [round]);
  const opening = useAction();
  useEffect(() => {
    opening.perform(() => database.ready);
    return () => database.close();
  }, [database]);
  const script = (): string =>
    cells.map(({ cell }) => `-- ${cell.title}\n${cell.sql.trim().replace(/;$/, "")}\n;\n`).join("\n");
  if (opening.fault) {
    return (
      <>
        <Fault message={opening.fault} />
        <pre class="card">lmagent query '{run.folder.replaceAll("'", `'\\''`)}' "FROM pmi"</pre>
      </>
    );
  }
  return (
    <>
      <div class="row apart">
        <div>
          <p role="status">
            {opening.busy
              ? "Loading the run into your browser…"
              : `DuckDB in your browser, on a copy of the run at round ${round}.`}
          </p>
          <p class="muted">Tables: {run.tables.join(", ")}</p>
        </div>
        <div class="row">
          <span class="muted" role="status">
            {!saved.fault && { unchanged: "", saving: "Saving…", saved: "Saved" }[saved.state]}
          </span>
          {run.round !== round && (
            <button type="button" onClick={() => setRound(run.round)}>Load round {run.round}</button>
          )}
          <button type="button" onClick={() => saveFile(`${run.id}.sql`, script())}>Export SQL</button>
        </div>
      </div>
      <Fault
        message={saved.fault && `Not saved yet. ${saved.fault} Your edits are kept in this browser, and sent again.`}
      />
      {saved.hasMerged && (
        <p class="notice" role="status">This notebook was also edited elsewhere. Both sets of edits are here.</p>
      )}
      {cells.map(({ key, cell }) => (
        <CellView
          key={key}
          cell={cell}
          database={database}
          onChange={(cell) =>
            saved.change(saved.cells.flatMap((old) => old.key !== key ? old : cell ? { key, cell } : []))}
        />
      ))}
      <div>
        <button type="button" onClick={() => saved.change([...saved.cells, { key: Math.random(), cell: BLANK_CELL }])}>
          Add a cell
        </button>
      </div>
    </>
  );
}

/** `onChange` with no cell removes it. */
function CellView(
  { cell, database, onChange }: { cell: Cell; database: Database; onChange(cell?: Cell): void },
): VNode {
  const [{ sql: lastRun, result }, setOutcome] = useState<{ sql?: string; result?: Result }>({});
  const { busy, fault, perform } = useAction();
  const running = useRef<AbortController>(undefined);
  const execute = () => {
    const { sql } = cell;
    running.current = new AbortController();
    setOutcome({ sql });
    perform(() => database.query(sql, running.current!.signal).then((result) => setOutcome({ sql, result })));
  };
  const isStale = !busy && lastRun !== cell.sql;
  useEffect(() => void execute(), [database]);
  // A cell that is removed must not hold up the others.
  useEffect(() => () => running.current?.abort(), []);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    if (!busy) execute();
  };
  const shown = useMemo(() => result && <ResultView result={result} view={cell.view} />, [result, cell.view]);
  return (
    <section class="card" aria-label={cell.title} aria-busy={busy}>
      <header class="row">
        <input
          class="cell-title grow"
          aria-label="Title"
          maxLength={200}
          value={cell.title}
          onInput={(event) => onChange({ ...cell, title: event.currentTarget.value })}
        />
        {(Object.keys(ROWS_SHOWN) as Cell["view"][]).map((view) => (
          <button
            key={view}
            type="button"
            class="quiet"
            aria-pressed={view === cell.view}
            onClick={() => onChange({ ...cell, view })}
          >
            {view}
          </button>
        ))}
      </header>
      <div class="halves">
        <div class="stack">
          <textarea
            class="sql"
            aria-label="SQL"
            spellcheck={false}
            rows={Math.min(24, cell.sql.split("\n").length + 3)}
            value={cell.sql}
            onInput={(event) => onChange({ ...cell, sql: event.currentTarget.value })}
            onKeyDown={onKeyDown}
          />
          <div class="row">
            <button type="button" class="primary" onClick={() => busy ? running.current!.abort() : execute()}>
              {busy ? "Cancel" : "Run"}
            </button>
            <span class="muted grow">Ctrl+Enter</span>
            <button
              type="button"
              class="quiet"
              disabled={!result || result.cut || isStale}
              onClick={() => saveFile(`${cell.title}.csv`, toCsv(result!.columns, result!.rows))}
            >
              Download CSV
            </button>
            <button
              type="button"
              class="quiet"
              onClick={() => confirm(`Remove the cell "${cell.title}"?`) && onChange()}
            >
              Remove
            </button>
          </div>
        </div>
        <div class={isStale ? "stack behind" : "stack"}>
          {isStale && lastRun !== undefined && (
            <p class="notice" role="status">This is of the SQL before your edit. Run the cell again.</p>
          )}
          {fault ? <pre class="fault" role="alert">{fault}</pre> : result
            ? (
              <>
                {shown}
                <p class="muted">{describeRows(result, ROWS_SHOWN[cell.view])}</p>
              </>
            )
            : <p class="empty">Running…</p>}
        </div>
      </div>
    </section>
  );
}

function describeRows({ rows: { length }, cut }: Result, shown: number): string {
  const total = `${cut ? "More than " : ""}${count(length)} ${length === 1 ? "row" : "rows"}`;
  const advice = cut ? " For all of them as CSV, use the query command." : "";
  return length > shown ? `${total}; the first ${count(shown)} are shown.${advice}` : total;
}
