// The globals that packages look for as they load. `environment.ts` imports this before any of them.

import { define } from "./gaps.ts";
import { nextTick, queueMicrotask, sleep, whenSettled } from "./loop.ts";

// Nothing runs the jobs of QuickJS's promises, so core-js is made to bring its own. It keeps the `setImmediate`
// that it finds, and uses it only to look for unhandled rejections.
Reflect.deleteProperty(globalThis, "Promise");
Reflect.deleteProperty(Array, "fromAsync");
Reflect.deleteProperty(globalThis, "AsyncDisposableStack");
define(globalThis, {
  global: globalThis,
  self: globalThis,
  queueMicrotask,
  setImmediate: whenSettled,
  clearImmediate: () => {},
  process: { env: {}, nextTick },
  console: {},
  // With one thread nothing ends a wait early. Scripts use it to sleep.
  Atomics: {
    wait: (_array: unknown, _index: number, _value: number, time: number) => {
      sleep(time);
      return "timed-out";
    },
  },
});
