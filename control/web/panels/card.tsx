import { type ComponentChildren, createContext, type FunctionComponent, type VNode } from "preact";
import { useContext } from "preact/hooks";

interface CardProps {
  title: string;
  /** How to read what is in it. */
  note?: string;
  /** Controls beside the title. */
  tools?: ComponentChildren;
  /** Shown in place of the content. */
  empty?: string | false;
  children?: ComponentChildren;
}

export function Card({ title, note, tools, empty, children }: CardProps): VNode {
  return (
    <section class="card" aria-label={title}>
      <header class="row apart">
        <div>
          <h2>{title}</h2>
          {note && <p class="muted">{note}</p>}
        </div>
        {tools}
      </header>
      {empty ? <p class="empty">{empty}</p> : children}
    </section>
  );
}

export function Tiles({ figures }: { figures: Record<string, string> }): VNode {
  return (
    <dl class="tiles">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt class="muted">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Names and values. An empty value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  const given = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl class="facts">
      {given.flatMap(([name, value]) => [<dt key={name}>{name}</dt>, <dd key={`${name}=`}>{value}</dd>])}
    </dl>
  );
}

/** What follows each table: on the page a button that downloads it, and in a report nothing. */
export const TableTools = createContext<FunctionComponent>(() => null);

/** With more columns than this, a phone shows each row as a list. */
const COLUMNS_ON_A_PHONE = 3;

/** @param figures The index of the first column of figures; those after it are figures too. */
export function Table(
  { head, rows, figures = 1 }: { head: string[]; rows: ComponentChildren[][]; figures?: number },
): VNode {
  const Tools = useContext(TableTools);
  const classOf = (column: number): string | undefined => column >= figures ? "figure" : undefined;
  return (
    <div class="table">
      <table class={head.length > COLUMNS_ON_A_PHONE ? "many" : undefined}>
        <thead>
          <tr>{head.map((name, column) => <th key={column} class={classOf(column)}>{name}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column} class={classOf(column)} data-label={head[column]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Tools />
    </div>
  );
}

/** What a reader must know. */
export function Notes({ notes }: { notes: string[] }): VNode | null {
  return notes.length ? <ul class="notice">{notes.map((note) => <li key={note}>{note}</li>)}</ul> : null;
}

export function Stars({ stars }: { stars: number | null }): VNode | null {
  return stars
    ? <span class="stars" role="img" aria-label={`${stars} of 5`}>{"★".repeat(stars).padEnd(5, "☆")}</span>
    : null;
}
