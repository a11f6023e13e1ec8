import { hash } from "node:crypto";

/** A short name for some content. */
export function fingerprint(...parts: (string | ArrayBufferView)[]): string {
  return hash("sha256", parts.map((part) => hash("sha256", part as string | Uint8Array)).join()).slice(0, 24);
}
