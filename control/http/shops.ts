import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import PQueue from "p-queue";
import { InputError } from "../../world/errors.ts";
import type { FileReport } from "../../world/import/import_report.ts";
import { type Draft, resolvePaths } from "../../world/import/load_scenario.ts";
import { importSettings } from "../../world/import/settings.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { shopFiles, shopName } from "../../world/settings/shop_name.ts";
import { newRunName } from "../../workers/run/run.ts";
import { writeJson } from "../../workers/store/files.ts";
import { Player } from "./player.ts";
import type { Policy } from "./policy.ts";
import type { ShopReading } from "./read_shop.ts";
import { conflict, notFound, tooMany } from "./refusals.ts";
import type { ColumnChoice, ShopDetails, ShopSummary } from "./schemas.ts";

export const MAX_SHOPS = 50;
const READINGS_KEPT = 4;
const SHOP_FILE = "shop.json";
const BUILT_IN = "built-in";
const OPERATORS = "server";

export interface Shop {
  id: string;
  name: string;
  /** What a scenario says to name it. An uploaded shop's paths are relative to its folder. */
  settings: Draft;
  /** Only an uploaded shop has this. */
  added?: string;
}

export interface Upload {
  name?: string;
  products?: File;
  orders: File[];
  prices?: File;
  import?: Draft;
}

/** Files that could not be read, with the columns by which that might be put right. */
export class UnreadShop extends InputError {
  constructor(message: string, readonly columns: ColumnChoice[]) {
    super(message);
  }
}

/** The built-in shop, the operator's, and those that were uploaded. A shop is kept only if it can be read. */
export class Shops {
  readonly #readings = new Map<string, Promise<ShopReading & { columns: ColumnChoice[] }>>();
  /** Reading a shop may take gigabytes. */
  readonly #queue = new PQueue({ concurrency: 1 });

  constructor(private readonly folder: string, private readonly policy: Policy) {
    mkdirSync(folder, { recursive: true });
    // What a killed server left of an upload.
    for (const id of readdirSync(folder).filter((id) => !existsSync(join(folder, id, SHOP_FILE)))) this.#erase(id);
  }

  /** The shop of a request that names none comes first, and then the newest. */
  list(): Shop[] {
    const builtIn = { id: BUILT_IN, name: shopName([]), settings: {} };
    const files = shopFiles(this.policy.operator);
    const own = files.length ? { id: OPERATORS, name: shopName(files) } : builtIn;
    const uploaded = readdirSync(this.folder).sort().reverse().map((id) => join(this.folder, id, SHOP_FILE))
      .filter((path) => existsSync(path)).map((path): Shop => JSON.parse(readFileSync(path, "utf8")));
    return [{ ...own, settings: this.policy.shop }, ...uploaded, ...files.length ? [builtIn] : []];
  }

  get(id?: string): Shop {
    const shop = this.list().find((shop) => id === undefined || shop.id === id);
    if (!shop) throw notFound(`There is no shop ${JSON.stringify(id)}.`);
    return shop;
  }

  /** The settings of a shop as a job found it, perhaps before a restart. Throws if its files are no longer served. */
  settingsOf(shop: Shop = this.get()): Draft {
    const now = this.list().find(({ id }) => id === shop.id);
    if (now && (shop.id !== OPERATORS || isDeepStrictEqual(now.settings, shop.settings))) return this.#located(shop);
    throw conflict(
      `This was started on the shop "${shop.name}", which ` +
        (shop.added
          ? "has been deleted."
          : "this server does not have: start the server with that shop's flags to go on."),
    );
  }

  /** Whether an uploaded shop's files are now read otherwise than when a job found it. */
  wasCorrected({ id, added, settings }: Shop): boolean {
    const path = join(this.folder, id, SHOP_FILE);
    if (!added || !existsSync(path)) return false;
    const now: Shop = JSON.parse(readFileSync(path, "utf8"));
    const [before, after] = [settings, now.settings].map((each) =>
      JSON.stringify(importSettings.parse(each.import ?? {}))
    );
    return before !== after;
  }

