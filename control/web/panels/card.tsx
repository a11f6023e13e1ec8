import type { ComponentChildren, VNode } from "preact";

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

/** @param figures The index of the first column of figures; those after it are figures too. */
export function Table(
  { head, rows, figures = 1 }: { head: string[]; rows: ComponentChildren[][]; figures?: number },
): VNode {
  const classOf = (column: number): string | undefined => column >= figures ? "figure" : undefined;
  return (
    <table>
      <thead>
        <tr>{head.map((name, column) => <th key={column} class={classOf(column)}>{name}</th>)}</tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>{cells.map((cell, column) => <td key={column} class={classOf(column)}>{cell}</td>)}</tr>
        ))}
      </tbody>
    </table>
  );
}

export function Stars({ stars }: { stars: number | null }): VNode | null {
  return stars
    ? <span class="stars" role="img" aria-label={`${stars} of 5`}>{"★".repeat(stars).padEnd(5, "☆")}</span>
    : null;
}
