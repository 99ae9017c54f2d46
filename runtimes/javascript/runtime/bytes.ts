// Text and bytes, on their way to and from the host.

import * as codec from "hookcell:plugin/codec@1.0.0";
import type { OutputStream } from "wasi:cli/stdout@0.2.12";

/** One call hands the host at most 1 MiB, and a UTF-16 unit takes up to three bytes. */
const PIECE = 256 << 10;

// A piece must not end within a character.
const isLowSurrogate = (unit: number) => unit >= 0xdc00 && unit <= 0xdfff;
const isUtf8Continuation = (byte: number) => byte >= 0x80 && byte <= 0xbf;

export function concat(pieces: Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

export function encode(text: string): Uint8Array {
  const pieces = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = start + PIECE;
    if (isLowSurrogate(text.charCodeAt(end))) end--;
    pieces.push(codec.encode(text.slice(start, end).toWellFormed()));
  }
  return concat(pieces);
}

export function decode(bytes: Uint8Array): string {
  const pieces = [];
  for (let start = 0, end; start < bytes.length; start = end) {
    end = start + PIECE;
    for (let extra = 0; extra < 3 && isUtf8Continuation(bytes[end]); extra++) end++;
    pieces.push(codec.decode(bytes.subarray(start, end)));
  }
  return pieces.length === 1 ? pieces[0] : pieces.join("");
}

export function writeAll(stream: OutputStream, bytes: Uint8Array): void {
  for (let start = 0, end; start < bytes.length; start = end) {
    end = start + Math.min(PIECE, Number(stream.checkWrite()));
    stream.write(bytes.subarray(start, end));
  }
}

/** The message of a capability's error, and whether a grant was lacking. */
export function causeOf(error: unknown): { message: string; refused: boolean } {
  const { payload } = error as { payload?: { tag: string; val: string } };
  if (!payload) throw error;
  return { message: payload.val, refused: payload.tag === "refused" };
}
