/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import { type Intervention, lastRoundOf } from "../../../world/settings/intervention.ts";
import { send } from "../api.ts";
import { Fault, Form } from "../controls.tsx";
import { useAction } from "../hooks.ts";
import { Card } from "../panels/card.tsx";
import { Interventions } from "../panels/setup.tsx";
import { interventionOf, isComplete, MOVES, newPlan } from "./moves.ts";
import { PlanFields } from "./plan_fields.tsx";
import type { Choice } from "./product_search.tsx";
import type { RunProps } from "./run.tsx";

const LIVE_MOVES = Object.keys(MOVES).filter((move) => !MOVES[move].special);

export function Intervene(
  { path, run, dashboard, onChange, onApplied }: RunProps & { dashboard: Dashboard; onApplied(choice: Choice): void },
): VNode {
  const [plan, setPlan] = useState(newPlan());
  const ending = useAction();
  const apply = async (): Promise<void> => {
    await send("POST", `${path}/interventions`, interventionOf(plan));
    if (plan.targets.length) onApplied(plan.targets[0]);
    // Interventions add up, so the same one is not left ready to go again.
    setPlan({ ...plan, targets: [] });
    onChange();
  };
  const over = run.round >= run.rounds;
  const tools = (intervention: Intervention, index: number) =>
    !over && lastRoundOf(intervention) > run.round && (
      <button
        type="button"
        class="quiet"
        disabled={ending.busy || run.elsewhere || dashboard.scenario.interventions.length !== run.interventions}
        onClick={() => ending.perform(() => send("DELETE", `${path}/interventions/${index}`).then(onChange))}
      >
        {intervention.round > run.round ? "Remove" : "End"}
      </button>
    );
  return (
    <Card
      title="Intervene"
      note={over
        ? "No round is left. Add more rounds first."
        : "It applies from the next round, and is stored with the run."}
    >
      <Form submit="Apply" disabled={over || !isComplete(plan)} onSubmit={apply}>
        <PlanFields path={path} plan={plan} moves={LIVE_MOVES} segments={dashboard.segments} onChange={setPlan} />
      </Form>
      <Fault message={ending.fault} />
      <div role="status">
        <Interventions dashboard={dashboard} tools={tools} />
      </div>
    </Card>
  );
}
