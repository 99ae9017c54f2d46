// Open files and their errors, on `wasi:filesystem`.

import { type Datetime, type Descriptor, getDirectories, type Stat } from "wasi:filesystem/preopens@0.2.12";

import { concat, writeAll } from "../bytes.ts";
import { unsupported } from "../gaps.ts";
import { process } from "./process.ts";
import { url } from "./small-modules.ts";
import { print, readStdin } from "./stdio.ts";

export type Path = string | URL | Buffer;

export const constants = {
  ...{ F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1 },
  ...{ O_RDONLY: 0, O_WRONLY: 1, O_RDWR: 2, O_CREAT: 0o100, O_EXCL: 0o200, O_TRUNC: 0o1000, O_APPEND: 0o2000 },
  O_NOFOLLOW: 0o400000,
};

const ERRORS: Record<string, [code: string, errno: number, text: string]> = {
  access: ["EACCES", -13, "permission denied"],
  "bad-descriptor": ["EBADF", -9, "bad file descriptor"],
  "cross-device": ["EXDEV", -18, "cross-device link not permitted"],
  exist: ["EEXIST", -17, "file already exists"],
  invalid: ["EINVAL", -22, "invalid argument"],
  io: ["EIO", -5, "i/o error"],
  "is-directory": ["EISDIR", -21, "illegal operation on a directory"],
  loop: ["ELOOP", -40, "too many symbolic links encountered"],
  "name-too-long": ["ENAMETOOLONG", -36, "name too long"],
  "no-entry": ["ENOENT", -2, "no such file or directory"],
  "not-directory": ["ENOTDIR", -20, "not a directory"],
  "not-empty": ["ENOTEMPTY", -39, "directory not empty"],
  "not-permitted": ["EPERM", -1, "operation not permitted"],
};
const STANDARD_STREAMS = ["/dev/stdin", "/dev/stdout", "/dev/stderr"];

let top: Descriptor | undefined;

export function systemError(kind: string, syscall: string, path?: Path): Error {
  const [code, errno, text] = ERRORS[kind] ?? ERRORS.io;
  const message = `${code}: ${text}, ${syscall}${path === undefined ? "" : ` '${String(path)}'`}`;
  return Object.assign(new Error(message), { errno, code, syscall }, path !== undefined && { path: String(path) });
}

export const codeOf = (error: unknown): string | undefined => (error as { code?: string }).code;

/** Not normalised, as `..` after a link leads elsewhere. */
export function absolute(path: Path): string {
  if (path instanceof URL) return url.fileURLToPath(path);
  if (typeof path !== "string" && !Buffer.isBuffer(path)) {
    const message = `The "path" argument must be of type string or an instance of Buffer or URL. Received ${path}`;
    throw Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_TYPE" });
  }
  const text = path.toString().toWellFormed();
  return text.startsWith("/") ? text : `${process.cwd()}/${text}`;
}

/** Makes WASI's errors Node's. */
function checked<T>(syscall: string, path: Path | undefined, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const { payload } = error as { payload?: unknown };
    throw payload ? systemError(String(payload), syscall, path) : error;
  }
}

/** Does something to a path, from the top folder. */
export function at<T>(syscall: string, path: Path, operation: (top: Descriptor, path: string) => T): T {
  if (path === "") throw systemError("no-entry", syscall, path);
  return checked(syscall, path, () => operation((top ??= getDirectories()[0][0]), absolute(path)));
}

class Kind {
  readonly #type: string;

  constructor(type: string) {
    this.#type = type;
  }

  isFile(): boolean {
    return this.#type === "regular-file";
  }

  isDirectory(): boolean {
    return this.#type === "directory";
  }

  isSymbolicLink(): boolean {
    return this.#type === "symbolic-link";
  }

  isFIFO(): boolean {
    return this.#type === "fifo";
  }

  isCharacterDevice(): boolean {
    return this.#type === "character-device";
  }
}

export class Dirent extends Kind {
  readonly path: string;

  constructor(
    type: string,
    readonly name: string,
    readonly parentPath: string,
  ) {
    super(type);
    this.path = parentPath;
  }
}

export class Stats extends Kind {
  readonly size: number;
  readonly nlink: number;

