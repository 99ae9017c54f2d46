// The synchronous functions of `fs`, by their names without `Sync`. The other forms are made from these.

import paths from "path-browserify";

import { rejectOptions, unsupported } from "../gaps.ts";
import { inEncoding, toBuffer } from "./buffer.ts";
import { crypto } from "./crypto.ts";
import * as files from "./files.ts";
import { at, codeOf, constants, Dirent, fileOf, type OpenFile, openFiles, type Path, Stats } from "./files.ts";
import { readStdinText } from "./stdio.ts";

type Data = string | Uint8Array;
export type Options = { encoding?: string | null; flag?: string | number } & Record<string, unknown>;
type Given = Options | string | null;

const MAX_LINKS = 40;

export const optionsOf = (given?: Given): Options => (typeof given === "string" ? { encoding: given } : (given ?? {}));
const positionOf = (position: unknown) => (position == null || Number(position) < 0 ? undefined : Number(position));

function withFile<T>(file: Path | number, flags: string | number, use: (file: OpenFile) => T): T {
  if (typeof file === "number") return use(fileOf(file));
  const opened = files.open(file, flags);
  try {
    return use(opened);
  } finally {
    opened.close();
  }
}

export function readFile(file: Path | number, given?: Given): string | Buffer {
  const { encoding, flag = "r" } = optionsOf(given);
  if ((file === 0 || file === "/dev/stdin") && (encoding === "utf8" || encoding === "utf-8")) return readStdinText();
  return inEncoding(
    withFile(file, flag, (opened) => opened.read(Infinity)),
    encoding,
  );
}

export function writeFile(file: Path | number, data: Data, given?: Given): void {
  const { encoding, flag = "w" } = optionsOf(given);
  const bytes = toBuffer(data, encoding);
  withFile(file, flag, (opened) => opened.write(bytes));
}

export function appendFile(file: Path | number, data: Data, given?: Given): void {
  writeFile(file, data, { flag: "a", ...optionsOf(given) });
}

export function copyFile(from: Path, to: Path, mode = 0): void {
  writeFile(to, readFile(from), { flag: mode & constants.COPYFILE_EXCL ? "wx" : "w" });
}

export const open = (path: Path, flags: string | number = "r"): number => openFiles.push(files.open(path, flags)) - 1;
export const fstat = (fd: number): Stats => fileOf(fd).stat();
export const fsync = (fd: number): void => fileOf(fd).sync();
export const ftruncate = (fd: number, size = 0): void => fileOf(fd).truncate(size);
export const truncate = (path: Path, size = 0): void => withFile(path, "r+", (file) => file.truncate(size));

export function close(fd: number): void {
  fileOf(fd).close();
  openFiles[fd] = undefined;
}

export function read(fd: number, into: Uint8Array, ...range: unknown[]): number {
  const given = typeof range[0] === "object" ? range[0] : { offset: range[0], length: range[1], position: range[2] };
  const { offset = 0, length = into.length - offset, position } = (given ?? {}) as Record<string, number>;
  const bytes = fileOf(fd).read(length, positionOf(position));
  into.set(bytes, offset);
  return bytes.length;
}

export function write(fd: number, data: Data, ...rest: unknown[]): number {
  const [offset = 0, length = Infinity] = rest as number[];
  const isText = typeof data === "string";
  const bytes = isText ? toBuffer(data, rest[1] as string) : data.subarray(offset, offset + length);
  fileOf(fd).write(bytes, positionOf(rest[isText ? 0 : 2]));
  return bytes.length;
}

const statBy =
  (syscall: "stat" | "lstat") =>
  (path: Path, options: Options = {}) => {
    rejectOptions(`fs.${syscall}`, options, ["bigint"]);
    try {
      return new Stats(at(syscall, path, (top, path) => top.statAt({ symlinkFollow: syscall === "stat" }, path)));
    } catch (error) {
      if (options.throwIfNoEntry === false && ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) return undefined;
      throw error;
    }
  };

export const [stat, lstat] = [statBy("stat"), statBy("lstat")];

