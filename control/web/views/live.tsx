/// <reference lib="dom" />
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Dashboard } from "../../../analysis/tables/dashboard.ts";
import { FEED_KINDS } from "../../../analysis/tables/feed.ts";
import type { NetworkSample, Spread } from "../../../analysis/tables/spread.ts";
import { Waiting } from "../controls.tsx";
import { useFetched } from "../hooks.ts";
import { Card } from "../panels/card.tsx";
import { describeSample, Network } from "../panels/network.tsx";
import { BestSellers, Remarks, Rounds } from "../panels/run_panels.tsx";
import { Intervene } from "./intervene.tsx";
import { type Choice, ProductSearch } from "./product_search.tsx";
import type { RunProps } from "./run.tsx";

const REPLAY_ROUND_MS = 450;

export function LiveView(props: RunProps & { dashboard: Dashboard }): VNode {
  const { path, run, dashboard } = props;
  const followedKey = `followed ${path}`;
  const [followed, setFollowed] = useState(sessionStorage.getItem(followedKey));
  const spread = useFetched<Spread>(
    `${path}/spread?${new URLSearchParams(followed === null ? {} : { product: followed })}`,
    run.round,
  );
  const follow = (choice: Choice): void => {
    if (!("product_id" in choice)) return;
    sessionStorage.setItem(followedKey, choice.product_id);
    setFollowed(choice.product_id);
  };
  // Keep to the first product that is talked about, or the picture would jump to another one every round.
  useEffect(() => void (followed === null && spread.data?.heard.length && follow(spread.data.product)), [spread.data]);
  const sample = useFetched<NetworkSample>(`${path}/network`);
  const linkTo = (agent: number): string => `#${path}/agents/${agent}`;
  const picker = <ProductSearch path={path} label="Follow another product" offers="products" onChoose={follow} />;
  const note = sample.data && spread.data && `${spread.data.product.title}. ${describeSample(sample.data)}`;
  return (
    <>
      <div class="wide-narrow">
        <Card title="How a product spreads" note={note} tools={picker}>
          {sample.data && spread.data
            ? <Timeline sample={sample.data} spread={spread.data} linkTo={linkTo} />
            : <Waiting on={sample.data ? spread : sample} />}
        </Card>
        <Feed dashboard={dashboard} linkTo={linkTo} />
      </div>
      <div class="halves">
        <div class="stack">
          <Intervene {...props} onApplied={follow} />
          <Rounds dashboard={dashboard} />
        </div>
        <BestSellers dashboard={dashboard} />
      </div>
    </>
  );
}

type LinkTo = (agent: number) => string;

/** The network at the latest round, or at an earlier one that the user picks or plays through. */
function Timeline({ sample, spread, linkTo }: { sample: NetworkSample; spread: Spread; linkTo: LinkTo }): VNode {
  const [past, setPast] = useState<{ round: number; playing: boolean }>();
  const goTo = (round: number, playing: boolean): void =>
    setPast(round < spread.round ? { round, playing } : undefined);
  useEffect(() => {
    const timer = past?.playing ? setTimeout(() => goTo(past.round + 1, true), REPLAY_ROUND_MS) : undefined;
    return () => clearTimeout(timer);
  }, [past]);
  const round = past?.round ?? spread.round;
  return (
    <>
      {useMemo(() => <Network sample={sample} spread={spread} round={round} linkTo={linkTo} />, [
        sample,
        spread,
        round,
      ])}
      <div class="row">
        <button type="button" disabled={spread.round === 0} onClick={() => goTo(past?.round ?? 0, !past?.playing)}>
          {past?.playing ? "Hold" : "Replay"}
        </button>
        <input
          class="grow"
          type="range"
          aria-label="Round shown"
          min={0}
          max={spread.round}
          value={round}
          onInput={(event) => goTo(Number(event.currentTarget.value), false)}
        />
        <span class="muted figure">Round {round}</span>
      </div>
    </>
  );
}

function Feed({ dashboard: { feed, state }, linkTo }: { dashboard: Dashboard; linkTo: LinkTo }): VNode {
  const [only, setOnly] = useState<string>();
  const remarks = feed.filter(({ kind }) => !only || kind === only);
  const filters = (
    <select aria-label="Kind of remark" onChange={(event) => setOnly(event.currentTarget.value)}>
      <option value="">Everything</option>
      {FEED_KINDS.map((kind) => <option key={kind} value={kind}>{kind[0].toUpperCase()}{kind.slice(1)}s</option>)}
    </select>
  );
  const note = state.mind === "local" ? "A sample, worded by templates" : "A sample of the latest";
  return (
    <Card title="Feed" note={note} tools={filters} empty={remarks.length === 0 && "Nobody has said anything lately."}>
      <div class="filling">
        <Remarks remarks={remarks} linkTo={linkTo} />
      </div>
    </Card>
  );
}
