// WASI knows no time zone, so QuickJS's local time is UTC. Here each local reading is shifted to the user's zone.

import { localZone } from "hookcell:plugin/context@1.0.0";

import { define } from "../gaps.ts";

const UtcDate = Date;
const parseAsUtc = Date.parse;
const DAY = 86_400_000;
const FIELDS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"] as const;
/** A text that names its zone, or an ISO date alone, which is UTC. */
const IS_ABSOLUTE = /\dZ|\b(Z|GMT|UTC?|[ECMP][SD]T)\b|:\d\d(\.\d+)?\s*[+-]\d\d|^\d{4}(-\d\d){0,2}$/i;

const zoneAt = (time: number) => localZone(BigInt(Math.floor(time / 1000) || 0));
const offsetAt = (time: number) => zoneAt(time)[0] * 1000;
/** A date whose UTC fields are what the user's clock shows. */
const toWallClock = (date: Date) => new UtcDate(date.getTime() + offsetAt(date.getTime()));

/** Where clocks change, the language takes the offset from before the change. */
function fromWallClock(wall: number): number {
  const candidates = [offsetAt(wall - DAY), offsetAt(wall + DAY)].map((offset) => wall - offset);
  return candidates.find((time) => time + offsetAt(time) === wall) ?? candidates[0];
}

function parse(text: unknown): number {
  const time = parseAsUtc(String(text));
  return IS_ABSOLUTE.test(String(text)) ? time : fromWallClock(time);
}

function timeOf(args: unknown[]): unknown[] {
  if (args.length > 1) return [fromWallClock(UtcDate.UTC(...(args as [number, number])))];
  return typeof args[0] === "string" ? [parse(args[0])] : args;
}

export function installLocalTime(): void {
  const { toDateString, toTimeString } = UtcDate.prototype;
  for (const field of FIELDS) {
    define(UtcDate.prototype, {
      [`get${field}`]() {
        return toWallClock(this)[`getUTC${field}`]();
      },
      [`set${field}`](...values: [number]) {
        return this.setTime(fromWallClock(toWallClock(this)[`setUTC${field}`](...values)));
      },
    });
  }
  const LocalDate = new Proxy(UtcDate, {
    construct: (target, args, subclass) => Reflect.construct(target, timeOf(args), subclass),
    apply: () => new UtcDate().toString(),
  });
  define(UtcDate.prototype, {
    constructor: LocalDate,
    getDay() {
      return toWallClock(this).getUTCDay();
    },
    getTimezoneOffset() {
      return (this.getTime() - toWallClock(this).getTime()) / 60_000;
    },
    toDateString() {
      return toDateString.call(toWallClock(this));
    },
    toTimeString() {
      if (Number.isNaN(this.getTime())) return "Invalid Date";
      const [offset, name] = zoneAt(this.getTime());
      const digits = new UtcDate(Math.abs(offset) * 1000).toISOString().slice(11, 16).replace(":", "");
      return `${toTimeString.call(toWallClock(this)).slice(0, 8)} GMT${offset < 0 ? "-" : "+"}${digits} (${name})`;
    },
    toString() {
      return Number.isNaN(this.getTime()) ? "Invalid Date" : `${this.toDateString()} ${this.toTimeString()}`;
    },
  });
  define(globalThis, { Date: LocalDate });
  define(UtcDate, { parse });
}
