import { Buffer } from "node:buffer";
import type { OpenAI } from "openai";
import type { ModelRequest } from "../../actors/minds/model.ts";

export type Content = string | OpenAI.ChatCompletionContentPart[];

/** A question as it is sent, with its pictures read. */
export interface Prompt extends Pick<ModelRequest, "system" | "fields"> {
  content: Content;
  pictures: number;
  missingPictures: number;
}

/** Some servers give a reasoning model's content in parts too, of which the thinking is one. */
export function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map((part) => part?.type === "text" ? part.text : "").join("");
  return typeof content === "string" ? content : "";
}

/** Bytes follow tokens more closely than letters do, across scripts. */
export function textBytes({ system, content }: Prompt): number {
  return Buffer.byteLength(system + textOf(content));
}

export function withoutPictures(prompt: Prompt): Prompt {
  const { content, pictures, missingPictures } = prompt;
  return { ...prompt, content: textOf(content), pictures: 0, missingPictures: missingPictures + pictures };
}
