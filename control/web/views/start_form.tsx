/// <reference lib="dom" />
import type { ComponentChildren, ComponentProps, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { stringify } from "yaml";
import { type Kind, PLURALS } from "../../http/kinds.ts";
import type {
  Activity,
  JobRequest,
  JobStatus,
  SeriesEstimate,
  ServerSettings,
  ShopDetails,
} from "../../http/schemas.ts";
import { get, listen, Refusal, send } from "../api.ts";
import { Form, Progress, type Values } from "../controls.tsx";
import { EstimateDialog } from "./cost.tsx";
import { pathOf } from "./job_header.tsx";

export type Settings = Record<string, unknown>;

/** What every form that starts something is given. */
export interface StartProps {
  server: ServerSettings;
  shop: ShopDetails;
  /** What an earlier one was started with. */
  copy?: JobRequest;
}

export interface Asked {
  settings: Settings;
  query?: Values;
}

interface StartFormProps {
  kind: Kind;
  shop: Pick<ShopDetails, "id">;
  submit: string;
  disabled?: boolean;
  requestOf(values: Values): Asked | Promise<Asked>;
  /** By default the page goes to it. */
  onStarted?(): void;
  children?: ComponentChildren;
}

/** Whether it is past the checks of its settings, which need the shop and so take a while. */
function hasBegun({ status, activity, digest }: JobStatus & { digest?: string }): boolean {
  return status !== "running" || Boolean(digest) || /^(Rounds|Runs)$/.test(activity?.task ?? "");
}

/**
 * Starts a run or a task. One that would call the model shows its estimate first, and asks. One that is refused while
 * it is set up leaves no entry: the form stays as it is, and says why.
 */
export function StartForm({ kind, shop, requestOf, onStarted, children, ...form }: StartFormProps): VNode {
  const [activity, setActivity] = useState<Activity | string>();
  const [question, setQuestion] = useState<ComponentProps<typeof EstimateDialog>>();
  const isShown = useRef(true);
  useEffect(() => () => void (isShown.current = false), []);

  async function agreesToPay(settings: Settings): Promise<boolean> {
    setActivity("Playing a small pilot, to estimate the cost…");
    const route = `${kind === "run" ? "" : `/${PLURALS[kind]}`}/estimates?${new URLSearchParams({ shop: shop.id })}`;
    const estimate = await send<SeriesEstimate>("POST", route, settings);
    const server = await get<ServerSettings>("/settings");
    return await new Promise<boolean>((onAnswer) => setQuestion({ estimate, server, onAnswer }))
      .finally(() => setQuestion(undefined));
  }

  async function start(values: Values): Promise<void> {
    setActivity(undefined);
    const { settings, query } = await requestOf(values);
    const post = (paid: boolean) => {
      const options = { ...values.name && { name: values.name }, ...query, shop: shop.id, paid: String(paid) };
      return send<{ id: string }>("POST", `/${PLURALS[kind]}?${new URLSearchParams(options)}`, settings);
    };
    const started = await post(false).catch(async (error) => {
      if (!(error instanceof Refusal) || error.status !== 402) throw error;
      return await agreesToPay(settings) && post(true);
    });
    if (!started) return;
    const path = pathOf(kind, started.id);
    const listening = new AbortController();
    const job = await new Promise<JobStatus>((resolve, reject) => {
      listen<JobStatus>(
        `${path}/events`,
        listening.signal,
        (job) => hasBegun(job) ? resolve(job) : setActivity(job.activity),
      )
        .then(() => reject(new Error("The server has stopped.")), reject);
    }).finally(() => listening.abort());
    // Whoever has left the form finds the entry in the list, failed or not.
    if (!isShown.current) return;
    if (job.status === "failed" && job.spent.calls === 0) {
      await send("DELETE", path);
      throw new Error(job.reason);
    }
    if (onStarted) onStarted();
    else location.hash = path;
  }

  const status = typeof activity === "object"
    ? <Progress {...activity} />
    : <span class="muted" role="status">{activity}</span>;
  return (
    <>
      <Form {...form} status={status} onSubmit={start}>{children}</Form>
      {question && <EstimateDialog {...question} />}
    </>
  );
}

/** Reads the YAML or JSON that someone typed. The server does, so that it means what it would in a file. */
export async function readSettings(text = ""): Promise<Settings> {
  if (!text) return {};
  const settings = (await send<{ value: Settings | null }>("POST", "/yaml", { text })).value ?? {};
  if (settings.constructor !== Object) throw new Error("Expected keys and values, such as network.p: 0.3");
  return settings;
}

/** A field `more`, for the settings that have no field of their own. */
export function MoreSettings({ first = {} }: { first?: Settings }): VNode {
  // Without keys that hold nothing, such as `mind` once its kind has a field.
  const given = JSON.parse(
    JSON.stringify(first, (key, value) => key && JSON.stringify(value) === "{}" ? undefined : value),
  );
  const text = Object.keys(given).length ? stringify(given) : "";
  return (
    <details open={text !== "" || undefined}>
      <summary>More settings</summary>
      <textarea
        name="more"
        rows={4}
        aria-label="More settings, as YAML"
        spellcheck={false}
        placeholder="shop.recommender: popular"
        defaultValue={text}
      />
    </details>
  );
}
