import { HTTPException } from "hono/http-exception";

/** What only the operator may say. */
export function forbidden(message: string): HTTPException {
  return new HTTPException(403, { message });
}

/** For a client that wants to ask its user first. */
export function wouldCost(): HTTPException {
  return new HTTPException(402, { message: "This would call the model, which may cost money." });
}

export function notFound(message: string): HTTPException {
  return new HTTPException(404, { message });
}

/** What the present state forbids. */
export function conflict(message: string): HTTPException {
  return new HTTPException(409, { message });
}

/** What there is no room for just now. */
export function tooMany(message: string): HTTPException {
  return new HTTPException(429, { message });
}
