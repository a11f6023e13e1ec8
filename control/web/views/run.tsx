/// <reference lib="dom" />
import type { VNode } from "preact";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import type { RunStatus } from "../../http/schemas.ts";
import { download, post } from "../api.ts";
import { Fault, Progress, StatusTag, Tabs, Waiting } from "../controls.tsx";
import { describeMind } from "../format.ts";
import { useAction, useFetched, useStatus } from "../hooks.ts";
import { NotebookView } from "../notebook/notebook.tsx";
import { Analysis, Headline } from "../panels/run_panels.tsx";
import { Setup } from "../panels/setup.tsx";
import { AgentView } from "./agent.tsx";
import { Downloads } from "./downloads.tsx";
import { LiveView } from "./live.tsx";
import { PACES } from "./runs.tsx";

/** What the tabs of a run have in common. */
export interface RunProps {
  /** Both under /api and after `#`. */
  path: string;
  run: RunStatus;
}

const TABS: Record<string, string> = { live: "Live", analysis: "Analysis", agents: "Agents", notebook: "Notebook" };
const EXTRA_ROUNDS = 10;

export function RunView({ id, route: [tab = "live", agent = "0"] }: { id: string; route: string[] }): VNode {
  const path = `/runs/${id}`;
  const status = useStatus<RunStatus>(path);
  const run = status.data;
  if (!run) return <Waiting on={status} />;
  const links = Object.fromEntries(Object.entries(TABS).map(([part, name]) => [name, `#${path}/${part}`]));
  const { activity } = run;
  const setting = run.status === "queued" ? "Waiting for its turn." : "Setting up the society…";
  return (
    <>
      <header class="row apart">
        <div>
          <h1 class="row">
            {run.name ?? run.id} <StatusTag status={run.status} />
          </h1>
          <div class="row muted">
            <Progress
              {...activity && !run.digest && activity.task !== "Rounds"
                ? activity
                : { task: "Round", done: run.round, total: run.rounds }}
            />
            <span>· seed {run.seed} · {run.mind} mind ({describeMind(run.mind)})</span>
          </div>
        </div>
        <RunControls path={path} run={run} onChange={status.reconnect} />
      </header>
      <Tabs label="Views of the run" links={links} current={TABS[tab]} />
      <Fault message={status.fault ?? (run.status === "failed" && run.reason)} />
      {run.status === "stopped" && run.reason && <p class="notice">Stopped. {run.reason}</p>}
      {!run.digest
        ? ["failed", "stopped"].includes(run.status) || <p class="empty" role="status">{setting}</p>
        : tab === "agents"
        ? <AgentView path={path} run={run} agent={agent} />
        : tab === "notebook"
        ? <NotebookView path={path} run={run} />
        : <Results path={path} run={run} tab={tab} />}
    </>
  );
}

function Results({ tab, ...props }: RunProps & { tab: string }): VNode {
  const { path, run } = props;
  const loaded = useFetched<Dashboard>(`${path}/dashboard`, `${run.round} ${run.rounds} ${run.interventions}`);
  const dashboard = loaded.data;
  if (!dashboard) return <Waiting on={loaded} />;
  return (
    <>
      <Fault message={loaded.fault} />
      <Headline dashboard={dashboard} />
      {tab === "analysis"
        ? (
          <>
            <Analysis dashboard={dashboard} />
            <div class="halves">
              <Setup dashboard={dashboard} />
              <Downloads path={path} />
            </div>
          </>
        )
        : <LiveView {...props} dashboard={dashboard} />}
    </>
  );
}

function RunControls({ path, run, onChange }: RunProps & { onChange(): void }): VNode {
  const { fault, perform } = useAction();
  const send = (action: string, body?: object) => perform(() => post(`${path}/${action}`, body).then(onChange));
  const moving = run.status === "running" || run.status === "queued";
  const done = run.status === "done";
  const [label, action, body] = moving
    ? ["Pause", "pause"]
    : done
    ? [`${EXTRA_ROUNDS} more rounds`, "resume", { rounds: run.rounds + EXTRA_ROUNDS }]
    : ["Resume", "resume"];
  return (
    <div class="row">
      <Fault message={fault} />
      {moving && (
        <select
          aria-label="Pace"
          value={run.paceSeconds}
          onChange={(event) => send("resume", { paceSeconds: Number(event.currentTarget.value) })}
        >
          {Object.entries(PACES).map(([name, seconds]) => <option key={name} value={seconds}>{name}</option>)}
        </select>
      )}
      <button type="button" class="primary" onClick={() => send(action, body)}>{label}</button>
      <button type="button" disabled={done} onClick={() => send("step")}>Step</button>
      <button type="button" disabled={!moving && run.status !== "paused"} onClick={() => send("stop")}>Stop</button>
      <button
        type="button"
        disabled={!run.digest}
        onClick={() => perform(() => download(`${path}/report`, `${run.id}.html`))}
      >
        Report
      </button>
    </div>
  );
}
