/// <reference lib="dom" />
import type { VNode } from "preact";
import type { Range } from "../../api/estimate.ts";
import type { SeriesEstimate, ServerSettings } from "../../http/schemas.ts";
import { send } from "../api.ts";
import { Form, NumberField, numberIn, type Values } from "../controls.tsx";
import { count, describeCost, dollars } from "../format.ts";
import { useFetched } from "../hooks.ts";
import { Card, Facts } from "../panels/card.tsx";

function isSpent({ budget, spent }: ServerSettings): boolean {
  return spent.tokens >= budget.tokens || spent.usd >= (budget.usd ?? Infinity);
}

/** What is left of the server's budget. Either cap ends it. */
export function describeBudget(server: ServerSettings): string {
  const { budget, spent } = server;
  if (isSpent(server)) return "The server's budget is spent. Whoever starts the server can raise it.";
  const money = budget.usd === undefined ? "" : `${dollars(budget.usd - spent.usd)} or `;
  return `Left of the server's budget: ${money}${count(budget.tokens - spent.tokens)} tokens${
    money && ", whichever ends first"
  }.`;
}

/** A run's own caps, which cannot pass the server's. */
export function CapFields(
  { server: { budget }, first = {}, otherwise }: { server: ServerSettings; first?: object; otherwise?: string },
): VNode {
  const { tokens, usd } = first as Partial<typeof budget>;
  return (
    <div class="fields">
      <NumberField
        label="Cap in tokens"
        name="tokens"
        first={tokens}
        max={budget.tokens}
        otherwise={otherwise ?? count(budget.tokens)}
      />
      <NumberField
        label="Cap in dollars"
        name="usd"
        first={usd}
        min={0}
        max={budget.usd}
        step="any"
        otherwise={otherwise ?? String(budget.usd ?? "None")}
      />
    </div>
  );
}

export function capsIn({ tokens, usd }: Values): { tokens?: number; usd?: number } | undefined {
  return tokens || usd ? { tokens: numberIn(tokens), usd: numberIn(usd) } : undefined;
}

export function RaiseCap({ path, onRaised }: { path: string; onRaised(): void }): VNode | null {
  const server = useFetched<ServerSettings>("/settings").data;
  if (!server) return null;
  if (isSpent(server)) return <p class="notice">{describeBudget(server)}</p>;
  const raise = async (values: Values): Promise<void> => {
    const budget = capsIn(values);
    if (!budget) throw new Error("Give a new cap, in tokens or in dollars.");
    await send("POST", `${path}/resume`, { budget });
    onRaised();
  };
  return (
    <Card title="Raise its cap" note={`A cap is on all that it has spent and will spend. ${describeBudget(server)}`}>
      <Form submit="Raise the cap and go on" onSubmit={raise}>
        <CapFields server={server} otherwise="As it is" />
      </Form>
    </Card>
  );
}

interface EstimateProps {
  estimate: SeriesEstimate;
  server: ServerSettings;
  onAnswer(start: boolean): void;
}

/** Shows what a start would cost, and asks. */
export function EstimateDialog({ estimate, server, onAnswer }: EstimateProps): VNode {
  const { runs = 1, usd, tokens, seconds, pilot, budget } = estimate;
  const span = ({ low, high }: Range, format: (value: number) => string): string => `${format(low)} to ${format(high)}`;
  const isOver = (end: keyof Range): boolean =>
    tokens[end] > Math.min(budget.tokens, server.budget.tokens - server.spent.tokens) ||
    (usd?.[end] ?? 0) > Math.min(budget.usd ?? Infinity, (server.budget.usd ?? Infinity) - server.spent.usd);
  const facts = {
    Cost: usd ? span(usd, dollars) : "Unknown: the server has no prices for its model",
    Tokens: span(tokens, count),
    Time: span(seconds, (seconds) => seconds < 120 ? `${count(seconds)} s` : `${count(seconds / 60)} min`),
    Runs: runs > 1 && `${count(runs)}. Rounds that arms share are paid for once, and a test of assumptions adds runs.`,
    "Its cap": `${budget.usd === undefined ? "" : `${dollars(budget.usd)} or `}${count(budget.tokens)} tokens`,
  };
  return (
    <dialog
      ref={(dialog) => void (dialog?.open === false && queueMicrotask(() => dialog.showModal()))}
      onClose={() => onAnswer(false)}
    >
      <Card
        title="What it will cost"
        note={`From a pilot of ${pilot.agents} agents, which has cost ${describeCost(pilot)}.`}
      >
        <Facts facts={facts} />
        <p class="muted">{describeBudget(server)}</p>
        {isOver("high") && (
          <p class="notice">
            It {isOver("low") ? "will" : "may"} stop at a cap before its end. What is paid for is kept.
          </p>
        )}
        <div class="row">
          <button type="button" onClick={() => onAnswer(false)}>Cancel</button>
          <button type="button" class="primary" onClick={() => onAnswer(true)}>Start and pay</button>
        </div>
      </Card>
    </dialog>
  );
}
