// The author's code: compiled while the snapshot is made, and run only in a call.

import * as environment from "wasi:cli/environment@0.2.12";

import { modules } from "./environment.ts";
import { define, isGap, reportEngineLimit, standIn, unsupported } from "./gaps.ts";
import { bun } from "./node/bun.ts";
import { startProcess } from "./node/process.ts";
import { type Known, load } from "./node/require.ts";

export interface Program {
  path: string;
  /** Evaluates to a function that runs the program, and is async only if that awaits at its top. */
  code: string;
  /** The `file:line` of each line of `code`, or nothing for a line of the bundler's. */
  origins: string[];
  isModule: boolean;
  /** What it tries to load that was not installed. */
  absent: string[];
}

const { path, code, origins, isModule, absent } = JSON.parse(PROGRAM) as Program;
const main = { id: ".", filename: path, exports: {} };
const require: Known = Object.assign((name: unknown) => load(String(name), modules, require), {
  absent,
  main,
  cache: {},
  resolve: () => unsupported("require.resolve"),
});
/** What the bundle knows as `__program`. */
const link = { require, main, member, exported: undefined };
const body = compile(code);

export { isModule };

/** An import is no use yet, so a gap is not reported for it. */
function member(module: Record<string, unknown>, key: string): unknown {
  return isGap(module, key) ? standIn(key) : module[key];
}

function compile(text: string): (...args: unknown[]) => Promise<void> | undefined {
  const compiled = (0, eval)(text);
  // What these compile later would use QuickJS's own promises.
  const { Function: NativeFunction } = globalThis;
  const checked = (_: unknown, parts: string[]) =>
    /\basync\b|\bimport\s*\(/.test(parts.join())
      ? (standIn("async code in `new Function`") as () => never)()
      : NativeFunction(...parts);
  define(globalThis, {
    eval: standIn("eval"),
    Function: new Proxy(NativeFunction, { construct: checked, apply: (target, _, parts) => checked(target, parts) }),
  });
  define(NativeFunction.prototype, { constructor: Function });
  // A script for Bun or Deno could swallow the `ReferenceError` and pass, so it gets stand-ins that report their use.
  // A script that tests for them gets none.
  for (const [name, value] of Object.entries({ Bun: bun, Deno: standIn("Deno") })) {
    if (text.includes(`${name}.`) && !text.includes(`typeof ${name}`) && !text.includes(`globalThis.${name}`)) {
      define(globalThis, { [name]: value });
    }
  }
  return compiled;
}

// Room for the runtime's frames, which are left out.
Error.stackTraceLimit = 30;
Error.prepareStackTrace = (error, frames) => {
  reportEngineLimit(error);
  const lines = frames.map((frame) => {
    const origin = frame.getFileName() === "<input>" && origins[(frame.getLineNumber() ?? 0) - 1];
    return origin ? `\n    at ${frame.getFunctionName() || "<anonymous>"} (${origin})` : "";
  });
  return Error.prototype.toString.call(error) + lines.join("");
};

/** Runs the top-level code. */
export function start(): Promise<void> | undefined {
  startProcess(path, environment);
  return body(require, main, link);
}

/** A plugin's default export, once it has started. */
export const exported = (): unknown => link.exported;
