import { InputError } from "../../world/errors.ts";
import { modelSettings } from "../../world/settings/model.ts";

const OPENAI = "https://api.openai.com/v1";

export interface Environment {
  OPENAI_API_KEY?: string;
  OPENAI_BASE_URL?: string;
}

/**
 * Which server is called, and whether it gets the key:
 * - OpenAI, the server of OPENAI_BASE_URL, and an https server that the user named get it at once;
 * - a plain http server that the user named, as local ones are, gets it only if it demands one;
 * - a server that only a scenario file or a stored run names never gets it.
 */
export class ServerAccess {
  readonly baseUrl: string;
  readonly isOpenAi: boolean;
  #key: string;
  #named: boolean;
  #sendsKey: boolean;

  constructor(baseUrl: string | undefined, userBaseUrl: string | undefined, environment: Environment) {
    const paired = environment.OPENAI_BASE_URL?.trim() || OPENAI;
    this.baseUrl = baseUrl ?? paired;
    const checked = modelSettings.shape.baseUrl.safeParse(this.baseUrl);
    if (checked.error) {
      throw new InputError(`Cannot use the model server's address: ${checked.error.issues[0].message}`);
    }
    const { origin, protocol } = new URL(this.baseUrl);
    const isAt = (address = "") => URL.parse(address)?.origin === origin;
    this.isOpenAi = isAt(OPENAI);
    this.#key = environment.OPENAI_API_KEY?.trim() ?? "";
    this.#named = isAt(paired) || isAt(userBaseUrl);
    this.#sendsKey = isAt(paired) || (this.#named && protocol === "https:");
    if (/[^ -~]/.test(this.#key)) {
      throw new InputError(
        "Cannot use OPENAI_API_KEY: it holds a line break or an unusual character; wanted the key alone",
      );
    }
    if (this.isOpenAi && !this.key) throw this.refusal();
  }

  /** The key, if this server is to get it. */
  get key(): string | undefined {
    return this.#sendsKey && this.#key ? this.#key : undefined;
  }

  /** The server demands a key. Says whether there is one that it may have. */
  grantKey(): boolean {
    this.#sendsKey ||= this.#named;
    return this.key !== undefined;
  }

  /** Why the server will not let us in. Its own words are left out, since they often quote part of the key. */
  refusal(): InputError {
    const start = `Cannot use the model server at ${this.baseUrl}`;
    if (this.key) return new InputError(`${start}: it refused the key in OPENAI_API_KEY; wanted a key that it accepts`);
    if (!this.#key) {
      return new InputError(`${start}: it needs a key; set OPENAI_API_KEY, or give a local server with --base-url`);
    }
    return new InputError(
      `${start}: it needs a key, and OPENAI_API_KEY is not sent to a server that only a file names; ` +
        `if you trust it, pass --base-url ${this.baseUrl}`,
    );
  }

  /** Takes the key out of a server's complaint. */
  redact(text: string): string {
    return this.key && this.key.length > 3 ? text.replaceAll(this.key, "[key]") : text;
  }

  /** Takes it out of a model's answer, unless it is a placeholder such as "local", which shoppers may well say. */
  redactAnswer(text: string): string {
    return /^[a-z]{0,7}$/i.test(this.#key) ? text : this.redact(text);
  }
}
