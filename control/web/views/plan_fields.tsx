/// <reference lib="dom" />
import type { VNode } from "preact";
import { Field } from "../controls.tsx";
import { MOVES, newPlan, type Plan } from "./moves.ts";
import { TargetPicker } from "./product_search.tsx";

const SEARCHES = {
  products: "Search for products",
  categories: "Search for its category",
  anything: "Search for products or categories",
};

interface PlanProps {
  /** Of the run or the shop whose products it acts on. */
  path: string;
  plan: Plan;
  /** The names of the moves to choose from. */
  moves: string[];
  /** The segments of its customers. */
  segments: string[];
  onChange(plan: Plan): void;
}

/** What an intervention does, and to what. */
export function PlanFields({ path, plan, moves, segments, onChange }: PlanProps): VNode {
  const { amounts = [], fixed, offers = "anything", segments: hasSegment, special } = MOVES[plan.move];
  const type = (key: string, text: string): void => onChange({ ...plan, typed: { ...plan.typed, [key]: text } });
  const chooseMove = (move: string): void => {
    const { offers } = MOVES[move];
    const targets = plan.targets.filter((choice) => !offers || offers === "products" && "product_id" in choice);
    onChange({ ...plan, move, targets, typed: newPlan(move).typed });
  };
  return (
    <>
      <div class="grid">
        <Field label="Action">
          <select value={plan.move} onChange={(event) => chooseMove(event.currentTarget.value)}>
            {moves.map((move) => <option key={move}>{move}</option>)}
          </select>
        </Field>
        {special === "draft" && (
          <Field label="Title">
            <input
              required
              maxLength={500}
              value={plan.typed.title ?? ""}
              onInput={(event) => type("title", event.currentTarget.value)}
            />
          </Field>
        )}
        {amounts.map(({ key, label, first, min, max }) => (
          <Field key={key} label={label}>
            <input
              type="number"
              step="any"
              min={min}
              max={max}
              required={first !== undefined}
              value={plan.typed[key]}
              onInput={(event) => type(key, event.currentTarget.value)}
            />
          </Field>
        ))}
        {hasSegment && (
          <Field label="For">
            <select value={plan.typed.segment ?? ""} onChange={(event) => type("segment", event.currentTarget.value)}>
              <option value="">All customers</option>
              {segments.map((name) => <option key={name} value={name}>{name} customers</option>)}
            </select>
          </Field>
        )}
      </div>
      {typeof fixed !== "string" && (
        <TargetPicker
          path={path}
          label={SEARCHES[offers]}
          offers={offers}
          chosen={plan.targets}
          onChange={(targets) => onChange({ ...plan, targets })}
        />
      )}
    </>
  );
}
