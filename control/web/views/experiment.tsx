import type { VNode } from "preact";
import type { ExperimentStatus } from "../../http/schemas.ts";
import { download, post } from "../api.ts";
import { Fault, Progress, StatusTag, Waiting } from "../controls.tsx";
import { useAction, useStatus } from "../hooks.ts";
import { ExperimentPanels } from "../panels/experiment_panels.tsx";

export function ExperimentView({ id }: { id: string }): VNode {
  const path = `/experiments/${id}`;
  const loaded = useStatus<ExperimentStatus>(path);
  const { fault, perform } = useAction();
  if (!loaded.data) return <Waiting on={loaded} />;
  const { name, status, reason, activity, result } = loaded.data;
  const moving = status === "running" || status === "queued";
  const steer = () => perform(() => post(`${path}/${moving ? "stop" : "resume"}`).then(loaded.reconnect));
  return (
    <>
      <header class="row apart">
        <div>
          <h1 class="row">
            {name} <StatusTag status={status} />
          </h1>
          {activity && <Progress {...activity} />}
        </div>
        <div class="row">
          {status !== "done" && <button type="button" onClick={steer}>{moving ? "Stop" : "Resume"}</button>}
          <button
            type="button"
            disabled={moving || !result}
            onClick={() => perform(() => download(`${path}/report`, `${id}.html`))}
          >
            Report
          </button>
        </div>
      </header>
      <Fault message={fault ?? loaded.fault ?? (status === "failed" && reason)} />
      {status === "stopped" && <p class="notice">Stopped. {reason} Any figures are of the seeds finished so far.</p>}
      {moving
        ? <p class="empty">The results appear when every run is done.</p>
        : result && <ExperimentPanels result={result} />}
    </>
  );
}
