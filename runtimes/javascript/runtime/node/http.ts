// The clients of `http` and `https`, on `fetch`.

import { Readable, Writable } from "readable-stream";

import { concat } from "../bytes.ts";
import { rejectOptions } from "../gaps.ts";
import { fetch, Headers, type Response } from "../web/fetch.ts";
import { toBuffer } from "./buffer.ts";

interface Options {
  hostname?: string;
  host?: string;
  port?: number | string;
  path?: string;
  method?: string;
  headers?: Record<string, string>;
}

class ClientRequest extends Writable {
  readonly #pieces: Buffer[] = [];
  readonly #headers: Headers;
  readonly #url: string;
  readonly #method?: string;

  constructor(url: string, { method, headers }: Options) {
    super({ autoDestroy: false });
    this.#url = url;
    this.#method = method;
    this.#headers = new Headers(headers);
  }

  setHeader(name: string, value: string): this {
    this.#headers.set(name, value);
    return this;
  }

  /** The hook's own time limit applies instead. */
  setTimeout(): this {
    return this;
  }

  override _write(chunk: Buffer, _: string, done: () => void): void {
    this.#pieces.push(chunk);
    done();
  }

  override _final(done: () => void): void {
    // The host sets the length itself.
    const headers = [...this.#headers].filter(([name]) => name !== "content-length");
    fetch(this.#url, { method: this.#method, headers, body: concat(this.#pieces) }).then(
      (response) => this.#receive(response),
      (error: Error) => this.destroy((error.cause ?? error) as Error),
    );
    done();
  }

  async #receive(response: Response): Promise<void> {
    const message = Readable.from([toBuffer(await response.arrayBuffer())], { objectMode: false });
    const details = { statusCode: response.status, statusMessage: "", headers: Object.fromEntries(response.headers) };
    message.on("end", () => this.destroy());
    if (!this.emit("response", Object.assign(message, details))) message.resume();
  }
}

export function httpClient(protocol: string): object {
  const request = (...args: unknown[]) => {
    const given = typeof args[0] === "string" || args[0] instanceof URL ? new URL(args.shift() as string) : undefined;
    const options = (args.find((it) => typeof it === "object") ?? {}) as Options;
    rejectOptions("http.request", options, ["socketPath", "auth", "agent", "ca", "cert"]);
    const host = options.hostname ?? options.host ?? given?.hostname ?? "localhost";
    const port = options.port ?? given?.port;
    const path = options.path ?? (given ? given.pathname + given.search : "/");
    const client = new ClientRequest(`${protocol}//${host}${port ? `:${port}` : ""}${path}`, options);
    const callback = args.find((it) => typeof it === "function");
    return callback ? client.once("response", callback as () => void) : client;
  };
  return { ClientRequest, request, get: (...args: unknown[]) => request(...args).end() };
}
