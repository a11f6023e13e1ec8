/// <reference lib="dom" />
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Interview } from "../../../analysis/interview.ts";
import type { AgentStory } from "../../../analysis/tables/agent_story.ts";
import { Fault, Waiting } from "../controls.tsx";
import { count, money, sentence } from "../format.ts";
import { useFetched } from "../hooks.ts";
import { Card, Facts, Stars } from "../panels/card.tsx";
import { InterviewBox } from "./interview.tsx";
import type { RunProps } from "./run.tsx";

type Deed = AgentStory["events"][number];

export function AgentView({ path, run, onChange, agent }: RunProps & { agent: string }): VNode {
  const [asked, setAsked] = useState(0);
  const loaded = useFetched<AgentStory & { interviews: Interview[] }>(
    `${path}/agents/${agent}`,
    `${run.round} ${run.status} ${asked}`,
  );
  const open = (id: unknown): void => void (location.hash = `${path}/agents/${id}`);
  const find = (event: Event): void => {
    event.preventDefault();
    open(new FormData(event.target as HTMLFormElement).get("agent"));
  };
  const finder = (
    <form class="row" onSubmit={find}>
      <input
        key={agent}
        class="agent-id"
        name="agent"
        type="number"
        aria-label="Agent id"
        min={0}
        max={run.agents - 1}
        defaultValue={agent}
        required
      />
      <button type="submit">Open</button>
      <button type="button" onClick={() => open(Math.floor(Math.random() * run.agents))}>Random agent</button>
    </form>
  );
  if (!loaded.data) {
    return (
      <>
        {finder}
        <Waiting on={loaded} />
      </>
    );
  }
  const { persona, history, friends, fans, memories, events, interviews } = loaded.data;
  const link = (id: number, name: string | null): VNode => <a key={id} href={`#${path}/agents/${id}`}>{name}</a>;
  const facts = {
    Traits: persona.traits.join(", "),
    Interests: persona.interests.join(", "),
    Budget: money(persona.budget, run.currency),
    Fans: fans > 0 && count(fans),
    Friends: friends.length > 0 && friends.flatMap(({ agent_id, name }) => [", ", link(agent_id, name)]).slice(1),
    Owned: history.length > 0 && (
      <ul>{history.map((title, index) => <li key={index} class="clipped" title={title}>{title}</li>)}</ul>
    ),
  };
  const who = [persona.age, persona.gender, persona.occupation, persona.superstar && "superstar"].filter(Boolean);
  const rounds = [...new Set(events.map(({ round }) => round))];
  return (
    <>
      {finder}
      <Fault message={loaded.fault} />
      <div class="narrow-wide">
        <div class="stack">
          <Card title={persona.name} note={`Agent ${persona.agent_id} · ${who.join(" · ")}`}>
            <Facts facts={facts} />
          </Card>
          <Card
            title="Memories"
            empty={memories.length === 0 && "Nothing is remembered yet."}
          >
            <ul class="lines">
              {memories.map(({ term, round, importance, text }, index) => (
                <li key={index}>
                  {text}
                  <p class="muted">{term}-term · round {round} · importance {importance}</p>
                </li>
              ))}
            </ul>
          </Card>
        </div>
        <div class="stack">
          <InterviewBox
            key={persona.agent_id}
            path={`${path}/agents/${persona.agent_id}`}
            name={persona.name}
            interviews={interviews}
            onAnswer={() => {
              setAsked((asked) => asked + 1);
              onChange();
            }}
          />
          <Card title="What they did, and why" empty={events.length === 0 && "No round has been played yet."}>
            <ol class="lines">
              {rounds.map((round) => (
                <li key={round} class="deeds">
                  <h3>Round {round}</h3>
                  <ol>
                    {events.filter((deed) => deed.round === round).map((deed, step) => (
                      <li key={step}>
                        {describe(deed, link(deed.peer_id!, deed.peer), run.currency)}{" "}
                        {deed.reason && (
                          <span class="muted">
                            {deed.reason} {deed.mind !== run.mind && <span class="tag">{deed.mind}</span>}
                          </span>
                        )}
                      </li>
                    ))}
                  </ol>
                </li>
              ))}
            </ol>
          </Card>
        </div>
      </div>
    </>
  );
}

function describe(
  { kind, title, stars, text, quantity, amount }: Deed,
  peer: VNode,
  currency?: string,
): ComponentChildren {
  const product = <b>{title}</b>;
  const about = title && [" about ", product, " ", <Stars key="stars" stars={stars} />];
  const words = text && ` “${text}”`;
  switch (kind) {
    case "plan":
      return `Chose to ${text}.`;
    case "browse":
      return "Looked through a page.";
    case "search":
      return `Searched for${words}.`;
    case "view":
      return <>Looked at {product}.</>;
    case "pass":
      return <>Passed on {product}.</>;
    case "leave":
      return "Left the shop.";
    case "purchase":
      return (
        <>
          <span class="tag done">Bought</span> {quantity! > 1 && `${quantity} × `}
          {product}
          {amount !== null && ` for ${money(amount, currency, 2)}`}.
        </>
      );
    case "sold_out":
      return <>Found {product} sold out.</>;
    case "review":
      return (
        <>
          Reviewed {product} <Stars stars={stars} />
          {words}
        </>
      );
    case "chat":
      return <>Told {peer}{about}{words}</>;
    case "reply":
      return <>Replied to {peer}{words}</>;
    case "post":
      return <>Posted{about}{words}</>;
    case "stream":
      return <>Streamed{about}{words}</>;
    case "hear":
      return <>Heard from {peer}{about}</>;
    case "watch":
      return <>Watched the stream of {peer}</>;
    case "skip":
      return <>Skipped the stream of {peer}</>;
    case "comment":
      return <>Commented to {peer}{words}</>;
    case "reflect":
      return <>Reflected{about}{words}</>;
    default:
      // A kind that someone has added. What its `text` holds is not known, so that is left out.
      return <>{sentence(String(kind).replaceAll("_", " "))}{title && [": ", product]}.</>;
  }
}
