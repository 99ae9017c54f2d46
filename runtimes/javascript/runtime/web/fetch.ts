// `fetch`, over the `http` grant.

import * as http from "hookcell:plugin/http@1.0.0";

import { causeOf } from "../bytes.ts";
import { unsupported } from "../gaps.ts";
import { toBuffer } from "../node/buffer.ts";
import { TextDecoder } from "./text.ts";

type HeaderList = Iterable<[string, string]> | Record<string, string>;
type Body = string | Uint8Array | ArrayBuffer | URLSearchParams | null;

interface Options {
  method?: string;
  headers?: HeaderList;
  body?: Body;
  signal?: AbortSignal;
}

export class Headers {
  readonly #values = new Map<string, string>();

  constructor(list: HeaderList = []) {
    for (const [name, value] of Symbol.iterator in list ? list : Object.entries(list)) this.append(name, value);
  }

  get(name: string): string | null {
    return this.#values.get(name.toLowerCase()) ?? null;
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  set(name: string, value: string): void {
    this.#values.set(name.toLowerCase(), String(value));
  }

  append(name: string, value: string): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  forEach(visit: (value: string, name: string) => void): void {
    this.#values.forEach(visit);
  }

  entries(): Iterator<[string, string]> {
    return this.#values.entries();
  }

  [Symbol.iterator](): Iterator<[string, string]> {
    return this.entries();
  }
}

export class Response {
  readonly status: number;
  readonly ok: boolean;
  readonly statusText = "";
  readonly headers: Headers;
  readonly #bytes: Uint8Array;

  constructor(body: Body = null, { status = 200, headers }: { status?: number; headers?: HeaderList } = {}) {
    this.status = status;
    this.ok = status >= 200 && status < 300;
    this.headers = new Headers(headers);
    this.#bytes = bytesOf(body);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return new Uint8Array(this.#bytes).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this.#bytes);
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}

function bytesOf(body: Body): Uint8Array {
  if (body === null || typeof body === "string" || body instanceof URLSearchParams) return toBuffer(String(body ?? ""));
  return ArrayBuffer.isView(body) || body instanceof ArrayBuffer ? toBuffer(body) : unsupported("a streamed body");
}

export async function fetch(url: string | URL, options: Options = {}): Promise<Response> {
  const { method = "GET", body = null, signal } = options;
  const headers = new Headers(options.headers);
  if (!headers.has("content-type")) {
    if (typeof body === "string") headers.set("content-type", "text/plain;charset=UTF-8");
    if (body instanceof URLSearchParams) headers.set("content-type", "application/x-www-form-urlencoded;charset=UTF-8");
  }
  const request = { method: method.toUpperCase(), url: new URL(url).href, headers: [...headers], body: bytesOf(body) };
  await new Promise(setImmediate);
  signal?.throwIfAborted();
  try {
    const reply = http.send(request);
    return Object.assign(new Response(reply.body, reply), { url: request.url });
  } catch (error) {
    (error as Error).message = causeOf(error).message;
    throw new TypeError("fetch failed", { cause: error });
  }
}
