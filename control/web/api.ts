/// <reference lib="dom" />
import type { ColumnChoice } from "../http/schemas.ts";

const TOKEN_KEY = "lmagent token";

export function isSignedIn(): boolean {
  return localStorage.getItem(TOKEN_KEY) !== null;
}

/** Keeps the token for this origin alone, which unlike a cookie includes the port. */
export function signIn(token: string): void {
  localStorage.setItem(TOKEN_KEY, token);
}

/** The server's answer to a request that it would not carry out. */
export class Refusal extends Error {
  constructor(readonly status: number, readonly body: { error: string; columns?: ColumnChoice[] }) {
    super(body.error);
  }
}

/** A call under /api. Throws the server's own words for a refusal. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, Authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}` };
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    localStorage.removeItem(TOKEN_KEY);
    dispatchEvent(new Event("hashchange"));
  }
  throw new Refusal(response.status, await response.json());
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

export async function send<T>(method: "POST" | "PATCH" | "DELETE", path: string, body?: unknown): Promise<T> {
  return (await request(path, { method, body: body instanceof FormData ? body : JSON.stringify(body) })).json();
}

/** Reads server-sent events. `EventSource` cannot send the token. */
export async function listen<T>(path: string, signal: AbortSignal, onEvent: (event: T) => void): Promise<void> {
  const reader = (await request(path, { signal })).body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (unread + chunk.value).split("\n\n");
    unread = events.pop()!;
    for (const event of events) onEvent(JSON.parse(event.slice("data:".length)));
  }
}

export function saveFile(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function download(path: string, name: string): Promise<void> {
  saveFile(name, await (await request(path)).blob());
}
