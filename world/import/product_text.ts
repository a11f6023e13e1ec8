import { dirname, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { isBlank, jsonList } from "./cells.ts";

const MAX_TEXT_CHARACTERS = 2000;
const MAX_HTML_CHARACTERS = 20_000;
const MARKUP = /<\/?(?:p|br|div|span|ul|ol|li|b|i|a|em|strong|h\d|table|img|meta|script|style)\b[^<>]*>|&#?\w+;/i;

let stripHtml: ((html: string) => string) | undefined;

/** A cell as one line of plain text: a list is joined, and HTML gives up its words. */
export async function plainText(cell = ""): Promise<string> {
  let text = (jsonList(cell)?.join(" ") ?? cell).slice(0, MAX_HTML_CHARACTERS);
  if (MARKUP.test(text)) {
    stripHtml ??= (await import("html-to-text")).compile({
      wordwrap: false,
      limits: { maxDepth: 100 },
      selectors: [
        { selector: "a", format: "inline" },
        ...["img", "hr"].map((selector) => ({ selector, format: "skip" })),
        ...["h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "td", "th", "blockquote"]
          .map((selector) => ({ selector, format: "block" })),
      ],
    });
    text = stripHtml!(text);
  }
  return oneLine(text);
}

function oneLine(text: string): string {
  // Most text is plain already, and cleaning it is the slowest part of reading a catalogue.
  if (text.length <= MAX_TEXT_CHARACTERS && !/[^ -~]| {2}/.test(text)) return text.trim();
  return stripVTControlCharacters(text).replace(/[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu, " ").slice(0, MAX_TEXT_CHARACTERS)
    .trim().toWellFormed().normalize();
}

/** A category with " > " between its levels, from that or from a list of levels. */
export function categoryPath(cell = ""): string {
  if (isBlank(cell)) return "";
  const levels = jsonList(cell)?.map(String) ?? quotedList(cell) ?? cell.split(">");
  return levels.map(oneLine).filter(Boolean).join(" > ");
}

/** The items of a list as Python prints it, which RecBole's files hold without the brackets: 'Home', "Kid's". */
function quotedList(cell: string): string[] | undefined {
  if (!/^\[*["'].*["']\]*$/.test(cell)) return;
  return [...cell.matchAll(/'([^']*)'|"([^"]*)"/g)].map(([, single, double]) => single ?? double);
}

/** The first of a Magento product's categories, without the root that all share: "Default Category/Men/Tops". */
export function magentoCategory(cell = ""): string {
  const paths = cell.split(/,(?! )/).map((path) => path.split(/(?<!\\)\//)).filter((levels) => levels.length > 1);
  return paths.length
    ? wooCategory(paths.map((levels) => levels.slice(1).join(">").replaceAll(",", "\\,")).join())
    : "";
}

/** The first of a WooCommerce product's categories, where a comma within a name is written as \, */
export function wooCategory(cell = ""): string {
  const paths = cell.split(/(?<!\\),/).map((path) => categoryPath(path.replaceAll("\\,", ",")));
  // "Clothing, Clothing > Hats" names one place twice.
  return paths.reduce((best, path) => path.startsWith(`${best} > `) ? path : best);
}

/** The two levels below an Amazon department. In the 2018 files, selling points and markup trail after the levels. */
export function amazonCategory(cell = ""): string {
  const levels = jsonList(cell)?.flat().map(String);
  if (!levels) return categoryPath(cell);
  const end = levels.findIndex((level) => level.length > 45 || /[<>]|[.!]$/.test(level));
  const path = end < 0 ? levels : levels.slice(0, end);
  return categoryPath((path.length > 1 ? path.slice(1, 3) : path).join(">").replaceAll("&amp;", "&"));
}

/** A cell's first picture, as an http(s) URL or as a path resolved against the file that names it. */
export function firstImage(cell: string | undefined, file: string): string | null {
  if (!cell || isBlank(cell)) return null;
  // Amazon's 2023 files give each picture in several sizes: as a list of objects, or in Parquet an object of lists.
  const [first] = jsonList(cell.startsWith("{") ? `[${cell}]` : cell) ?? cell.split(/, *(?=https?:)/);
  const [image] = [(first as { large?: unknown } | undefined)?.large ?? first].flat();
  if (!image || typeof image !== "string") return null;
  if (/^https?:\/\//i.test(image)) return image;
  if (image.startsWith("//")) return `https:${image}`;
  return /^[a-z][a-z\d+.-]+:/i.test(image) ? null : resolve(dirname(file), image.replaceAll("\\", "/"));
}
