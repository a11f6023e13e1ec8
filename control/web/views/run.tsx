/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import type { RunStatus } from "../../http/schemas.ts";
import { send } from "../api.ts";
import { Fault, Progress, Tabs, Waiting } from "../controls.tsx";
import { describeCost, describeMind } from "../format.ts";
import { useAction, useFetched, useStatus } from "../hooks.ts";
import { NotebookView } from "../notebook/notebook.tsx";
import { Analysis, Headline } from "../panels/run_panels.tsx";
import { SettingsText, Setup } from "../panels/setup.tsx";
import { AgentView } from "./agent.tsx";
import { Downloads } from "./downloads.tsx";
import { isMoving, JobHeader } from "./job_header.tsx";
import { LiveView } from "./live.tsx";
import { PACES } from "./run_form.tsx";

/** What the tabs of a run have in common. */
export interface RunProps {
  /** Both under /api and after `#`. */
  path: string;
  run: RunStatus;
  /** Looks at the run again, after something that changes it. */
  onChange(): void;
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
  const props = { path, run, onChange: status.reconnect };
  return (
    <>
      <JobHeader
        kind="run"
        job={run}
        fault={status.fault}
        hasReport={Boolean(run.digest)}
        onChange={status.reconnect}
        controls={<RunControls {...props} />}
      >
        <Progress
          {...activity && !run.digest && activity.task !== "Rounds"
            ? activity
            : { task: "Round", done: run.round, total: run.rounds }}
        />
        <span>· seed {run.seed} · {run.mind} mind ({describeMind(run.mind)})</span>
      </JobHeader>
      <Tabs label="Views of the run" links={links} current={TABS[tab]} />
      {!run.digest
        ? ["failed", "stopped"].includes(run.status) || <p class="empty" role="status">{setting}</p>
        : tab === "agents"
        ? <AgentView {...props} agent={agent} />
        : tab === "notebook"
        ? <NotebookView {...props} />
        : <Results {...props} tab={tab} />}
    </>
  );
}

function Results({ tab, ...props }: RunProps & { tab: string }): VNode {
  const { path, run, onChange } = props;
  const [edits, setEdits] = useState(0);
  const loaded = useFetched<Dashboard>(`${path}/dashboard`, `${run.round} ${run.rounds} ${run.interventions} ${edits}`);
  if (!loaded.data) return <Waiting on={loaded} />;
  // Spending moves within a round, and the status has the latest.
  const { spent, model, modelByPurpose } = run;
  const dashboard = { ...loaded.data, spent, state: { ...loaded.data.state, model, modelByPurpose } };
  const isBehind = !isMoving(run) && dashboard.state.round < run.round;
  const onEdit = (): void => {
    setEdits((edits) => edits + 1);
    onChange();
  };
  return (
    <div class={isBehind ? "stack behind" : "stack"}>
      <Fault message={loaded.fault} />
      {isBehind ? <p class="notice" role="status">Adding up the last rounds…</p> : <Headline dashboard={dashboard} />}
      {tab === "analysis"
        ? (
          <>
            <Analysis dashboard={dashboard} />
            <div class="halves">
              <Setup dashboard={dashboard}>
                <SettingsText settings={dashboard.scenario} />
              </Setup>
              <Downloads path={path} tables={run.tables} />
            </div>
          </>
        )
        : <LiveView {...props} onChange={onEdit} dashboard={dashboard} />}
    </div>
  );
}

function RunControls({ path, run, onChange }: RunProps): VNode {
  const { fault, perform } = useAction();
  const post = (action: string, body?: object) => perform(() => send("POST", `${path}/${action}`, body).then(onChange));
  const setPace = (paceSeconds: number) => perform(() => send("PATCH", path, { paceSeconds }).then(onChange));
  const [moving, done] = [isMoving(run), run.status === "done"];
  const [label, action, body] = moving && !run.pending
    ? ["Pause", "pause"]
    : done
    ? [`${EXTRA_ROUNDS} more rounds`, "resume", { rounds: run.rounds + EXTRA_ROUNDS }]
    : ["Resume", "resume"];
  const isAgreed = (): boolean =>
    !done || run.mind === "local" ||
    confirm(`Pay for ${EXTRA_ROUNDS} more rounds? The ${run.rounds} so far have cost ${describeCost(run.spent)}.`);
  const mayStop = moving ? run.pending !== "stop" : run.status === "paused";
  return (
    <>
      <Fault message={fault} />
      {!done && (
        <select
          aria-label="Pace"
          value={run.paceSeconds}
          onChange={(event) => setPace(Number(event.currentTarget.value))}
        >
          {Object.entries(PACES).map(([name, seconds]) => <option key={name} value={seconds}>{name}</option>)}
        </select>
      )}
      <button type="button" class="primary" onClick={() => isAgreed() && post(action, body)}>{label}</button>
      <button type="button" class="repeats" disabled={done} onClick={() => post("step")}>Step</button>
      <button type="button" disabled={!mayStop} onClick={() => post("stop")}>Stop</button>
    </>
  );
}