export function access(path: Path, mode = 0): void {
  at("access", path, (top, path) => top.statAt({ symlinkFollow: true }, path));
  if (mode & constants.X_OK) unsupported("testing whether a file is executable");
}

export const readlink = (path: Path): string => at("readlink", path, (top, path) => top.readlinkAt(path));
export const unlink = (path: Path): void => at("unlink", path, (top, path) => top.unlinkFileAt(path));

export function rename(from: Path, to: Path): void {
  at("rename", from, (top, path) => top.renameAt(path, top, files.absolute(to)));
}

export function realpath(path: Path): string {
  const pending = paths.resolve(files.absolute(path)).split("/").reverse();
  let real = "/";
  let links = 0;
  while (pending.length > 0) {
    const next = paths.join(real, pending.pop() as string);
    if (!lstat(next)?.isSymbolicLink()) {
      real = next;
      continue;
    }
    if (++links > MAX_LINKS) throw files.systemError("loop", "stat", path);
    const target = readlink(next);
    if (target.startsWith("/")) real = "/";
    pending.push(...target.split("/").reverse());
  }
  return real;
}

export function utimes(path: Path, ...times: [Date | number, Date | number]): void {
  const [read, written] = times.map((time) => {
    const milliseconds = time instanceof Date ? time.getTime() : time * 1000;
    const val = {
      seconds: BigInt(Math.floor(milliseconds / 1000)),
      nanoseconds: Math.floor(milliseconds % 1000) * 1e6,
    };
    return { tag: "timestamp" as const, val };
  });
  at("utime", path, (top, path) => top.setTimesAt({ symlinkFollow: true }, path, read, written));
}

function entriesOf(folder: Path, recursive: unknown): Dirent[] {
  const entries = at("scandir", folder, (top, path) => {
    using opened = top.openAt({ symlinkFollow: true }, path, { directory: true }, { read: true });
    using listing = opened.readDirectory();
    const found = [];
    for (let entry; (entry = listing.readDirectoryEntry());) {
      found.push(new Dirent(entry.type, entry.name, folder instanceof URL ? path : String(folder)));
    }
    return found.sort((a, b) => (a.name < b.name ? -1 : 1));
  });
  const below = recursive ? entries.filter((entry) => entry.isDirectory()) : [];
  return [...entries, ...below.flatMap((entry) => entriesOf(paths.join(entry.path, entry.name), true))];
}

export function readdir(folder: Path, given?: Given): (string | Dirent)[] {
  const { withFileTypes, recursive } = optionsOf(given);
  const nameOf = ({ path, name }: Dirent) =>
    recursive ? paths.relative(files.absolute(folder), paths.join(path, name)) : name;
  return entriesOf(folder, recursive).map((entry) => (withFileTypes ? entry : nameOf(entry)));
}

/** With `recursive`, gives the first folder that it made. */
export function mkdir(path: Path, given?: Given): string | undefined {
  const make = () => at("mkdir", path, (top, path) => top.createDirectoryAt(path));
  if (!optionsOf(given).recursive) return void make();
  const whole = paths.resolve(files.absolute(path));
  try {
    make();
    return whole;
  } catch (error) {
    if (codeOf(error) === "EEXIST" && stat(path)?.isDirectory()) return undefined;
    if (codeOf(error) !== "ENOENT" || path === "") throw error;
  }
  const first = mkdir(paths.dirname(whole), given);
  make();
  return first;
}

export function mkdtemp(prefix: string): string {
  const path = prefix + crypto.randomBytes(3).toString("hex");
  mkdir(path);
  return path;
}

export function rmdir(path: Path, options: Options = {}): void {
  if (options.recursive) for (const { name } of entriesOf(path, false)) rm(`${files.absolute(path)}/${name}`, options);
  at("rmdir", path, (top, path) => top.removeDirectoryAt(path));
}

export function rm(path: Path, options: Options = {}): void {
  const found = lstat(path, { throwIfNoEntry: !options.force });
  if (found?.isDirectory() && !options.recursive) throw files.systemError("is-directory", "rm", path);
  if (found?.isDirectory()) rmdir(path, options);
  else if (found) unlink(path);
}
