/// <reference lib="dom" />

const TOKEN_KEY = "lmagent token";

export function isSignedIn(): boolean {
  return localStorage.getItem(TOKEN_KEY) !== null;
}

/** Keeps the token for this origin alone, which unlike a cookie includes the port. */
export function signIn(token: string): void {
  localStorage.setItem(TOKEN_KEY, token);
}

/** A call under /api. Throws the server's own words for a refusal. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}`, "Content-Type": "application/json" };
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    localStorage.removeItem(TOKEN_KEY);
    dispatchEvent(new Event("hashchange"));
  }
  throw new Error((await response.json()).error);
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

export async function post<T>(path: string, body: unknown = {}): Promise<T> {
  return (await request(path, { method: "POST", body: JSON.stringify(body) })).json();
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
