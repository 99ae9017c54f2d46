// The event loop. Host calls block, so the only thing to wait for is a timer.

import * as clock from "wasi:clocks/monotonic-clock@0.2.12";

type Callback = (...args: unknown[]) => void;
type Task = () => void;

const ticks: Task[] = [];
const microtasks: Task[] = [];
const settledChecks: Task[] = [];
const immediates = new Set<Timer>();
const timers = new Set<Timer>();
let lastId = 0;

export const now = (): number => Number(clock.now()) / 1e6;
export const queueMicrotask = (task: Task): void => void microtasks.push(task);
/** Runs a task once no tick or microtask is left, which is when a rejection counts as unhandled. */
export const whenSettled = (task: Task): void => void settledChecks.push(task);

export function nextTick<Args extends unknown[]>(callback: (...args: Args) => void, ...args: Args): void {
  ticks.push(() => callback(...args));
}

class Timer {
  readonly id = ++lastId;
  due = 0;
  #keepsAlive = true;

  constructor(
    readonly task: Task,
    readonly delay?: number,
    readonly repeats = false,
  ) {
    this.refresh();
  }

  refresh(): this {
    if (this.delay !== undefined) this.due = now() + this.delay;
    (this.delay === undefined ? immediates : timers).add(this);
    return this;
  }

  close(): this {
    timers.delete(this);
    immediates.delete(this);
    return this;
  }

  ref(): this {
    this.#keepsAlive = true;
    return this;
  }

  unref(): this {
    this.#keepsAlive = false;
    return this;
  }

  hasRef(): boolean {
    return this.#keepsAlive;
  }

  [Symbol.toPrimitive](): number {
    return this.id;
  }
}

const timerOf =
  (repeats: boolean) =>
  (callback: Callback, delay = 1, ...args: unknown[]): Timer =>
    new Timer(() => callback(...args), delay >= 1 && delay < 2 ** 31 ? Number(delay) : 1, repeats);

function clear(timer?: Timer | number): void {
  (timer instanceof Timer ? timer : [...timers].find(({ id }) => id === timer))?.close();
}

export const timerFunctions = {
  setTimeout: timerOf(false),
  setInterval: timerOf(true),
  setImmediate: (callback: Callback, ...args: unknown[]): Timer => new Timer(() => callback(...args)),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

/** Runs `first`, and then tasks until none is left that keeps the program alive. */
export function runLoop(first: Task, onError: (error: unknown) => void): void {
  const attempt = (task: Task) => {
    try {
      task();
    } catch (error) {
      onError(error);
    }
  };
  const drain = (queue: Task[]) => {
    while (queue.length > 0) queue.splice(0).forEach(attempt);
  };
  const turn = (task: Task) => {
    attempt(task);
    while (ticks.length + microtasks.length + settledChecks.length > 0) {
      drain(ticks);
      drain(microtasks);
      if (ticks.length === 0) settledChecks.splice(0).forEach(attempt);
    }
  };

  turn(first);
  while (hasWork()) {
    for (const immediate of [...immediates]) if (immediates.delete(immediate)) turn(immediate.task);
    if (timers.size === 0 || !hasWork()) continue;
    const next = [...timers].reduce((soonest, timer) => (timer.due < soonest.due ? timer : soonest));
    const wait = next.due - now();
    if (wait > 0 && immediates.size > 0) continue;
    if (wait > 0) sleep(wait);
    if (next.repeats) next.refresh();
    else next.close();
    turn(next.task);
  }
}

export function hasWork(): boolean {
  return immediates.size > 0 || (timers.size > 0 && [...timers].some((timer) => timer.hasRef()));
}

export function sleep(milliseconds: number): void {
  using alarm = clock.subscribeDuration(BigInt(Math.ceil(milliseconds * 1e6)));
  alarm.block();
}
