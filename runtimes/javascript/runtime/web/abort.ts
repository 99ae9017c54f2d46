import { AbortController, AbortSignal } from "abort-controller/dist/abort-controller.js";

import { define } from "../gaps.ts";

const { abort } = AbortController.prototype;

define(AbortController.prototype, {
  abort(reason: unknown = new DOMException("This operation was aborted", "AbortError")) {
    if (!this.signal.aborted) define(this.signal, { reason });
    abort.call(this);
  },
});
define(AbortSignal.prototype, {
  reason: undefined,
  throwIfAborted() {
    if (this.aborted) throw this.reason;
  },
});
define(AbortSignal, {
  timeout(delay: number) {
    const controller = new AbortController();
    const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    setTimeout(() => controller.abort(reason), delay).unref();
    return controller.signal;
  },
});
define(globalThis, { AbortController, AbortSignal });
