/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { stringify } from "yaml";
import { WEEKS_AFTER } from "../../api/question_frame.ts";
import { Field } from "../controls.tsx";
import { isComplete, MOVES, newPlan, type Plan } from "./moves.ts";
import { PlanFields } from "./plan_fields.tsx";
import { experimentOf, frameOfQuestion, MOST_WEEKS, newQuestion, type Question } from "./question.ts";
import { readSettings, StartForm, type StartProps } from "./start_form.tsx";

/** Builds an experiment from fields. Its YAML is the advanced view, and the only one of what the fields cannot say. */
export function AskForm({ server, shop, copy }: StartProps): VNode {
  const [question, setQuestion] = useState<Question>(copy?.form ? JSON.parse(copy.form) : newQuestion());
  const [yaml, setYaml] = useState(copy && !copy.form ? stringify(copy.settings) : undefined);
  const [shopId, setShopId] = useState(shop.id);
  if (shopId !== shop.id) {
    // Products and dates are another shop's.
    setShopId(shop.id);
    setQuestion({ ...question, plans: question.plans.map((plan) => ({ ...plan, targets: [], start: "", end: "" })) });
  }

  if (yaml !== undefined) {
    return (
      <StartForm
        kind="experiment"
        shop={shop}
        submit="Start experiment"
        requestOf={async () => ({ settings: await readSettings(yaml) })}
      >
        <p class="muted">Each arm is the base plus its own settings. The base alone is the control.</p>
        <textarea
          aria-label="The experiment, as YAML"
          rows={16}
          spellcheck={false}
          value={yaml}
          onInput={(event) => setYaml(event.currentTarget.value)}
        />
        <div>
          <button
            type="button"
            class="quiet"
            onClick={() =>
              (yaml === stringify(experimentOf(question, shop)) || confirm("Drop what the YAML says?")) &&
              setYaml(undefined)}
          >
            Back to the form
          </button>
        </div>
      </StartForm>
    );
  }

  const { plans } = question;
  const [last] = Object.values(frameOfQuestion(question, shop).ending);
  const timings = [
    plans.some(({ move }) => !MOVES[move].stays) && `a change holds from ${shop.firstDay} to ${last}`,
    plans.some(({ move }) => MOVES[move].stays) &&
    `a launch, a return to sale, reviews or word of mouth comes on ${shop.firstDay} and is not taken back`,
  ].filter(Boolean);
  const isSearch = (move: string): boolean => MOVES[move].special === "search";
  const search = plans.findIndex(({ move }) => isSearch(move));
  const movesFor = (at: number): string[] =>
    Object.keys(MOVES).filter((move) => !isSearch(move) || [-1, at].includes(search));
  const another = (plan: Plan): Plan => isSearch(plan.move) ? { ...newPlan(), targets: plan.targets } : plan;
  const setPlans = (plans: Plan[]): void => setQuestion({ ...question, plans });
  const field = (label: string, key: Exclude<keyof Question, "plans">, input: object): VNode => (
    <Field label={label}>
      <input
        {...input}
        value={question[key]}
        onInput={(event) => setQuestion({ ...question, [key]: event.currentTarget.value })}
      />
    </Field>
  );
  const when = (label: string, at: number, key: "start" | "end"): VNode => (
    <Field label={label}>
      <input
        {...shop.firstDay ? { type: "date", min: shop.firstDay } : { type: "number", min: 1 }}
        max={last}
        value={plans[at][key]}
        onInput={(event) => setPlans(plans.with(at, { ...plans[at], [key]: event.currentTarget.value }))}
      />
    </Field>
  );
  return (
    <StartForm
      kind="experiment"
      shop={shop}
      submit="Get the answer"
      disabled={!plans.every(isComplete)}
      requestOf={() => ({ settings: experimentOf(question, shop), query: { form: JSON.stringify(question) } })}
    >
      {plans.map((plan, at) => (
        <fieldset key={at} class="stack plan" aria-label={`Alternative ${at + 1}`}>
          <PlanFields
            path={`/shops/${shop.id}`}
            plan={plan}
            moves={movesFor(at)}
            segments={shop.segments}
            onChange={(plan) => setPlans(plans.with(at, plan))}
          />
          <div class="fields">
            {when(shop.firstDay ? "First day (optional)" : "First round (optional)", at, "start")}
            {when(shop.firstDay ? "Last day (optional)" : "Last round (optional)", at, "end")}
          </div>
          {plans.length > 1 && (
            <div>
              <button type="button" class="quiet" onClick={() => setPlans(plans.toSpliced(at, 1))}>
                Remove this alternative
              </button>
            </div>
          )}
        </fieldset>
      ))}
      <div>
        <button type="button" onClick={() => setPlans([...plans, another(plans.at(-1)!)])}>Add an alternative</button>
      </div>
      <div class="fields">
        {field(shop.firstDay ? "Weeks" : "Rounds", "weeks", {
          type: "number",
          min: 1,
          max: MOST_WEEKS,
          required: true,
        })}
        {field("Name", "title", { maxLength: 200, placeholder: "Optional" })}
      </div>
      <p class="muted">
        {shop.firstDay && `Without days of its own, ${timings.join(", and ")}. `}The answer also counts the{" "}
        {WEEKS_AFTER} {shop.firstDay ? "weeks" : "rounds"} after, since what is bought early is not bought later.
      </p>
      <details>
        <summary>Precision</summary>
        <div class="fields">
          {field("Agents", "agents", { type: "number", min: 1, max: server.maxAgents, placeholder: "10,000" })}
          {field("Seeds", "seeds", { type: "number", min: 2, placeholder: "10" })}
        </div>
      </details>
      <div>
        <button type="button" class="quiet" onClick={() => setYaml(stringify(experimentOf(question, shop)))}>
          Edit as YAML
        </button>
      </div>
    </StartForm>
  );
}
