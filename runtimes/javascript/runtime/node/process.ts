import { EventEmitter } from "events";
import { home } from "hookcell:plugin/context@1.0.0";
import * as program from "hookcell:plugin/program@1.0.0";
import type * as Environment from "wasi:cli/environment@0.2.12";
import * as clock from "wasi:clocks/monotonic-clock@0.2.12";
import { getRandomU64 } from "wasi:random/random@0.2.12";

import { encode } from "../bytes.ts";
import { define } from "../gaps.ts";
import { nextTick, now } from "../loop.ts";
import { describeError } from "./console.ts";
import { print, stderr, stdin, stdout } from "./stdio.ts";
import { env, finishVariables, startVariables } from "./variables.ts";

/** The oldest release whose APIs the runtime follows. */
const NODE_VERSION = "20.0.0";
const MAX_PID = 1n << 22n;

let folder = "/";
let isExiting = false;

function hrtime([seconds, nanoseconds] = [0, 0]): [number, number] {
  const elapsed = clock.now() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
  return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
}

export const process = Object.assign(new EventEmitter(), {
  title: "node",
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION },
  release: { name: "node" },
  platform: "linux",
  arch: "wasm32",
  pid: 0,
  execPath: "node",
  argv0: "node",
  argv: [] as string[],
  execArgv: [],
  env,
  exitCode: undefined as number | string | undefined,
  noDeprecation: false,
  stdin,
  stdout,
  stderr,
  nextTick,
  hrtime: Object.assign(hrtime, { bigint: clock.now }),
  uptime: () => now() / 1000,
  cwd: () => folder,
  emitWarning: (warning: unknown) => void stderr.write(`Warning: ${String(warning)}\n`),
  exit: (code?: number | string): never => program.exit(finish(code)),
});

/** Tells the listeners of `exit`, who may still change the code, and gives the status to exit with. */
export function finish(code?: number | string): number {
  process.exitCode = code ?? process.exitCode;
  if (!isExiting) {
    isExiting = true;
    process.emit("exit", Number(process.exitCode ?? 0));
  }
  finishVariables();
  const status = Number(process.exitCode ?? 0);
  if (!Number.isInteger(status)) throw new TypeError(`The exit code must be an integer. Received ${process.exitCode}`);
  return status & 0xff;
}

let pid: number | undefined;
Object.defineProperties(process, {
  // Scripts use it to name their temporary files.
  pid: { get: () => (pid ??= Number(getRandomU64() % MAX_PID) + 2) },
  // WASI does not name the system.
  platform: { get: () => (home().startsWith("/Users/") ? "darwin" : "linux") },
});

/** The host's monotonic clock starts with the call. */
export const performance = {
  now,
  get timeOrigin(): number {
    return Date.now() - now();
  },
};

export function setWorkingFolder(path: string): void {
  folder = path;
}

/** Fills in what differs from call to call, and so is not in the snapshot. */
export function startProcess(script: string, environment: typeof Environment): void {
  folder = environment.initialCwd() ?? folder;
  process.argv.push(process.execPath, script, ...environment.getArguments().slice(1));
  startVariables(environment.getEnvironment());
}

export function uncaught(error: unknown): void {
  let fatal = error;
  try {
    if (process.emit("uncaughtException", error, "uncaughtException")) return;
  } catch (fromHandler) {
    fatal = fromHandler;
  }
  print(2, encode(`${describeError(fatal)}\n`));
  try {
    process.exit(1);
  } finally {
    // Reached only if a listener of `exit` threw.
    program.exit(1);
  }
}

// core-js calls this.
define(globalThis, {
  onunhandledrejection({ reason, promise }: { reason: unknown; promise: unknown }) {
    if (!process.emit("unhandledRejection", reason, promise)) throw reason;
  },
});
