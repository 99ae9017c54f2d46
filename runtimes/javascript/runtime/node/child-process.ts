// `child_process`, over the `exec` grant. A program runs to its end before the script goes on.

import { EventEmitter } from "events";
import { type Command, launch } from "hookcell:plugin/exec@1.0.0";
import { Readable, Writable } from "readable-stream";

import { causeOf, concat } from "../bytes.ts";
import { rejectOptions, unsupported } from "../gaps.ts";
import { inEncoding, toBuffer } from "./buffer.ts";
import { absolute, fileOf } from "./files.ts";
import { process } from "./process.ts";
import { util } from "./small-modules.ts";
import { print, readStdin } from "./stdio.ts";
import { variablesForProgram } from "./variables.ts";

type Stdio = string | number | null | { fd: number };
type Callback = (error: Error | null, stdout: unknown, stderr: unknown) => void;

interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
  encoding?: string | null;
  stdio?: string | Stdio[];
  shell?: boolean | string;
}

interface Call {
  line: string;
  command: Command;
  /** The program may run later, and starts as things stood at the call. */
  start: { folder: string; variables: [string, string | null][] };
  options: Options;
  callback?: Callback;
}

interface Outcome {
  status: number | null;
  /** Stdout and stderr, where they are piped. */
  output: (Uint8Array | null)[];
  error?: Error;
}

/** Reads the arguments of any of the functions, most of which may be left out. */
function callOf(file: string, rest: unknown[], inShell: boolean): Call {
  const args = (rest.find(Array.isArray) ?? []).map(String);
  const options = (rest.find((it) => typeof it === "object" && it && !Array.isArray(it)) ?? {}) as Options;
  const callback = rest.find((it) => typeof it === "function") as Callback | undefined;
  const line = [file, ...args].join(" ");
  rejectOptions("child_process", options, ["uid", "gid", "argv0"]);
  const start = { folder: absolute(options.cwd || "."), variables: variablesForProgram(options.env) };
  return { line, command: commandOf([file, ...args], options.shell || inShell), start, options, callback };
}

function commandOf(given: string[], shell: boolean | string): Command {
  const words = given.map((word) => word.toWellFormed());
  if (typeof shell === "string") return { tag: "words", val: [shell, "-c", words.join(" ")] };
  return shell ? { tag: "line", val: words.join(" ") } : { tag: "words", val: words };
}

/** What a program's stream is joined to: a pipe, nothing, or one of the script's descriptors. */
function endOf({ stdio }: Options, fd: number): "pipe" | "ignore" | number {
  const end = (Array.isArray(stdio) ? stdio[fd] : stdio) ?? "pipe";
  if (end === "pipe" || end === "ignore" || typeof end === "number") return end;
  if (end === "inherit") return fd;
  return typeof end === "object" ? end.fd : unsupported(`stdio: "${end}"`);
}

function run({ command, start, options }: Call, piped: Uint8Array): Outcome {
  let result;
  try {
    result = launch(command, { ...start, stdin: endOf(options, 0) === 0 ? readStdin() : piped });
  } catch (thrown) {
    const { message, refused } = causeOf(thrown);
    const code = refused ? "EACCES" : "ENOENT";
    const path = command.tag === "words" ? command.val[0] : "/bin/sh";
    const error = Object.assign(new Error(`spawn ${path} ${code}: ${message}`), { code, path });
    return { status: null, output: [null, null], error };
  }
  const output = [result.stdout, result.stderr].map((bytes, index) => {
    const end = endOf(options, index + 1);
    if (typeof end === "number") fileOf(end).write(bytes);
    return end === "pipe" ? bytes : null;
  });
  return { status: result.status, output };
}

function spawnSync(call: Call) {
  const { status, output, error } = run(call, toBuffer(call.options.input ?? ""));
  const [stdout, stderr] = output.map((bytes) => bytes && inEncoding(bytes, call.options.encoding));
  return { status, signal: null, output: [null, stdout, stderr], pid: 0, stdout, stderr, ...(error && { error }) };
}

function execSync(call: Call): unknown {
  const result = spawnSync(call);
  if (!call.options.stdio && result.stderr) print(2, toBuffer(result.stderr));
  if (result.status === 0) return result.stdout;
  const complaint = result.stderr?.length ? `\n${result.stderr}` : "";
  throw Object.assign(result.error ?? new Error(`Command failed: ${call.line}${complaint}`), result);
}

class ChildProcess extends EventEmitter {
  readonly stdin: Writable;
  readonly stdout: Readable | null;
  readonly stderr: Readable | null;
  readonly pid = process.pid + 1;
  readonly killed = false;
  exitCode: number | null = null;

  constructor(call: Call, onOutcome?: (outcome: Outcome) => void) {
    super();
    const input: Buffer[] = [];
    let hasRun = false;
    this.stdin = new Writable({
      write(chunk: Buffer, _, done) {
        if (hasRun) unsupported(`talking to \`${call.line}\` while it runs`);
        input.push(chunk);
        done();
      },
    });
    const pipe = (fd: number) => (endOf(call.options, fd) === "pipe" ? new Readable({ read() {} }) : null);
    [this.stdout, this.stderr] = [pipe(1), pipe(2)];
    setImmediate(() => {
      hasRun = true;
      const outcome = run(call, concat(input));
      this.#finish(outcome, onOutcome);
    });
  }

  #finish(outcome: Outcome, onOutcome?: (outcome: Outcome) => void): void {
    const { status, output, error } = outcome;
    if (!error) this.emit("spawn");
    else if (!onOutcome || this.listenerCount("error") > 0) this.emit("error", error);
    [this.stdout, this.stderr].forEach((stream, index) => {
      if (output[index]?.length) stream?.push(toBuffer(output[index]));
      stream?.push(null);
    });
    setImmediate(() => {
      this.exitCode = status ?? -2;
      if (!error) this.emit("exit", status, null);
      onOutcome?.(outcome);
      this.emit("close", this.exitCode, null);
    });
  }

  kill(): boolean {
    return false;
  }

  ref(): void {}

  unref(): void {}
}

function exec(call: Call): ChildProcess {
  const { line, callback, options } = call;
  return new ChildProcess({ ...call, options: { ...options, stdio: "pipe" } }, ({ status, output, error }) => {
    const [stdout, stderr] = output.map((bytes) => inEncoding(bytes ?? new Uint8Array(), options.encoding ?? "utf8"));
    const details = { code: status, killed: false, signal: null, cmd: line };
    const failure = status === 0 ? null : Object.assign(new Error(`Command failed: ${line}\n${stderr}`), details);
    callback?.(error ?? failure, stdout, stderr);
  });
}

/** Gives `start` the signature that Node's functions share. */
const withNodeArguments =
  <T>(start: (call: Call) => T, inShell: boolean) =>
  (file: string, ...rest: unknown[]): T =>
    start(callOf(file, rest, inShell));

/** `util.promisify` of these gives both outputs. */
function promisifiable(start: (file: string, ...rest: unknown[]) => ChildProcess) {
  const promised = (file: string, ...rest: unknown[]) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const settle: Callback = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: start(file, ...rest, settle) });
  };
  return Object.assign(start, { [util.promisify.custom]: promised });
}

export const childProcess = {
  ChildProcess,
  spawn: withNodeArguments((call) => new ChildProcess(call), false),
  spawnSync: withNodeArguments(spawnSync, false),
  exec: promisifiable(withNodeArguments(exec, true)),
  execSync: withNodeArguments(execSync, true),
  execFile: promisifiable(withNodeArguments(exec, false)),
  execFileSync: withNodeArguments(execSync, false),
};
