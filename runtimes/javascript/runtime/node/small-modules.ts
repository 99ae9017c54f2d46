import { parseArgs } from "@pkgjs/parseargs";
import assert from "assert";
import { home } from "hookcell:plugin/context@1.0.0";
import { format, formatWithOptions, inspect, stripVTControlCharacters } from "node-inspect-extracted";
import paths from "path-browserify";
import basicUtil from "util";

import { timerFunctions } from "../loop.ts";
import { TextDecoder, TextEncoder } from "../web/text.ts";
import { process } from "./process.ts";

export const os = {
  EOL: "\n",
  devNull: "/dev/null",
  homedir: () => process.env.HOME ?? home(),
  tmpdir: () => "/tmp",
  platform: () => process.platform,
  type: () => (process.platform === "darwin" ? "Darwin" : "Linux"),
  arch: () => process.arch,
  endianness: () => "LE",
};

export const tty = { isatty: () => false };

export const url = {
  URL,
  URLSearchParams,
  fileURLToPath(given: string | URL): string {
    const { protocol, pathname } = new URL(given);
    if (protocol !== "file:") throw new TypeError("The URL must be of scheme file");
    return decodeURIComponent(pathname);
  },
  pathToFileURL(path: string): URL {
    const whole = paths.resolve(path) + (/.\/$/.test(path) ? "/" : "");
    return new URL(`file://${whole.replace(/[%?#\\\n\r\t]/g, encodeURIComponent)}`);
  },
};

export const util = {
  ...basicUtil,
  format,
  formatWithOptions,
  inspect,
  stripVTControlCharacters,
  parseArgs,
  isDeepStrictEqual(a: unknown, b: unknown): boolean {
    try {
      assert.deepStrictEqual(a, b);
      return true;
    } catch {
      return false;
    }
  },
  TextDecoder,
  TextEncoder,
};

export const timerPromises = {
  setTimeout: (delay?: number, value?: unknown) => new Promise((resolve) => setTimeout(resolve, delay, value)),
  setImmediate: (value?: unknown) => new Promise((resolve) => setImmediate(resolve, value)),
};

Object.assign(timerFunctions.setTimeout, { [util.promisify.custom]: timerPromises.setTimeout });

type Chunks = AsyncIterable<string | Uint8Array>;

export const consumers = {
  buffer: async (stream: Chunks) => Buffer.concat(await Array.fromAsync(stream, (chunk) => Buffer.from(chunk))),
  text: async (stream: Chunks) => new TextDecoder().decode(await consumers.buffer(stream)),
  json: async (stream: Chunks) => JSON.parse(await consumers.text(stream)),
};
