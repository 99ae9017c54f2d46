// Hashes and random values. The host does SHA, and a package MD5.

import { md5 } from "@noble/hashes/legacy";
import * as codec from "hookcell:plugin/codec@1.0.0";
import { getRandomBytes, getRandomU64 } from "wasi:random/random@0.2.12";

import { concat } from "../bytes.ts";
import { unsupported } from "../gaps.ts";
import { inEncoding, toBuffer } from "./buffer.ts";

class Hash {
  readonly #algorithm: string;
  readonly #pieces: Uint8Array[] = [];

  constructor(algorithm: string) {
    this.#algorithm = algorithm.toLowerCase().replace("-", "");
  }

  update(data: string | Uint8Array, encoding?: BufferEncoding): this {
    this.#pieces.push(Buffer.from(data as string, encoding));
    return this;
  }

  digest(encoding?: string): string | Buffer {
    const algorithm = this.#algorithm;
    const bytes = concat(this.#pieces);
    const digest = algorithm === "md5" ? md5(bytes) : codec.digest(algorithm, bytes);
    return inEncoding(digest ?? unsupported(`the hash ${algorithm}`), encoding);
  }
}

/** A double holds 53 of the 64 random bits. */
export const random = (): number => Number(getRandomU64() >> 11n) / 2 ** 53;

function randomBytes(length: number, callback?: (error: null, bytes: Buffer) => void): Buffer {
  const bytes = toBuffer(getRandomBytes(BigInt(length)));
  if (callback) setImmediate(callback, null, bytes);
  return bytes;
}

function randomUUID(): string {
  const bytes = randomBytes(16);
  // These bits mark a UUID as version 4, variant 1.
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

function getRandomValues<T extends ArrayBufferView>(array: T): T {
  toBuffer(array).set(randomBytes(array.byteLength));
  return array;
}

export const webCrypto = {
  randomUUID,
  getRandomValues,
  get subtle(): never {
    return unsupported("crypto.subtle");
  },
};

export const crypto = {
  Hash,
  createHash: (algorithm: string) => new Hash(algorithm),
  hash: (algorithm: string, data: string, encoding = "hex") => new Hash(algorithm).update(data).digest(encoding),
  randomBytes,
  randomUUID,
  randomFillSync: getRandomValues,
  getRandomValues,
  webcrypto: webCrypto,
};
