// Lists what Node offers, so that the runtime can put a report in the place of each thing that it lacks.

import { builtinModules, createRequire } from "node:module";

/** @typedef {import("../runtime/gaps.ts").Shape} Shape */

/** These hold data of the building process, and no interface. */
const DATA = /^(env|versions|release|config|features|argv|execArgv|stdin|stdout|stderr|global|globalThis)$/;
/** Scripts test for these to learn how they were started, or the language defines them on every function. */
const ABSENT =
  /^(_.*|send|channel|connected|disconnect|mainModule|arguments|caller|constructor|name|length|.*Storage)$/;
/** Loading these prints a warning. */
const DISCOURAGED = /^(_.*|sys|punycode|wasi|trace_events|domain|repl|node:.*)$/;

/**
 * @param {unknown} value
 * @param {number} depth
 * @returns {Shape}
 */
function shapeOf(value, depth) {
  if (Object(value) !== value) return "value";
  if (depth === 0) return typeof value === "function" ? "function" : {};
  const members = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([name]) => !ABSENT.test(name));
  return Object.fromEntries(
    members.map(([name, member]) => {
      if (DATA.test(name)) return [name, "value"];
      return [
        name,
        shapeOf(member.get ? lazyValue(Object(value), name) : member.value, name === "prototype" ? 1 : depth - 1),
      ];
    }),
  );
}

/**
 * Node loads much of itself in getters. Those of a prototype throw, as they need an instance.
 * @param {Record<string, unknown>} owner
 * @param {string} name
 */
function lazyValue(owner, name) {
  try {
    const value = owner[name];
    if (value instanceof Promise) value.catch(() => {});
    return value;
  } catch {
    return undefined;
  }
}

export function describeNode() {
  process.removeAllListeners("warning");
  const require = createRequire(import.meta.url);
  const modules = builtinModules.map((name) => [name, DISCOURAGED.test(name) ? {} : shapeOf(require(name), 2)]);
  return { globals: shapeOf(globalThis, 2), modules: Object.fromEntries(modules) };
}
