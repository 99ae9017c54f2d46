// The imports of hookcell:plugin as JavaScript sees them. A function that fails throws an `Error` with a `payload`.

declare module "hookcell:plugin/event@1.0.0" {
  export function json(): string;
  export function field(path: string[]): string | null;
  export function agent(): string;
  export function original(): string;
}

declare module "hookcell:plugin/context@1.0.0" {
  export function hookName(): string;
  export function config(): string;
  export function hookLayer(): string;
  export function configFile(): string | null;
  export function isDryRun(): boolean;
  export function projectRoot(): string;
  export function home(): string;
  export function realPath(path: string): string | null;
  export function localZone(unixSeconds: bigint): [offset: number, abbreviation: string];
}

declare module "hookcell:plugin/effects@1.0.0" {
  export function tellUser(text: string): void;
  export function addContext(text: string): void;
  export function rewriteInput(json: string): void;
  export function rewriteOutput(json: string): void;
  export function halt(reason: string): void;
}

declare module "hookcell:plugin/program@1.0.0" {
  export function exit(code: number): never;
  export function unsupported(feature: string): void;
}

declare module "hookcell:plugin/posix@1.0.0" {
  export function missedVariable(name: string): void;
}

declare module "hookcell:plugin/codec@1.0.0" {
  export function decode(bytes: Uint8Array): string;
  export function encode(text: string): Uint8Array;
  export function digest(algorithm: string, bytes: Uint8Array): Uint8Array | null;
}

declare module "hookcell:plugin/env@1.0.0" {
  export function get(name: string): string | null;
}

declare module "hookcell:plugin/transcript@1.0.0" {
  export function size(): bigint;
  export function read(offset: bigint, length: number): Uint8Array;
}

declare module "hookcell:plugin/exec@1.0.0" {
  export interface Output {
    status: number;
    stdout: Uint8Array;
    stderr: Uint8Array;
  }
  export type Command =
    | { tag: "template"; val: { name: string; values: [string, string][] } }
    | { tag: "words"; val: string[] }
    | { tag: "line"; val: string };
  export interface Options {
    stdin: Uint8Array;
    folder: string | null;
    variables: [string, string | null][];
  }
  export function launch(command: Command, options: Options): Output;
  export function granted(): string[];
  export function installed(program: string): boolean;
  export function run(name: string, values: [string, string][], stdin: Uint8Array): Output;
  export function runCommand(words: string[], stdin: Uint8Array): Output;
}

declare module "hookcell:plugin/http@1.0.0" {
  interface Message {
    headers: [string, string][];
    body: Uint8Array;
  }
  export function send(request: Message & { method: string; url: string }): Message & { status: number };
}

declare module "hookcell:plugin/socket@1.0.0" {
  export function call(name: string, request: Uint8Array): Uint8Array;
}

declare module "hookcell:plugin/notify@1.0.0" {
  export function send(title: string, body: string): void;
}
