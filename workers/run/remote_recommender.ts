// A recommender at a URL. `docs/recommenders.md` describes what it is sent, and what it answers.
import { hash } from "node:crypto";
import { cpSync, existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Product } from "../../world/catalogue.ts";
import { InputError, StopError } from "../../world/errors.ts";
import { shownPlace } from "../../world/settings/describe_intervention.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { Shopper } from "../../world/shop/recommenders.ts";
import { type Lists, LONGEST_SLATE, packLists, unpackLists } from "../../world/shop/slates.ts";
import { fetchLocalDirectly } from "../models/direct_fetch.ts";
import { pack, readStored, syncFolder, unpack, writeWhole } from "../store/files.ts";
import { FILES, slatesPath } from "../store/layout.ts";
import { readRun } from "../store/run_folder.ts";
import { feedbackOf } from "./feedback.ts";

const SHOPPERS_A_REQUEST = 5000;
/** Room for a long slate of long ids, for each shopper. */
const MOST_ANSWER_BYTES = 100_000_000;
const KEYS = "LMAGENT_RECOMMENDER_KEYS";
const NO_FEEDBACK = new Uint8Array();
const END = new TextEncoder().encode("]}");

export interface RemoteOptions {
  /** A replay asks no server. */
  offline?: boolean;
  signal?: AbortSignal;
}

interface Answered {
  /** A hash of its URL and the run's name. Under a new name, as after a renaming, a server knows nothing of the run. */
  server: string;
  lists: Lists;
}

export function copySlates(fromRun: string, toRun: string): void {
  const [from, to] = [fromRun, toRun].map((folder) => join(folder, FILES.slates));
  if (existsSync(from)) cpSync(from, to, { recursive: true });
}

/** Gets each round's slates from the run's folder or, the first time, from the server. */
export class RemoteRecommender {
  readonly #indices: Map<string, number>;
  /** By product, its id as JSON. */
  readonly #quoted: string[];

  constructor(
    private readonly folder: string,
    private readonly scenario: Scenario,
    products: Product[],
    private readonly options: RemoteOptions,
  ) {
    this.#indices = new Map(products.map(({ id }, at) => [id, at]));
    this.#quoted = products.map(({ id }) => JSON.stringify(id));
  }

