/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import { post } from "../api.ts";
import { Field, Form } from "../controls.tsx";
import { Card } from "../panels/card.tsx";
import { Interventions } from "../panels/setup.tsx";
import { type Choice, ProductPicker } from "./product_picker.tsx";
import type { RunProps } from "./run.tsx";

interface Move {
  /** The one number that it asks for: its label, first value, least and most. */
  amount?: [string, number, number, number];
  make(target: object, amount: number): object;
}

const wordOfMouth = (opinion: string): Move => ({
  amount: ["Percent of agents", 5, 0, 100],
  make: (target, percent) => ({ wordOfMouth: { ...target, opinion, share: percent / 100 } }),
});

const MOVES: Record<string, Move> = {
  "Cut the price": {
    amount: ["Percent off", 20, 0, 99],
    make: (target, off) => ({ price: { ...target, factor: (100 - off) / 100 } }),
  },
  "Raise the price": {
    amount: ["Percent more", 20, 0, 1000],
    make: (target, more) => ({ price: { ...target, factor: (100 + more) / 100 } }),
  },
  "Promote on pages": {
    amount: ["Percent of pages", 50, 0, 100],
    make: (target, percent) => ({ promote: { ...target, share: percent / 100 } }),
  },
  "Add a best-seller badge": { make: (target) => ({ badge: target }) },
  "Book live streams": {
    amount: ["Streamers", 1, 1, 1000],
    make: (target, streamers) => ({ campaign: { ...target, streamers } }),
  },
  "Start good word of mouth": wordOfMouth("good"),
  "Start bad word of mouth": wordOfMouth("bad"),
  "Add ten reviews": { amount: ["Stars", 5, 1, 5], make: (target, rating) => ({ reviews: { ...target, rating } }) },
  "Limit the stock": {
    amount: ["Units left", 100, 0, 1e9],
    make: (target, units) => ({ stock: { ...target, units } }),
  },
  "Take off sale": { make: (target) => ({ withdraw: target }) },
  "Launch": { make: (target) => ({ launch: target }) },
};

interface InterveneProps extends RunProps {
  dashboard: Dashboard;
  /** Acted on unless the user picks something else. */
  suggested?: Choice;
  onDone(choice: Choice): void;
}

export function Intervene({ path, run, dashboard, suggested, onDone }: InterveneProps): VNode {
  const [name, setName] = useState(Object.keys(MOVES)[0]);
  const [picked, setPicked] = useState<Choice>();
  const [{ amount, make }, choice] = [MOVES[name], picked ?? suggested];
  const intervene = async (values: Record<string, string>): Promise<void> => {
    const target = "category" in choice! ? { categories: [choice.category] } : { products: [choice!.product_id] };
    await post(`${path}/interventions`, make(target, Number(values.amount)));
    onDone(choice!);
  };
  const over = run.round >= run.rounds;
  return (
    <Card
      title="Intervene"
      note={over
        ? "No round is left. Add more rounds first."
        : "It applies from the next round, and is stored with the run."}
    >
      <Form submit="Apply" disabled={over || !choice} onSubmit={intervene}>
        <div class="fields">
          <Field label="Action">
            <select onChange={(event) => setName(event.currentTarget.value)}>
              {Object.keys(MOVES).map((move) => <option key={move}>{move}</option>)}
            </select>
          </Field>
          {amount && (
            <Field key={name} label={amount[0]}>
              <input
                name="amount"
                type="number"
                step="any"
                defaultValue={String(amount[1])}
                min={amount[2]}
                max={amount[3]}
                required
              />
            </Field>
          )}
        </div>
        <div class="field">
          <span>Product or category</span>
          <ProductPicker path={path} label="Product or category" chosen={choice} withCategories onChoose={setPicked} />
        </div>
      </Form>
      <div role="status">
        <Interventions dashboard={dashboard} />
      </div>
    </Card>
  );
}
