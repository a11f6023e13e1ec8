/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Kind, PLURALS } from "../../http/kinds.ts";
import type { Listed } from "../../http/schemas.ts";
import { send } from "../api.ts";
import { Fault, StatusTag, Waiting } from "../controls.tsx";
import { count, describeCost, moment } from "../format.ts";
import { useAction, usePolled } from "../hooks.ts";
import { Card } from "../panels/card.tsx";
import { CopyLink, OUTDATED, pathOf } from "./job_header.tsx";

const CHANGES_SHOWN = 3;
const nameOf = ({ name, id }: Listed): string => name ?? id;

const ORDERS: Record<string, (a: Listed, b: Listed) => number> = {
  "Newest first": (a, b) => b.started.localeCompare(a.started),
  "Oldest first": (a, b) => a.started.localeCompare(b.started),
  "By name": (a, b) => nameOf(a).localeCompare(nameOf(b), undefined, { numeric: true }),
  "By shop": (a, b) => a.shop.localeCompare(b.shop),
  "By status": (a, b) => a.status.localeCompare(b.status),
  "By cost": (a, b) => b.spent.usd! - a.spent.usd! || b.spent.tokens - a.spent.tokens,
};

/** All of a kind, or those of one shop, to search, sort, rename, copy and delete. */
export function JobList({ kind, shopId }: { kind: Kind; shopId?: string }): VNode {
  const plural = PLURALS[kind];
  const loaded = usePolled<Listed[]>(`/${plural}`);
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState(Object.keys(ORDERS)[0]);
  const all = loaded.data?.filter((job) => !shopId || job.shopId === shopId);
  const matches = (job: Listed): boolean =>
    [nameOf(job), job.shop, job.status, ...job.changes].join("\n").toLowerCase().includes(search.trim().toLowerCase());
  const found = all?.filter(matches).sort(ORDERS[order]);
  const tools = (all?.length! > 1 || search) && (
    <div class="row">
      <input
        type="search"
        placeholder="Search"
        aria-label={`Search ${plural}`}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <select aria-label="Order" value={order} onChange={(event) => setOrder(event.currentTarget.value)}>
        {Object.keys(ORDERS).map((name) => <option key={name}>{name}</option>)}
      </select>
    </div>
  );
  return (
    <Card title={`All ${plural}`} tools={tools} empty={all?.length === 0 ? `No ${plural} yet.` : false}>
      {found
        ? (
          <>
            <Fault message={loaded.fault} />
            {found.length === 0 && <p class="empty">None matches.</p>}
            <ul class="lines">
              {found.map((job) => <Entry key={job.id} kind={kind} job={job} onChange={loaded.refresh} />)}
            </ul>
          </>
        )
        : <Waiting on={loaded} />}
    </Card>
  );
}

function Entry({ kind, job, onChange }: { kind: Kind; job: Listed; onChange(): void }): VNode {
  const { id, shop, started, changes, spent, agents, round, rounds, mind } = job;
  const path = pathOf(kind, id);
  const facts = [
    shop,
    moment(started),
    agents && `${count(agents)} agents, round ${round} of ${rounds}, ${mind} mind`,
    spent.calls ? `model cost ${describeCost(spent)}` : "no model cost",
  ];
  return (
    <li class="entry">
      <div>
        <p>
          <a href={`#${path}`}>{nameOf(job)}</a> <StatusTag {...job} />
        </p>
        {job.outdated && <p class="notice">{OUTDATED}</p>}
        {changes.slice(0, CHANGES_SHOWN).map((change, at) => <p key={at}>{change}</p>)}
        {changes.length > CHANGES_SHOWN && <p>and {changes.length - CHANGES_SHOWN} more</p>}
        <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <Upkeep path={path} name={nameOf(job)} lost="Its folder and results go for good." onChange={onChange}>
        <CopyLink kind={kind} id={id}>Copy</CopyLink>
      </Upkeep>
    </li>
  );
}

interface UpkeepProps {
  path: string;
  name: string;
  /** What deleting it means. */
  lost: string;
  onChange(): void;
  children?: VNode;
}

export function Upkeep({ path, name, lost, onChange, children }: UpkeepProps): VNode {
  const { fault, perform } = useAction();
  const rename = (): void => {
    const given = prompt("A new name", name);
    if (given) perform(() => send("PATCH", path, { name: given }).then(onChange));
  };
  const remove = () => confirm(`Delete "${name}"? ${lost}`) && perform(() => send("DELETE", path).then(onChange));
  return (
    <>
      <div class="row upkeep">
        <button type="button" class="quiet" onClick={rename}>Rename</button>
        {children}
        <button type="button" class="quiet" onClick={remove}>Delete</button>
      </div>
      <Fault message={fault} />
    </>
  );
}
