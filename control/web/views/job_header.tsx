import type { ComponentChildren, VNode } from "preact";
import { type Kind, PLURALS } from "../../http/kinds.ts";
import type { JobStatus } from "../../http/schemas.ts";
import { download } from "../api.ts";
import { Fault, StatusTag } from "../controls.tsx";
import { describeCost } from "../format.ts";
import { useAction } from "../hooks.ts";
import { RaiseCap } from "./cost.tsx";

/** The form that follows stands in for it. */
const ADVICE_ON_FLAGS = /; go on with a higher --budget-\w+\.?/;

export const OUTDATED = "Out of date: this was made before the shop's columns were corrected. Run it again.";

interface HeaderProps {
  kind: Kind;
  job: JobStatus;
  /** Why its status cannot be had just now. */
  fault?: string;
  hasReport: boolean;
  controls: ComponentChildren;
  onChange(): void;
  /** Its progress. */
  children: ComponentChildren;
}

export function isMoving({ status }: JobStatus): boolean {
  return status === "running" || status === "queued";
}

export function pathOf(kind: Kind, id: string): string {
  return `/${PLURALS[kind]}/${encodeURIComponent(id)}`;
}

/** Opens the form with all that was asked for. A validation asks for nothing but its shop. */
export function CopyLink({ kind, id, children }: { kind: Kind; id: string; children: string }): VNode | null {
  return kind === "validation"
    ? null
    : <a href={`#/${PLURALS[kind]}?${new URLSearchParams({ copy: id })}`}>{children}</a>;
}

/** A run's or a task's name, shop, cost and controls, and what has become of it. */
export function JobHeader({ kind, job, fault, hasReport, controls, onChange, children }: HeaderProps): VNode {
  const { id, name = id, status, reason, pending, elsewhere, shop, spent } = job;
  const path = pathOf(kind, id);
  const report = useAction();
  return (
    <>
      <header class="row apart">
        <div class="grow">
          <h1>
            {name} <StatusTag {...job} />
          </h1>
          <p class="muted">Shop: {shop}{spent.calls > 0 && ` · model cost so far: ${describeCost(spent)}`}</p>
          <div class="row muted">{children}</div>
        </div>
        <div class="row">
          {!elsewhere && controls}
          <button
            type="button"
            disabled={!hasReport}
            onClick={() => report.perform(() => download(`${path}/report`, `${id}.html`))}
          >
            {report.busy ? "Writing…" : "Report"}
          </button>
        </div>
      </header>
      <Fault message={fault ?? report.fault} />
      {job.outdated && <p class="notice">{OUTDATED}</p>}
      {elsewhere && <p class="notice">Another process is playing this {kind}. To stop it, press Ctrl-C there.</p>}
      {pending && status === "running" && (
        <p class="notice" role="status">
          {pending === "pause" ? "It pauses when this round ends." : "It stops once what is under way has been saved."}
        </p>
      )}
      {status === "failed" && (
        <p class="fault" role="alert">
          {reason} <CopyLink kind={kind} id={id}>Change it and try again</CopyLink>
        </p>
      )}
      {status === "stopped" && reason && <p class="notice">Stopped. {reason.replace(ADVICE_ON_FLAGS, ".")}</p>}
      {status === "stopped" && /\bbudget\b/.test(reason ?? "") && <RaiseCap path={path} onRaised={onChange} />}
    </>
  );
}
