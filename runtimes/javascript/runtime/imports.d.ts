// What the runtime imports that brings no types: WASI, the build's constants, and some packages.

/** A `Program`, as JSON. */
declare const PROGRAM: string;
/** The shapes of Node's globals and modules, as JSON. */
declare const NODE_SHAPE: string;

declare module "wasi:cli/environment@0.2.12" {
  export function getEnvironment(): [string, string][];
  export function getArguments(): string[];
  export function initialCwd(): string | null;
}

declare module "wasi:cli/stdout@0.2.12" {
  export interface OutputStream extends Disposable {
    checkWrite(): bigint;
    write(bytes: Uint8Array): void;
  }
  export function getStdout(): OutputStream;
}

declare module "wasi:cli/stderr@0.2.12" {
  export function getStderr(): import("wasi:cli/stdout@0.2.12").OutputStream;
}

declare module "wasi:clocks/monotonic-clock@0.2.12" {
  export function now(): bigint;
  export function subscribeDuration(nanoseconds: bigint): Disposable & { block(): void };
}

declare module "wasi:random/random@0.2.12" {
  export function getRandomU64(): bigint;
  export function getRandomBytes(length: bigint): Uint8Array;
}

declare module "wasi:filesystem/preopens@0.2.12" {
  export interface Datetime {
    seconds: bigint;
    nanoseconds: number;
  }
  export interface Stat {
    type: string;
    size: bigint;
    linkCount: bigint;
    dataAccessTimestamp: Datetime | null;
    dataModificationTimestamp: Datetime | null;
    statusChangeTimestamp: Datetime | null;
  }
  type Flags = Record<string, boolean>;
  type NewTime = { tag: "timestamp"; val: Datetime };
  export interface Descriptor extends Disposable {
    openAt(follow: Flags, path: string, how: Flags, mode: Flags): Descriptor;
    statAt(follow: Flags, path: string): Stat;
    setTimesAt(follow: Flags, path: string, read: NewTime, written: NewTime): void;
    readlinkAt(path: string): string;
    createDirectoryAt(path: string): void;
    removeDirectoryAt(path: string): void;
    unlinkFileAt(path: string): void;
    renameAt(path: string, folder: Descriptor, newPath: string): void;
    readDirectory(): Disposable & { readDirectoryEntry(): { type: string; name: string } | null };
    stat(): Stat;
    sync(): void;
    setSize(size: bigint): void;
    read(length: bigint, offset: bigint): [bytes: Uint8Array, atEnd: boolean];
    writeViaStream(offset: bigint): import("wasi:cli/stdout@0.2.12").OutputStream;
    appendViaStream(): import("wasi:cli/stdout@0.2.12").OutputStream;
  }
  export function getDirectories(): [Descriptor, string][];
}

declare module "core-js/*";

declare module "path-browserify" {
  export { default } from "node:path";
}

declare module "readable-stream" {
  export * from "node:stream";
  export { Readable, Stream, Writable } from "node:stream";
}

declare module "abort-controller/dist/abort-controller.js" {
  export const AbortController: typeof globalThis.AbortController;
  export const AbortSignal: typeof globalThis.AbortSignal;
}

declare module "@pkgjs/parseargs" {
  export { parseArgs } from "node:util";
}
