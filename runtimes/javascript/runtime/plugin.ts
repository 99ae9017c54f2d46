// The entry of a hook component. Its default export comes from the SDK's `hook`.

import { exported, start } from "./program.ts";
import { runLoop } from "./loop.ts";
import { describeError } from "./node/console.ts";

export function handle(): unknown {
  let verdict: unknown;
  const main = async () => {
    await start();
    const hook = exported();
    if (typeof hook !== "function" || !("isHook" in hook)) throw "the plugin must `export default hook(…)`";
    verdict = await hook();
  };
  // A thrown string is the error of `handle`.
  runLoop(main, (error) => {
    throw describeError(error).toWellFormed();
  });
  if (verdict === undefined) throw "it awaits a promise that nothing will settle";
  return verdict;
}
