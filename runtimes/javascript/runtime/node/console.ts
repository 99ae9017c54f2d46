import { format, inspect } from "node-inspect-extracted";

import { now } from "../loop.ts";
import { stderr, stdout } from "./stdio.ts";

let indent = "";
const counts = new Map<string, number>();
const started = new Map<string, number>();

const printer =
  (stream: typeof stdout) =>
  (...values: unknown[]): void => {
    const text = values.length === 1 && typeof values[0] === "string" ? values[0] : format(...values);
    stream.write(`${indent ? text.replace(/^/gm, indent) : text}\n`);
  };
const [log, error] = [printer(stdout), printer(stderr)];

export const describeError = (thrown: unknown): string => (typeof thrown === "string" ? thrown : inspect(thrown));

export const console = {
  log,
  info: log,
  debug: log,
  error,
  warn: error,
  dir: (value: unknown, options?: object) => log(inspect(value, options)),
  trace: (...values: unknown[]) => error(new Error(format(...values)).stack?.replace("Error", "Trace")),
  assert(holds: unknown, ...values: unknown[]): void {
    if (!holds) error(values.length > 0 ? `Assertion failed: ${format(...values)}` : "Assertion failed");
  },
  group(...labels: unknown[]): void {
    if (labels.length > 0) log(...labels);
    indent += "  ";
  },
  groupEnd: () => void (indent = indent.slice(2)),
  count: (label = "default") => {
    const count = (counts.get(label) ?? 0) + 1;
    counts.set(label, count);
    log(`${label}: ${count}`);
  },
  time: (label = "default") => void started.set(label, now()),
  timeEnd: (label = "default") => log(`${label}: ${(now() - (started.get(label) ?? now())).toFixed(3)}ms`),
};
