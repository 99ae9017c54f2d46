// The entry of an unchanged script: a plain program that ends as Node would end it.

import { isModule, start } from "./program.ts";
import { hasWork, queueMicrotask, runLoop } from "./loop.ts";
import { process, uncaught } from "./node/process.ts";

const UNSETTLED_TOP_LEVEL_AWAIT = 13;

export const run = {
  run(): never {
    let settled = false;
    const main = () =>
      void start().then(
        () => (settled = true),
        (error) => ((settled = true), uncaught(error)),
      );
    // Node runs a module from a promise job, so its promises go before its ticks.
    runLoop(isModule ? () => queueMicrotask(main) : main, uncaught);
    do {
      let revived = false;
      runLoop(() => {
        process.emit("beforeExit", process.exitCode ?? 0);
        revived = hasWork();
      }, uncaught);
      if (!revived) break;
    } while (process.listenerCount("beforeExit") > 0);
    return process.exit(process.exitCode ?? (settled ? 0 : UNSETTLED_TOP_LEVEL_AWAIT));
  },
};
