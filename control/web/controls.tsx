/// <reference lib="dom" />
import type { ComponentChildren, VNode } from "preact";
import type { Activity } from "../http/schemas.ts";
import { count } from "./format.ts";
import { type Loaded, useAction } from "./hooks.ts";

export function Fault({ message }: { message?: string | false }): VNode | null {
  return message ? <p class="fault" role="alert">{message}</p> : null;
}

/** Stands in for data that has not come. */
export function Waiting({ on }: { on: Loaded<unknown> }): VNode {
  return on.fault ? <Fault message={on.fault} /> : <p class="empty" role="status">Loading…</p>;
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <span class="muted">{hint}</span>}
    </label>
  );
}

interface FormProps {
  /** The button's text. */
  submit: string;
  disabled?: boolean;
  onSubmit(values: Record<string, string>): Promise<unknown>;
  children: ComponentChildren;
}

/** A form that shows why it was refused, and keeps what was typed. */
export function Form({ submit, disabled, onSubmit, children }: FormProps): VNode {
  const { busy, fault, perform } = useAction();
  const send = (event: Event): void => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>;
    if (!busy) perform(() => Promise.resolve(values).then(onSubmit));
  };
  return (
    <form class="stack" onSubmit={send} aria-busy={busy}>
      {children}
      <Fault message={fault} />
      <div>
        <button type="submit" class="primary" disabled={disabled}>{busy ? "Working…" : submit}</button>
      </div>
    </form>
  );
}

export function StatusTag({ status }: { status: string }): VNode {
  return <span class={`tag ${status}`}>{status}</span>;
}

export function Progress({ task, done, total }: Activity): VNode {
  return (
    <span class="row muted">
      <progress value={done} max={total} aria-label={task} />
      <span role="status">{task} {count(done)} of {count(total)}</span>
    </span>
  );
}

export function Tabs(
  { label, links, current }: { label: string; links: Record<string, string>; current: string },
): VNode {
  return (
    <nav aria-label={label}>
      {Object.entries(links).map(([name, href]) => (
        <a key={name} href={href} aria-current={name === current ? "page" : undefined}>{name}</a>
      ))}
    </nav>
  );
}