  summaryOf({ id, name, added, settings }: Shop): ShopSummary {
    return {
      id,
      name,
      added,
      files: shopFiles({ ...settings, orders: [settings.orders, settings.prices].flat() as string[] }),
    };
  }

  async detailsOf(shop: Shop): Promise<ShopDetails> {
    const { products: _products, ...reading } = await this.read(shop);
    return { ...this.summaryOf(shop), ...reading, import: shop.settings.import as Draft ?? {} };
  }

  read(shop: Shop): Promise<ShopReading & { columns: ColumnChoice[] }> {
    const key = JSON.stringify([shop.id, shop.settings]);
    const reading = this.#readings.get(key) ?? this.#queue.add(() => this.#readAfresh(shop));
    this.#readings.delete(key);
    this.#readings.set(key, reading);
    reading.catch(() => this.#readings.delete(key));
    if (this.#readings.size > READINGS_KEPT) this.#readings.delete(this.#readings.keys().next().value!);
    return reading;
  }

  async #readAfresh(shop: Shop): Promise<ShopReading & { columns: ColumnChoice[] }> {
    const settings = parseScenario(this.#located(shop));
    using player = new Player(this.policy);
    const columnsOf = async (read: FileReport[]): Promise<ColumnChoice[]> =>
      shop.added ? await player.call((worker) => worker.columnChoices(settings, read)) : [];
    const reading = await player.call((worker) => worker.readShop(settings)).catch(async (error: Error) => {
      if (!(error instanceof InputError)) throw error;
      const folders = ["products", "orders", "prices"].map((role) => join(this.folder, shop.id, role) + sep);
      throw new UnreadShop(
        folders.reduce((text, folder) => text.replaceAll(folder, ""), error.message),
        await columnsOf([]),
      );
    });
    return { ...reading, columns: await columnsOf(reading.report.files) };
  }

  async add({ name, products, orders, prices, import: corrections }: Upload): Promise<Shop> {
    if (!products && orders.length === 0) throw new InputError("Cannot add a shop: expected products, orders or both.");
    if (readdirSync(this.folder).length >= MAX_SHOPS) throw tooMany(`There are ${MAX_SHOPS} shops: delete one first.`);
    const id = newRunName();
    const store = async (role: string, file: File): Promise<string> => {
      // The name is kept for people, and because its ending tells the format.
      let path = join(role, file.name.replace(/[^\p{L}\p{N} ._()-]|^\./gu, "_").slice(-60) || role);
      while (existsSync(join(this.folder, id, path))) path = path.replace(sep, `${sep}_`);
      mkdirSync(join(this.folder, id, role), { recursive: true });
      await writeFile(join(this.folder, id, path), file.stream());
      return path;
    };
    try {
      const settings = {
        products: products && await store("products", products),
        orders: orders.length ? await Array.fromAsync(orders, (file) => store("orders", file)) : undefined,
        prices: prices && await store("prices", prices),
        import: corrections,
      };
      const added = new Date().toISOString();
      return await this.#save({ id, name: name || shopName(shopFiles(settings)), added, settings });
    } catch (error) {
      this.#erase(id);
      throw error;
    }
  }

  change(id: string, { name, import: corrections }: Pick<Upload, "name" | "import">): Promise<Shop> {
    const shop = this.#uploaded(id);
    const settings = { ...shop.settings, import: corrections ?? shop.settings.import };
    return this.#save({ ...shop, name: name || shop.name, settings });
  }

  remove(id: string): void {
    this.#erase(this.#uploaded(id).id);
  }

  async #save(shop: Shop): Promise<Shop> {
    await this.read(shop);
    if (!existsSync(join(this.folder, shop.id))) throw notFound("The shop has been deleted.");
    writeJson(join(this.folder, shop.id, SHOP_FILE), shop);
    return shop;
  }

  #uploaded(id: string): Shop {
    const shop = this.get(id);
    if (!shop.added) throw conflict(`"${shop.name}" was not uploaded, and cannot be changed here.`);
    return shop;
  }

  #located({ id, added, settings }: Shop): Draft {
    return added ? resolvePaths(settings, join(this.folder, id)) : settings;
  }

  #erase(id: string): void {
    rmSync(join(this.folder, id), { recursive: true, force: true });
  }
}
