import { createHash } from "node:crypto";
import fs from "node:fs";

/** Such a name stays as it is, so that people can find the file. */
const PLAIN_NAME = /^[\w-][\w.-]{0,199}$/;

/**
 * One value that a hook remembers between calls, under the `state` grant. Its name can be any text.
 *
 * Calls of one hook take turns from their first use of state to their end, so a load and a save lose no update.
 * A call that is killed leaves the old value or the new one.
 */
export class State<T> {
  readonly #path: string;

  private constructor(folder: string, name: string) {
    this.#path = `${folder}/${PLAIN_NAME.test(name) ? name : `+${createHash("sha256").update(name).digest("hex")}`}`;
  }

  /** A value in `/state`, which lasts. */
  static lasting<T>(name: string): State<T> {
    return new State("/state", name);
  }

  /** A value in `/tmp`, which only this session sees. */
  static forSession<T>(name: string): State<T> {
    return new State("/tmp", name);
  }

  load(): T | undefined {
    const isSaved = fs.statSync(this.#path, { throwIfNoEntry: false });
    return isSaved && JSON.parse(fs.readFileSync(this.#path, "utf8"));
  }

  save(value: T): void {
    fs.writeFileSync(`${this.#path}~`, JSON.stringify(value));
    fs.renameSync(`${this.#path}~`, this.#path);
  }

  remove(): void {
    fs.rmSync(this.#path, { force: true });
  }
}
