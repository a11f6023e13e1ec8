import type { VNode } from "preact";
import type { TaskKind } from "../../http/kinds.ts";
import type { Results, TaskStatus } from "../../http/schemas.ts";
import { download, send } from "../api.ts";
import { Fault, Progress, Waiting } from "../controls.tsx";
import { useAction, useStatus } from "../hooks.ts";
import { Card } from "../panels/card.tsx";
import { ExperimentPanels } from "../panels/experiment_panels.tsx";
import { ForecastPanels } from "../panels/forecast_panels.tsx";
import { StudyPanels } from "../panels/study_panels.tsx";
import { ValidationPanels } from "../panels/validation_panels.tsx";
import { DownloadRows } from "./downloads.tsx";
import { isMoving, JobHeader, pathOf } from "./job_header.tsx";
import { preferShop } from "./section.tsx";

interface Display<Result> {
  Panels(props: { result: Result }): VNode;
  /** By name, the rows behind the panels, unrounded. */
  tablesOf(result: Result): Record<string, object[]>;
}

const flatEffects = (effects: Results["experiment"]["effects"]): object[] =>
  effects.map(({ lift, luck, ...effect }) => ({
    ...effect,
    luck_low: luck?.low,
    luck_high: luck?.high,
    lift_percent: lift?.percent,
    lift_low: lift?.low,
    lift_high: lift?.high,
  }));

const DISPLAYS: { [Kind in TaskKind]: Display<Results[Kind]> } = {
  experiment: {
    Panels: ExperimentPanels,
    tablesOf: ({ effects, sources = [], segments = [], curve, timeline, sensitivity, bySeed }) => ({
      effects: flatEffects(effects),
      by_source: flatEffects(sources),
      by_segment: flatEffects(segments),
      by_price: curve?.points ?? [],
      by_round: flatEffects(timeline),
      by_assumption: flatEffects(
        sensitivity.flatMap(({ arm, metric, assumption, points }) =>
          points.map((point) => ({ arm, metric, assumption, ...point }))
        ),
      ),
      by_seed: bySeed.map(({ arm, seed, varied, metrics }) => ({
        arm,
        seed,
        assumption: varied?.assumption,
        assumed_value: varied?.value,
        ...metrics,
      })),
    }),
  },
  forecast: {
    Panels: ForecastPanels,
    tablesOf: ({ rows, titles }) => ({ forecast: rows.map((row) => ({ ...row, title: titles[row.product_id] })) }),
  },
  validation: {
    Panels: ValidationPanels,
    tablesOf: ({ backtest }) => ({ backtest: backtest && "products" in backtest ? backtest.products : [] }),
  },
  study: {
    Panels: StudyPanels,
    tablesOf: ({ experiments }) => ({
      effects: experiments.flatMap(({ agents, effects }) =>
        flatEffects(effects).map((effect) => ({ agents, ...effect }))
      ),
    }),
  },
};

/** An experiment, a forecast, a validation or a study: how far it has come, and then its result. */
export function TaskView({ kind, id }: { kind: TaskKind; id: string }): VNode {
  const path = pathOf(kind, decodeURIComponent(id));
  const loaded = useStatus<TaskStatus>(path);
  const { fault, perform } = useAction();
  if (!loaded.data) return <Waiting on={loaded} />;
  const job = loaded.data;
  const { status, pending, activity, result, shopId } = job;
  const moving = isMoving(job);
  const steer = () => perform(() => send("POST", `${path}/${moving ? "stop" : "resume"}`).then(loaded.reconnect));
  const controls = status !== "done"
    ? <button type="button" disabled={Boolean(pending)} onClick={steer}>{moving ? "Stop" : "Resume"}</button>
    : kind === "validation" && shopId && (
      <a
        class="button primary"
        href="#/experiments"
        onClick={() => preferShop(shopId)}
      >
        Ask a question
      </a>
    );
  const { Panels, tablesOf } = DISPLAYS[kind] as Display<typeof result>;
  return (
    <>
      <JobHeader
        kind={kind}
        job={job}
        fault={loaded.fault}
        hasReport={!moving && Boolean(result)}
        controls={controls}
        onChange={loaded.reconnect}
      >
        {activity && <Progress {...activity} />}
      </JobHeader>
      <Fault message={fault} />
      {moving
        ? (
          <p class="empty">
            {status === "queued" ? "Waiting for its turn." : "The result appears here when it is done."}
          </p>
        )
        : result && (
          <>
            <Panels result={result} />
            <Card title="Download" note="The figures, unrounded.">
              <div class="row">
                {Object.entries(tablesOf(result)).filter(([, rows]) => rows.length).map(([name, rows]) => (
                  <DownloadRows key={name} name={name} rows={rows} />
                ))}
                {job.tables.map((name) => (
                  <button
                    key={name}
                    type="button"
                    onClick={() => perform(() => download(`${path}/tables/${name}`, `${name}.csv`))}
                  >
                    {name}.csv
                  </button>
                ))}
              </div>
            </Card>
          </>
        )}
    </>
  );
}
