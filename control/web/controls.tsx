/// <reference lib="dom" />
import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Activity, JobStatus } from "../http/schemas.ts";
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

export type Values = Record<string, string>;

interface FormProps {
  /** The button's text. */
  submit: string;
  disabled?: boolean;
  /** Shown beside the button while the form waits for its answer. */
  status?: ComponentChildren;
  onSubmit(values: Values, form: HTMLFormElement): Promise<unknown>;
  children?: ComponentChildren;
}

/** A form that is sent once at a time, shows why it was refused, and keeps what was typed. */
export function Form({ submit, disabled, status, onSubmit, children }: FormProps): VNode {
  const { busy, fault, perform } = useAction();
  const sending = useRef(false);
  const send = (event: Event): void => {
    event.preventDefault();
    if (sending.current) return;
    sending.current = true;
    const form = event.currentTarget as HTMLFormElement;
    const values = Object.fromEntries(new FormData(form)) as Values;
    perform(async () => await onSubmit(values, form)).then(() => sending.current = false);
  };
  return (
    <form class="stack" onSubmit={send} aria-busy={busy}>
      {children}
      <Fault message={fault} />
      <div class="row">
        <button type="submit" class="primary" disabled={disabled}>{busy ? "Working…" : submit}</button>
        {busy && status}
      </div>
    </form>
  );
}

interface NumberProps {
  label: string;
  name: string;
  first?: unknown;
  min?: number;
  max?: number;
  step?: number | "any";
  /** What holds if it is left empty. Without this, it may not be. */
  otherwise?: string;
}

export function NumberField({ label, first, otherwise, min = 1, ...input }: NumberProps): VNode {
  return (
    <Field label={label}>
      <input
        {...input}
        type="number"
        min={min}
        defaultValue={String(first ?? "")}
        placeholder={otherwise}
        required={!otherwise}
      />
    </Field>
  );
}

/** The value of a `NumberField`. */
export function numberIn(text?: string): number | undefined {
  return text ? Number(text) : undefined;
}

export function StatusTag({ status, pending }: Pick<JobStatus, "status" | "pending">): VNode {
  const word = pending && status === "running" ? { pause: "pausing", stop: "stopping" }[pending] : status;
  return <span class={`tag ${word}`}>{word}</span>;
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
