// `readline`, for input that is no terminal.

import { EventEmitter } from "events";
import { Readable } from "readable-stream";
import { StringDecoder } from "string_decoder";

class Interface extends EventEmitter {
  readonly input: Readable;
  readonly terminal = false;
  closed = false;

  constructor(options: Readable | { input: Readable }) {
    super();
    this.input = "input" in options ? options.input : options;
    const decoder = new StringDecoder("utf8");
    let unfinished = "";
    const take = (text: string, isLast: boolean) => {
      // A last `\r` waits, as it may be half of a line's end.
      const held = !isLast && text.endsWith("\r") ? "\r" : "";
      const whole = unfinished + text.slice(0, text.length - held.length);
      const lines = whole.includes("\r") ? whole.split(/\r\n|[\r\n]/) : whole.split("\n");
      unfinished = lines.pop() + held;
      if (isLast && unfinished) lines.push(unfinished);
      for (const line of lines) this.emit("line", line);
    };
    this.input.on("data", (chunk: string | Buffer) =>
      take(typeof chunk === "string" ? chunk : decoder.write(chunk), false),
    );
    this.input.on("error", (error) => this.emit("error", error));
    this.input.on("end", () => {
      take(decoder.end(), true);
      this.close();
    });
  }

  pause(): this {
    this.input.pause();
    return this;
  }

  resume(): this {
    this.input.resume();
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.pause().emit("close");
  }

  [Symbol.asyncIterator](): AsyncIterator<string> {
    const lines = new Readable({ objectMode: true, read() {} });
    this.on("line", (line) => lines.push(line));
    this.on("close", () => lines.push(null));
    this.on("error", (error) => lines.destroy(error));
    return lines[Symbol.asyncIterator]();
  }
}

export const readlinePromises = { Interface, createInterface: (options: Readable) => new Interface(options) };
export const readline = { ...readlinePromises, promises: readlinePromises };
