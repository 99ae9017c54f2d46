// All of `fs`: the synchronous functions, and their forms with callbacks, promises and streams.

import { Readable, Writable } from "readable-stream";

import { toBuffer } from "./buffer.ts";
import { constants, Dirent, fileOf, type Path, Stats, systemError } from "./files.ts";
import * as synchronous from "./fs-sync.ts";
import { process, setWorkingFolder } from "./process.ts";

type Operation = (...args: unknown[]) => unknown;
type StreamOptions = { encoding?: BufferEncoding; flags?: string; fd?: number; start?: number; end?: number };

const { optionsOf, ...operations } = synchronous;
const { access, close, fstat, fsync, open, read, readFile, realpath, stat, write, writeFile } = operations;

const withCallback =
  (operation: Operation) =>
  (...args: unknown[]): void => {
    const callback = args.pop() as Operation;
    setImmediate(() => {
      let outcome;
      try {
        outcome = [null, operation(...args)];
        // These two also hand back the buffer that they were given.
        if (operation === read || operation === write) outcome.push(args[1]);
      } catch (error) {
        outcome = [error];
      }
      callback(...outcome);
    });
  };

const withPromise =
  (operation: Operation) =>
  (...args: unknown[]): Promise<unknown> =>
    new Promise(setImmediate).then(() => operation(...args));

function eachForm(source: object, suffix: string, form: (operation: Operation) => unknown): object {
  return Object.fromEntries(Object.entries(source).map(([name, operation]) => [name + suffix, form(operation)]));
}

function openHandle(path: Path, flags?: string): object {
  const fd = open(path, flags);
  const methods = {
    close,
    readFile,
    writeFile,
    appendFile: writeFile,
    stat: fstat,
    sync: fsync,
    read: (...args: Parameters<typeof read>) => ({ bytesRead: read(...args), buffer: args[1] }),
    write: (...args: Parameters<typeof write>) => ({ bytesWritten: write(...args), buffer: args[1] }),
  };
  return { fd, ...eachForm(methods, "", (method) => withPromise(method.bind(null, fd))) };
}

function existsSync(path: Path): boolean {
  try {
    access(path);
    return true;
  } catch {
    return false;
  }
}

/** The part of a file's stream that opens and closes it. */
function lifetime(path: Path, flags: string, given: StreamOptions) {
  let fd = given.fd;
  return {
    file: () => fileOf(fd ?? -1),
    construct(this: Readable | Writable, done: (error?: Error) => void) {
      withCallback(() => (fd ??= open(path, given.flags ?? flags)))((error?: Error) => {
        done(error);
        if (!error) for (const event of ["open", "ready"]) this.emit(event, fd);
      });
    },
    destroy(error: Error | null, done: (error: Error | null) => void) {
      if (fd !== undefined && fd > 2) close(fd);
      done(error);
    },
  };
}

function createReadStream(path: Path, given?: string): Readable {
  const options = optionsOf(given) as StreamOptions;
  const { file, ...hooks } = lifetime(path, "r", options);
  const { encoding, start, end = Infinity } = options;
  let position = start ?? 0;
  const stream = new Readable({
    ...hooks,
    encoding,
    read() {
      const bytes = file().read(Math.min(1 << 20, end + 1 - position), start === undefined ? undefined : position);
      position += bytes.length;
      setImmediate(() => this.push(bytes.length > 0 ? toBuffer(bytes) : null));
    },
  });
  return Object.assign(stream, { path, close: () => stream.destroy() });
}

function createWriteStream(path: Path, given?: string): Writable {
  const { file, ...hooks } = lifetime(path, "w", optionsOf(given) as StreamOptions);
  const stream = new Writable({
    ...hooks,
    write: (chunk: Buffer, _, done) => withCallback(() => file().write(chunk))(done),
  });
  return Object.assign(stream, { path, close: () => stream.end() });
}

function chdir(path: string): void {
  if (!stat(path)?.isDirectory()) throw systemError("not-directory", "chdir", path);
  setWorkingFolder(realpath(path));
}

Object.assign(process, { chdir });
Object.assign(realpath, { native: realpath });

export const fs = {
  ...eachForm(operations, "Sync", (operation) => operation),
  ...eachForm(operations, "", withCallback),
  promises: { ...eachForm({ ...operations, open: openHandle }, "", withPromise), constants },
  exists: (path: Path, callback: (exists: boolean) => void) => void setImmediate(() => callback(existsSync(path))),
  readFileSync: readFile,
  existsSync,
  createReadStream,
  createWriteStream,
  constants,
  Dirent,
  Stats,
};
