// The standard streams. Stdin is the event.

import * as event from "hookcell:plugin/event@1.0.0";
import { Readable, Writable } from "readable-stream";
import { getStderr } from "wasi:cli/stderr@0.2.12";
import { getStdout, type OutputStream } from "wasi:cli/stdout@0.2.12";

import { decode, encode, writeAll } from "../bytes.ts";
import { toBuffer } from "./buffer.ts";

const outputs: OutputStream[] = [];
/** What is left of stdin, once some of it was read. */
let unread: Uint8Array | undefined;

export function readStdin(maxBytes = Infinity): Uint8Array {
  const bytes = unread ?? encode(event.json());
  unread = bytes.subarray(maxBytes);
  return bytes.subarray(0, maxBytes);
}

/** The usual way to read stdin, in which the event never becomes bytes. */
export function readStdinText(): string {
  if (unread) return decode(readStdin());
  unread = new Uint8Array();
  return event.json();
}

export function print(fd: 1 | 2, bytes: Uint8Array): void {
  writeAll((outputs[fd] ??= fd === 1 ? getStdout() : getStderr()), bytes);
}

function output(fd: 1 | 2): Writable {
  const stream = new Writable({
    decodeStrings: false,
    highWaterMark: Number.MAX_SAFE_INTEGER,
    write(chunk: string | Buffer, encoding, done) {
      print(fd, typeof chunk === "string" && encoding === "utf8" ? encode(chunk) : toBuffer(chunk, encoding));
      done();
    },
  });
  return Object.assign(stream, { fd });
}

export const [stdout, stderr] = [output(1), output(2)];

const input = new Readable({
  read() {
    setImmediate(() => {
      const chunk = this.readableEncoding === "utf8" ? readStdinText() : toBuffer(readStdin());
      this.push(chunk.length > 0 ? chunk : null, "utf8");
      if (chunk.length > 0) this.push(null);
    });
  },
});

export const stdin = Object.assign(input, { fd: 0, ref: () => input, unref: () => input });
