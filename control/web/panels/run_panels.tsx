import type { VNode } from "preact";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import type { Remark } from "../../../analysis/tables/feed.ts";
import { count, describeCost, describeMind, dollars, money, percent } from "../format.ts";
import { Card, Stars, Table, Tiles } from "./card.tsx";
import { Chart, COLOURS, Legend } from "./chart.tsx";
import { barChart, concentrationChart, heatMap, roundsChart } from "./charts.ts";

type Props = { dashboard: Dashboard };

const NO_SALES = "Nothing has been bought yet.";

export function Headline({ dashboard: { state, spent, byRound, curve } }: Props): VNode {
  const revenue = byRound.reduce((sum, round) => sum + (round.revenue ?? 0), 0);
  const figures = {
    Agents: count(state.agents),
    Purchases: count(state.purchases),
    Revenue: money(revenue, state.currency),
    Messages: count(state.messages),
    "Best seller's share": curve.length ? percent(curve[0].share) : "–",
    "Model cost": describeCost(spent),
  };
  return <Tiles figures={figures} />;
}

export function BestSellers({ dashboard: { bestSellers, pictures, state } }: Props): VNode {
  return (
    <Card title="Best sellers" empty={bestSellers.length === 0 && NO_SALES}>
      <ol class="sellers">
        {bestSellers.map(({ product_id: id, title, category, purchases, units, revenue }, rank) => (
          <li key={id}>
            {Object.hasOwn(pictures, id) && pictures[id]
              ? <img src={pictures[id]} alt="" />
              : <span class="no-picture">{rank + 1}</span>}
            <div>
              <p>{title}</p>
              <p class="clipped muted">{category}</p>
            </div>
            <div class="figure">
              <p>{count(purchases)} purchases</p>
              <p class="muted">
                {count(units)} units{revenue !== null && `, ${money(revenue, state.currency ?? "revenue")}`}
              </p>
            </div>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function Rounds({ dashboard }: Props): VNode {
  const note = dashboard.scenario.interventions.length
    ? "A dashed line marks the start of an intervention."
    : undefined;
  return (
    <Card
      title="Purchases by round"
      note={note}
      empty={dashboard.byRound.length === 0 && "No round has been played yet."}
    >
      <Chart label="Purchases in each round" options={roundsChart(dashboard)} />
    </Card>
  );
}

export function Remarks({ remarks, linkTo }: { remarks: Remark[]; linkTo?: (agent: number) => string }): VNode {
  const verbs = { chat: "chatted", post: "posted", review: "reviewed", stream: "streamed" };
  const person = (id: number, name: string | null): VNode => linkTo ? <a href={linkTo(id)}>{name}</a> : <b>{name}</b>;
  return (
    <ul class="lines">
      {remarks.map(({ round, kind, agent_id, name, peer_id, peer, title, stars, text }, index) => (
        <li key={index}>
          <p class="row apart">
            <span>{person(agent_id, name)} {verbs[kind]} {peer_id !== null && <>with {person(peer_id, peer)}</>}</span>
            <span class="muted">round {round}</span>
          </p>
          {text && <p>“{text}”</p>}
          {title && (
            <p class="muted clipped" title={title}>
              <Stars stars={stars} /> {title}
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

export function Analysis({ dashboard }: Props): VNode {
  const { funnel, channels, curve, pmi } = dashboard;
  const stages = Object.entries(funnel).map(([label, value]) => ({ label, value }));
  const causes = channels.map(({ channel, purchases }) => ({ label: channel, value: purchases }));
  const cells = pmi.map(({ category_a, category_b, pmi }) => ({ row: category_a, column: category_b, value: pmi }));
  return (
    <div class="halves">
      <Card
        title="Funnel"
        note="From a visit to the shop to a review."
        empty={!funnel.visits && "Nobody has visited the shop yet."}
      >
        <Chart label="The funnel" options={barChart(stages, "Events")} />
      </Card>
      <Card
        title="What led to a purchase"
        note="Where the buyer came across the product."
        empty={!causes.length && NO_SALES}
      >
        <Chart label="Purchases by channel" options={barChart(causes, "Purchases")} />
      </Card>
      <Card
        title="Concentration"
        note="The higher the curve, the more the crowd buys the same things."
        empty={!curve.length && NO_SALES}
      >
        <Chart label="The concentration curve" options={concentrationChart(dashboard)} />
        <Legend entries={{ "This run": COLOURS.main, "If all products sold alike": COLOURS.faint }} />
      </Card>
      <Card
        title="Bought together"
        note="PMI of the most bought categories. A rare pair's value is mostly luck."
        empty={!cells.length && "Nobody has bought two products with a category yet."}
      >
        <Chart label="Category PMI" options={heatMap(cells)} />
        <Legend
          entries={{
            "More than by chance": COLOURS.accent,
            "Less than by chance": COLOURS.main,
            "Never": COLOURS.faint,
          }}
        />
      </Card>
      <Minds dashboard={dashboard} />
      <Cost dashboard={dashboard} />
    </div>
  );
}

function Minds({ dashboard: { minds } }: Props): VNode {
  const total = minds.reduce((sum, { decisions }) => sum + decisions, 0);
  const rows = minds.map((
    { mind, decisions },
  ) => [mind, describeMind(mind), count(decisions), percent(decisions / total)]);
  return (
    <Card title="Who decided" empty={!total && "Nothing has been decided yet."}>
      <Table head={["Mind", "What it is", "Decisions", "Share"]} rows={rows} figures={2} />
    </Card>
  );
}

function Cost({ dashboard: { spent, state: { model, modelByPurpose } } }: Props): VNode {
  const { interviews } = spent;
  const beyond = (unit: "calls" | "tokens" | "usd"): number => spent[unit]! - interviews[unit]! - model[unit]!;
  const unfinished = { calls: beyond("calls"), tokens: beyond("tokens"), usd: spent.usd && beyond("usd") };
  const rows = Object.entries({ ...modelByPurpose, "an unfinished round": unfinished, interviews, all: spent })
    .filter(([, { calls }]) => calls > 0)
    .map((
      [purpose, { calls, tokens, usd }],
    ) => [purpose, count(calls), count(tokens), usd === null ? "no prices" : dollars(usd)]);
  return (
    <Card
      title="Cost"
      note={model.calls ? `${count(model.fallbacks)} answers fell back to the local mind.` : undefined}
      empty={!spent.calls && "No language model was called."}
    >
      <Table head={["Purpose", "Calls", "Tokens", "Cost"]} rows={rows} />
    </Card>
  );
}
