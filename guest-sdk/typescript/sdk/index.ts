/**
 * Write a hookcell plugin as one function from an {@link Event} to a {@link Verdict}.
 *
 * ```ts
 * import { hook, Verdict } from "hookcell";
 *
 * export default hook((event) =>
 *   event.command?.includes("npm publish") ? Verdict.ask("Publishing cannot be undone.") : Verdict.pass(),
 * );
 * ```
 *
 * Granted files are reached through `node:fs`, and granted URLs through `fetch` as well as {@link http}.
 * @module
 */

import { Event } from "./event.ts";
import { deliver, Verdict } from "./verdict.ts";

export { CapabilityError, env, exec, http, notify, Output, Response, socket, transcript } from "./capabilities.ts";
export type { RunOptions } from "./capabilities.ts";
export { State } from "./state.ts";
export type { Json, Tool } from "./tool.ts";
export { Event, Verdict };

/** Makes the plugin's default export. Whatever `judge` throws is a failure of the hook, handled by its `on-error`. */
export function hook(judge: (event: Event) => Verdict | Promise<Verdict>): unknown {
  const handle = async () => {
    const verdict = await judge(new Event());
    if (!(verdict instanceof Verdict)) throw new TypeError("a hook must return a Verdict, such as Verdict.pass()");
    return deliver(verdict);
  };
  return Object.assign(handle, { isHook: true });
}
