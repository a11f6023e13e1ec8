import { Buffer } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { PromptPart } from "../../actors/minds/model.ts";
import type { Product } from "../../world/catalogue.ts";
import { InputError } from "../../world/errors.ts";
import { cached } from "../store/cache.ts";
import { fetchLocalDirectly } from "./direct_fetch.ts";
import type { Content } from "./prompt.ts";

const LARGEST_BYTES = 25_000_000;
const TOO_LARGE = `it is over ${LARGEST_BYTES / 1e6} MB`;
const DOWNLOAD_MS = 15_000;
const DOWNLOAD_TRIES = 3;
const PICTURES_IN_MEMORY = 2000;
const MOST_WARNINGS = 5;

export interface PictureOptions {
  products: readonly Pick<Product, "id" | "image">[];
  /** Told of pictures that cannot be read. By default standard error. */
  warn?: (message: string) => void;
  /** Where resized pictures are kept. By default the user's cache. */
  cacheFolder?: string;
  /** Stands in for reading files and addresses, where the shop is another machine's. */
  loadPicture?: typeof loadPicture;
}

/** Puts product pictures into prompts, as small JPEGs. One that cannot be read is reported, counted and left out. */
export class Pictures {
  #options: PictureOptions;
  #pixels: number;
  #recent = new Map<string, Promise<string | null>>();
  /** Not tried again, so that every agent sees the same product. */
  #unreadable = new Set<string>();

  constructor(options: PictureOptions, pixels: number) {
    this.#options = options;
    this.#pixels = pixels;
  }

  /** A prompt with no picture is one string, which every server takes. Text parts are joined as they are. */
  async render(
    parts: PromptPart[],
    ending: string,
  ): Promise<{ content: Content; pictures: number; missingPictures: number }> {
    const urls = await Promise.all(parts.map((part) => typeof part === "string" ? undefined : this.#url(part.picture)));
    const content: Exclude<Content, string> = [];
    let text = "";
    let pictures = 0;
    parts.forEach((part, index) => {
      const url = urls[index];
      if (typeof part === "string") text += part;
      if (!url) return;
      if (text) content.push({ type: "text", text });
      content.push({ type: "image_url", image_url: { url, detail: "low" } });
      text = "";
      pictures++;
    });
    text += ending;
    const missingPictures = urls.filter((url) => url === null).length;
    return { content: pictures ? [...content, { type: "text", text }] : text, pictures, missingPictures };
  }

  /** Undefined for a product that has no picture, and null for one whose picture cannot be read. */
  #url(index: number): Promise<string | null> | null | undefined {
    const { id, image } = this.#options.products[index];
    if (!image) return;
    if (this.#unreadable.has(image)) return null;
    const url = this.#recent.get(image) ?? this.#load(image).catch((error) => this.#giveUp(id, image, error));
    this.#recent.delete(image);
    this.#recent.set(image, url);
    if (this.#recent.size > PICTURES_IN_MEMORY) this.#recent.delete(this.#recent.keys().next().value!);
    return url;
  }

  #load(image: string): Promise<string> {
    return (this.#options.loadPicture ?? loadPicture)(image, this.#pixels, this.#options.cacheFolder);
  }

  #giveUp(id: string, image: string, error: Error): null {
    // The cache cannot be written, which is no fault of this picture.
    if (error instanceof InputError) throw error;
    const { warn = console.error } = this.#options;
    const count = this.#unreadable.add(image).size;
    // An address can hold a password or a signature.
    const reason = error.message.split("\n")[0].replace(/https?:\/\/\S+/gi, "its address");
    if (count <= MOST_WARNINGS) {
      warn(`Cannot read the picture of product ${JSON.stringify(id)} (${reason}); the model sees its text alone`);
    }
    if (count === MOST_WARNINGS + 1) warn("More pictures cannot be read; the model_calls table counts them all");
    return null;
  }
}

/** The picture at a path or an address, as the data URL of a JPEG whose longest side is at most `pixels`. */
export async function loadPicture(image: string, pixels: number, cacheFolder?: string): Promise<string> {
  const file = /^https?:\/\//i.test(image) ? undefined : await readPicture(image);
  const make = async () => await shrink(file ?? await download(image), pixels);
  return await cached("pictures", ["jpeg 1", String(pixels), file ?? image], make, cacheFolder);
}

async function readPicture(path: string): Promise<Uint8Array> {
  const info = await stat(path);
  if (!info.isFile()) throw new Error("it is not a file");
  if (info.size > LARGEST_BYTES) throw new Error(TOO_LARGE);
  return await readFile(path);
}

async function download(url: string): Promise<Uint8Array> {
  const signal = AbortSignal.timeout(DOWNLOAD_MS);
  for (let tries = 1;; tries++) {
    let mayPass = true;
    try {
      const response = await fetchLocalDirectly(url, { signal });
      mayPass = response.ok || response.status === 429 || response.status >= 500;
      if (!response.ok) {
        await response.body?.cancel();
        throw new Error(`status ${response.status}`);
      }
      const chunks: Uint8Array[] = [];
      let sizeBytes = 0;
      for await (const chunk of response.body ?? []) {
        sizeBytes += chunk.length;
        mayPass = sizeBytes <= LARGEST_BYTES;
        if (!mayPass) throw new Error(TOO_LARGE);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    } catch (error) {
      if (!mayPass || signal.aborted || tries === DOWNLOAD_TRIES) throw error;
      await sleep(100 * tries ** 2);
    }
  }
}

async function shrink(bytes: Uint8Array, pixels: number): Promise<string> {
  const { default: sharp } = await import("sharp");
  const jpeg = await sharp(bytes, { failOn: "error" }).rotate()
    .resize(pixels, pixels, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" }).jpeg({ quality: 80 }).toBuffer();
  return `data:image/jpeg;base64,${jpeg.toString("base64")}`;
}
