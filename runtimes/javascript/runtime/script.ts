// The entry of an unchanged script: a plain program that ends as Node would end it.

import { isModule, start } from "./program.ts";

import * as program from "hookcell:plugin/program@1.0.0";

import { hasWork, queueMicrotask, runLoop, whenSettled } from "./loop.ts";
import { finish, process, uncaught } from "./node/process.ts";

const UNSETTLED_TOP_LEVEL_AWAIT = 13;

let isAwaiting = false;
let isRevived = true;

function main(): void {
  const awaited = start();
  isAwaiting = awaited !== undefined;
  awaited?.finally(() => (isAwaiting = false)).catch(uncaught);
}

function offerToGoOn(): void {
  process.emit("beforeExit", process.exitCode ?? 0);
  // A listener may start its work from a promise.
  whenSettled(() => (isRevived = hasWork()));
}

export const run = {
  run(): void {
    // Node runs a module from a promise job, so its promises go before its ticks.
    runLoop(isModule ? () => queueMicrotask(main) : main, uncaught);
    while (isRevived && process.listenerCount("beforeExit") > 0) runLoop(offerToGoOn, uncaught);
    let status = 0;
    try {
      status = finish(process.exitCode ?? (isAwaiting ? UNSETTLED_TOP_LEVEL_AWAIT : 0));
    } catch (error) {
      uncaught(error);
    }
    if (status !== 0) program.exit(status);
  },
};