  constructor(stat: Partial<Stat> & { type: string }) {
    super(stat.type);
    this.size = Number(stat.size ?? 0);
    this.nlink = Number(stat.linkCount ?? 1);
    const { dataAccessTimestamp: atime, dataModificationTimestamp: mtime, statusChangeTimestamp: ctime } = stat;
    for (const [name, time] of Object.entries<Datetime | null | undefined>({ atime, mtime, ctime })) {
      const milliseconds = time ? Number(time.seconds) * 1000 + time.nanoseconds / 1e6 : 0;
      Object.assign(this, { [`${name}Ms`]: milliseconds, [name]: new Date(Math.round(milliseconds)) });
    }
  }
}

// WASI does not tell these.
for (const name of ["mode", "uid", "gid", "ino", "dev", "blocks", "birthtime", "birthtimeMs"]) {
  Object.defineProperty(Stats.prototype, name, { get: () => unsupported(`a file's \`${name}\``) });
}

export interface OpenFile {
  /** Reads from `position`, or else from where the last read ended. */
  read(length: number, position?: number): Uint8Array;
  write(bytes: Uint8Array, position?: number): void;
  stat(): Stats;
  sync(): void;
  truncate(size: number): void;
  close(): void;
}

function standardStream(fd: 0 | 1 | 2): OpenFile {
  const misuse = (syscall: string) => {
    throw systemError("bad-descriptor", syscall);
  };
  return {
    read: (length) => (fd === 0 ? readStdin(length) : misuse("read")),
    write: (bytes) => (fd === 0 ? misuse("write") : print(fd, bytes)),
    stat: () => new Stats({ type: "fifo" }),
    sync() {},
    truncate: () => misuse("ftruncate"),
    close() {},
  };
}

/** By descriptor. */
export const openFiles: (OpenFile | undefined)[] = [standardStream(0), standardStream(1), standardStream(2)];

export function fileOf(fd: number): OpenFile {
  const file = openFiles[fd];
  if (!file) throw systemError("bad-descriptor", "read");
  return file;
}

function bitsOf(flags: string): number {
  const { O_RDWR, O_WRONLY, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = constants;
  const bits = { "+": O_RDWR, w: O_WRONLY | O_CREAT | O_TRUNC, a: O_WRONLY | O_CREAT | O_APPEND, x: O_EXCL };
  return Object.entries(bits).reduce((all, [letter, bit]) => (flags.includes(letter) ? all | bit : all), 0);
}

export function open(path: Path, flags: string | number): OpenFile {
  if (STANDARD_STREAMS.includes(path as string)) return fileOf(STANDARD_STREAMS.indexOf(path as string));
  const bits = typeof flags === "string" ? bitsOf(flags) : flags;
  const has = (name: keyof typeof constants) => (bits & constants[name]) !== 0;
  const how = { create: has("O_CREAT"), exclusive: has("O_EXCL"), truncate: has("O_TRUNC") };
  const mode = { read: true, write: has("O_WRONLY") || has("O_RDWR") };
  const file = at("open", path, (top, path) => top.openAt({ symlinkFollow: !has("O_NOFOLLOW") }, path, how, mode));
  let offset = 0;
  return {
    read(length, position) {
      const pieces: Uint8Array[] = [];
      let start = position ?? offset;
      let left = length;
      while (left > 0) {
        const [piece, atEnd] = checked("read", undefined, () =>
          file.read(BigInt(Math.min(left, 1 << 20)), BigInt(start)),
        );
        if (atEnd) break;
        pieces.push(piece);
        start += piece.length;
        left -= piece.length;
      }
      if (position === undefined) offset = start;
      return concat(pieces);
    },
    write(bytes, position) {
      checked("write", undefined, () => {
        using stream = has("O_APPEND") ? file.appendViaStream() : file.writeViaStream(BigInt(position ?? offset));
        writeAll(stream, bytes);
      });
      if (position === undefined) offset += bytes.length;
    },
    stat: () => new Stats(checked("fstat", undefined, () => file.stat())),
    sync: () => checked("fsync", undefined, () => file.sync()),
    truncate: (size) => checked("ftruncate", undefined, () => file.setSize(BigInt(size))),
    close: () => file[Symbol.dispose](),
  };
}