  /** @param visitors Those who may look at a page in this round, with their histories, by rising id. */
  async slates(url: string, round: number, visitors: () => Promise<Lists[]>): Promise<Lists> {
    const path = slatesPath(this.folder, round);
    const stored = this.#stored(round);
    const run = readRun(this.folder);
    const { seed, shop: { pageSize, maxSteps } } = this.scenario;
    // A server keeps the runs of an experiment apart by this name, which says nothing of the user's folders.
    const name = hash("sha256", [run.manifest.started, seed, basename(this.folder)].join()).slice(0, 16);
    const server = hash("sha256", name + url);
    const isPlayed = this.options.offline || round <= run.manifest.round;
    if (stored && (isPlayed || stored.server === server)) return stored.lists;
    if (isPlayed) {
      throw new StopError(`The recommender's slates of round ${round} are missing: restore "${path}".`);
    }
    const head = JSON.stringify({ run: name, seed, round, size: pageSize * maxSteps }).slice(0, -1);
    const bodyOf = (shoppers: Shopper[], feedback: Uint8Array): Uint8Array<ArrayBuffer> => {
      const listed = shoppers.map(({ id, history }) => `{"agent_id":${id},"history":[${this.#listed(history)}]}`);
      const start = new TextEncoder().encode(`${head},"shoppers":[${listed}],"feedback":[`);
      const body = new Uint8Array(start.length + feedback.length + END.length);
      body.set(start);
      body.set(feedback, start.length);
      body.set(END, start.length + feedback.length);
      return body;
    };
    // All feedback goes first, so that the server can retrain before it answers anyone. The next is read meanwhile.
    const feed = async (): Promise<Uint8Array> => {
      let [sent, last]: [Promise<unknown> | undefined, Uint8Array] = [undefined, NO_FEEDBACK];
      for await (const rows of feedbackOf(run, this.#lastRoundAsked(server, round))) {
        await sent;
        if (last.length > 0) {
          (sent = this.#post(url, bodyOf([], last)).then((text) => this.#read(url, text, 0))).catch(() => {});
        }
        last = rows;
      }
      await sent;
      return last;
    };
    const [shoppers, last] = await Promise.all([visitors().then((lists) => lists.flatMap(unpackLists)), feed()]);
    const slates: number[][] = [];
    // While the server has one request, the last answer is read and the next request written.
    const batch = (first: number): Shopper[] => shoppers.slice(first, first + SHOPPERS_A_REQUEST);
    let answer: Promise<string> | undefined = this.#post(url, bodyOf(batch(0), last));
    answer.catch(() => {});
    for (let first = 0; answer; first += SHOPPERS_A_REQUEST) {
      await setImmediate();
      const next = batch(first + SHOPPERS_A_REQUEST);
      const body = bodyOf(next, NO_FEEDBACK);
      const text: string = await answer;
      answer = next.length > 0 ? this.#post(url, body) : undefined;
      answer?.catch(() => {});
      await setImmediate();
      slates.push(...this.#read(url, text, batch(first).length));
    }
    const lists = packLists(shoppers.map(({ id }) => id), slates);
    writeWhole(path, pack({ server, lists } satisfies Answered));
    [dirname(path), this.folder].forEach(syncFolder);
    return lists;
  }

  #listed(history: Int32Array): string {
    let text = "";
    for (let at = 0; at < history.length; at++) text += (at ? "," : "") + this.#quoted[history[at]];
    return text;
  }

  /** Its impressions are the first that the server has not been sent. */
  #lastRoundAsked(server: string, before: number): number {
    let round = before - 1;
    while (round > 1 && this.#stored(round)?.server !== server) round--;
    return Math.max(round, 1);
  }

  #stored(round: number): Answered | undefined {
    const path = slatesPath(this.folder, round);
    return existsSync(path) ? readStored(path, unpack<Answered>) : undefined;
  }

  async #post(url: string, body: Uint8Array<ArrayBuffer>): Promise<string> {
    const { recommenderTimeoutSeconds: seconds } = this.scenario.shop;
    const timeout = AbortSignal.timeout(1000 * seconds);
    const signal = AbortSignal.any([timeout, ...this.options.signal ? [this.options.signal] : []]);
    const stop = (problem: string): StopError => stopAt(url, problem);
    const key = keyFor(url);
    try {
      const headers = { "content-type": "application/json", ...key && { authorization: `Bearer ${key}` } };
      const response = await fetchLocalDirectly(url, { method: "POST", headers, body, signal, redirect: "manual" });
      if (!response.ok) {
        await response.body?.cancel();
        const advice = response.status === 401 ? `: give its key as ${KEYS}=${new URL(url).origin}=KEY` : "";
        throw stop(`answered with status ${response.status}${advice}`);
      }
      let bytes = 0;
      const bounded = new TransformStream<Uint8Array, Uint8Array>({
        transform(chunk, controller): void {
          if ((bytes += chunk.length) > MOST_ANSWER_BYTES) {
            throw stop(`answered with over ${MOST_ANSWER_BYTES / 1e6} MB`);
          }
          controller.enqueue(chunk);
        },
      });
      return await new Response(response.body?.pipeThrough(bounded)).text();
    } catch (error) {
      if (error instanceof StopError) throw error;
      if (timeout.aborted) throw stop(`gave no answer in ${seconds} s (shop.recommenderTimeoutSeconds)`);
      throw signal.aborted
        ? new StopError("It was asked to stop.")
        : stop("cannot be reached, or hung up: see that it runs, and resume");
    }
  }

  #read(url: string, text: string, shoppers: number): number[][] {
    const stop = (problem: string): StopError => stopAt(url, problem);
    let slates: unknown;
    try {
      slates = JSON.parse(text).slates;
    } catch {
      // It is refused below, like any other wrong answer.
    }
    if (!Array.isArray(slates) || !slates.every(Array.isArray)) {
      throw stop(`answered ${JSON.stringify(text.slice(0, 80))}: expected {"slates": [[product_id, ...], ...]}`);
    }
    if (slates.length !== shoppers) throw stop(`answered ${slates.length} slates for ${shoppers} shoppers`);
    return slates.map((slate: unknown[]) =>
      slate.slice(0, LONGEST_SLATE).map((id) => {
        const product = this.#indices.get(String(id));
        if (product !== undefined) return product;
        throw stop(`named ${JSON.stringify(id).slice(0, 80)}, which is no product's id`);
      })
    );
  }
}

/** Each key is listed with its server, so that a scenario file cannot have it sent to another. */
function keyFor(url: string): string | undefined {
  for (const entry of Deno.env.get(KEYS)?.match(/\S+/g) ?? []) {
    const [, server = "", key] = /^(https?:[^=]+)=([!-~]+)$/i.exec(entry) ?? [];
    const origin = URL.parse(server)?.origin;
    if (!origin) throw new InputError(`Cannot use ${KEYS}: expected https://HOST=KEY, with spaces between several.`);
    if (origin === new URL(url).origin) return key;
  }
}

function stopAt(url: string, problem: string): StopError {
  return new StopError(`The recommender at ${shownPlace(url)} ${problem}.`);
}
