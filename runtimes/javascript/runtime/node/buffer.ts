// The `buffer` package, with the encodings that it does byte by byte handed to the host or the engine.

import buffer from "buffer";

import { decode, encode } from "../bytes.ts";
import { define } from "../gaps.ts";

/** What QuickJS has on `Uint8Array`, and TypeScript does not know yet. */
interface Encodings {
  toHex(): string;
  toBase64(options?: { alphabet: string; omitPadding: boolean }): string;
}

const { Buffer } = buffer;
const { from, byteLength, isEncoding } = Buffer;
const { toString } = Buffer.prototype;
const isUtf8 = (encoding: unknown) => !encoding || /^utf-?8$/i.test(String(encoding));
const adopt = (bytes: Uint8Array): Buffer => Object.setPrototypeOf(bytes, Buffer.prototype);

/** Text or bytes as a `Buffer`, which shares the bytes' memory. */
export function toBuffer(data: string | ArrayBufferView | ArrayBuffer, encoding?: string | null): Buffer {
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return Buffer.from(data as string, (encoding ?? undefined) as BufferEncoding);
}

/** Text if there is an encoding, as Node's functions return it. */
export function inEncoding(bytes: Uint8Array, encoding?: string | null): string | Buffer {
  return encoding && encoding !== "buffer" ? toBuffer(bytes).toString(encoding as BufferEncoding) : toBuffer(bytes);
}

define(Buffer, {
  from(value: unknown, encoding?: unknown, length?: unknown): Buffer {
    if (typeof value === "string" && isUtf8(encoding)) return adopt(encode(value));
    if (value instanceof Uint8Array) return adopt(new Uint8Array(value));
    return Reflect.apply(from, Buffer, [value, encoding === "base64url" ? "base64" : encoding, length]);
  },
  byteLength: (value: string, encoding?: BufferEncoding) =>
    typeof value === "string" && isUtf8(encoding) ? encode(value).length : byteLength(value, encoding),
  isEncoding: (encoding: string) => encoding === "base64url" || isEncoding(encoding),
});

define(Buffer.prototype as Buffer & Encodings, {
  toString(encoding?: BufferEncoding, start = 0, end?: number): string {
    const part = () => this.subarray(Math.max(start, 0), end && Math.max(end, 0)) as Buffer & Encodings;
    if (isUtf8(encoding)) return decode(part());
    if (encoding === "hex") return part().toHex();
    if (encoding === "base64") return part().toBase64();
    if (encoding === "base64url") return part().toBase64({ alphabet: encoding, omitPadding: true });
    return toString.call(this, encoding, start, end);
  },
});
define(globalThis, { Buffer });

export { buffer };
