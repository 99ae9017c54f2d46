// What a plugin can reach with a grant. Each export is named after its key in `[hooks.NAME.grant]`.

import * as hostEnv from "hookcell:plugin/env@1.0.0";
import * as hostExec from "hookcell:plugin/exec@1.0.0";
import * as hostHttp from "hookcell:plugin/http@1.0.0";
import * as hostNotify from "hookcell:plugin/notify@1.0.0";
import * as hostSocket from "hookcell:plugin/socket@1.0.0";
import * as hostTranscript from "hookcell:plugin/transcript@1.0.0";

import type { Json } from "./tool.ts";

type Data = string | Uint8Array;

const CHUNK_BYTES = 64 << 10;
const NEWLINE = 10;

/** Why a capability gave no result. */
export class CapabilityError extends Error {
  override readonly name = "CapabilityError";
  /** No grant allows it, and the message has the line that would. If not, it was allowed and went wrong. */
  readonly refused: boolean;

  constructor(message: string, refused = false) {
    super(message);
    this.refused = refused;
  }
}

function host<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { payload } = error as { payload?: { tag: string; val: string } };
    throw payload ? new CapabilityError(payload.val, payload.tag === "refused") : error;
  }
}

const bytesOf = (data: Data) => (typeof data === "string" ? new TextEncoder().encode(data) : data);
const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const pairsOf = (values: Record<string, string>) =>
  Object.entries(values).map(([name, value]): [string, string] => [name, String(value).toWellFormed()]);

export const env = {
  /** `undefined` if the variable is granted but not set. Unlike `process.env`, this tells a missing grant from that. */
  get: (name: string): string | undefined => host(() => hostEnv.get(name)) ?? undefined,
};

/** How a program ended. One that ran and failed is an `Output`, and no error. */
export class Output {
  /** The exit code, or 128 plus the signal that ended the program. */
  readonly status: number;
  readonly stdout: Uint8Array;
  readonly stderr: Uint8Array;

  constructor({ status, stdout, stderr }: hostExec.Output) {
    this.status = status;
    this.stdout = stdout;
    this.stderr = stderr;
  }

  /** Its stdout, or an error with its stderr if it failed. */
  text(): string {
    if (this.status === 0) return textOf(this.stdout);
    throw new CapabilityError(`the program exited with code ${this.status}: ${textOf(this.stderr).trim()}`);
  }
}

/** How a program starts. */
export interface RunOptions {
  /** In place of the event's `cwd`. It lies in the project, or in a `read` or `write` grant. */
  folder?: string;
  /** Most must be in the `env` grant, and one that could change what the program loads is refused. */
  variables?: Record<string, string>;
}

function launch(command: hostExec.Command, stdin: Data, { folder, variables = {} }: RunOptions): Output {
  const options = { stdin: bytesOf(stdin), folder: folder?.toWellFormed() ?? null, variables: pairsOf(variables) };
  return new Output(host(() => hostExec.launch(command, options)));
}

export const exec = {
  /** The names of the granted templates. */
  granted: (): string[] => hostExec.granted(),

  /** Whether a granted template names this program, and it is installed. */
  installed: (program: string): boolean => hostExec.installed(program),

  /** Runs the template `name`, with a value for each `{placeholder}` and an array of them for a `{list...}`. */
  run(name: string, given: Record<string, string | string[]> = {}, stdin: Data = "", options: RunOptions = {}): Output {
    const values = Object.entries(given).flatMap(([key, list]) =>
      [list].flat().flatMap((it) => pairsOf({ [key]: it })),
    );
    return launch({ tag: "template", val: { name, values } }, stdin, options);
  },

  /** Runs a program and its arguments, if some granted template gives exactly these words. */
  runCommand: (words: string[], stdin: Data = "", options: RunOptions = {}): Output =>
    launch({ tag: "words", val: words.map((word) => word.toWellFormed()) }, stdin, options),
};

export class Response {
  readonly status: number;
  /** Whether the status is 2xx. */
  readonly ok: boolean;
  readonly headers: Headers;
  readonly body: Uint8Array;

  constructor({ status, headers, body }: ReturnType<typeof hostHttp.send>) {
    this.status = status;
    this.ok = status >= 200 && status < 300;
    this.headers = new Headers(headers);
    this.body = body;
  }

  text(): string {
    return textOf(this.body);
  }

  json<T = Json>(): T {
    return JSON.parse(this.text());
  }
}

interface Request {
  /** POST if there is a body, and else GET. */
  method?: string;
  headers?: Record<string, string>;
  body?: Data;
  /** Sets the body and its content type. */
  json?: unknown;
}

export const http = {
  /** Follows redirects within the grant. Any status is a {@link Response}, and no error. */
  send(url: string, { method, headers = {}, json, body = JSON.stringify(json) }: Request = {}): Response {
    const request = {
      method: method ?? (body === undefined ? "GET" : "POST"),
      url: url.toWellFormed(),
      headers: pairsOf(json === undefined ? headers : { "content-type": "application/json", ...headers }),
      body: bytesOf(body ?? ""),
    };
    return new Response(host(() => hostHttp.send(request)));
  },
};

export const socket = {
  /** Sends `request` and ends the stream. The reply is all that the server sends before it closes its own. */
  call: (name: string, request: Data): Uint8Array => host(() => hostSocket.call(name, bytesOf(request))),
};

export const notify = {
  /** Shows plain text under the hook's name. A call may show three. */
  send: (title: string, body: string): void => host(() => hostNotify.send(title.toWellFormed(), body.toWellFormed())),
};

/** This session's transcript. One that does not exist yet is empty. */
export const transcript = {
  size: (): number => Number(host(hostTranscript.size)),

  /** Up to `length` bytes from `offset`; fewer at the end of the file, or past the hook's `limits.output`. */
  read: (offset: number, length: number): Uint8Array => host(() => hostTranscript.read(BigInt(offset), length)),

  /**
   * The lines that are not blank, newest first. It reads only as far back as it is asked to.
   *
   * Each is a JSON object in the agent's own format, though the newest may be half written.
   */
  *linesFromEnd(): Generator<string> {
    const pieces: Uint8Array[] = [];
    for (let end = transcript.size(); end > 0; end -= CHUNK_BYTES) {
      const start = Math.max(end - CHUNK_BYTES, 0);
      let chunk = transcript.read(start, end - start);
      if (chunk.length < end - start) throw new CapabilityError("the transcript could not be read whole");
      while (chunk.length > 0) {
        const newline = chunk.lastIndexOf(NEWLINE);
        pieces.push(chunk.subarray(newline + 1));
        if (newline < 0) break;
        yield* lineOf(pieces.splice(0));
        chunk = chunk.subarray(0, newline);
      }
    }
    yield* lineOf(pieces);
  },
};

/** The line that these pieces make, last piece first, unless it is blank. */
function lineOf(pieces: Uint8Array[]): string[] {
  return [textOf(Buffer.concat(pieces.reverse())).trim()].filter(Boolean);
}
