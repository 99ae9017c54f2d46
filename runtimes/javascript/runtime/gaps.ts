// Scripts swallow errors. So whatever Node has and this runtime lacks tells the host before it throws.

import * as program from "hookcell:plugin/program@1.0.0";

/** The names in one of Node's objects or functions, or just its kind. */
export type Shape = "value" | "function" | { [name: string]: Shape };

export function unsupported(feature: string): never {
  program.unsupported(feature);
  throw new Error(`${feature} is not supported in hookcell's sandbox`);
}

/** What QuickJS throws at limits that are far lower than Node's. */
const ENGINE_LIMIT = /^(too many (function )?arguments|Maximum call stack size|stack overflow|string too long)/;

/** Reports an error that Node would not have thrown. The engine shows each new error to `Error.prepareStackTrace`. */
export function reportEngineLimit(error: Error): void {
  if (ENGINE_LIMIT.test(error.message)) program.unsupported(`more than QuickJS can take (${error.message})`);
}

/** Reports any of these options that is set. */
export function rejectOptions(api: string, options: object, names: string[]): void {
  const given = names.find((name) => Reflect.get(options, name));
  if (given) unsupported(`the \`${given}\` option of ${api}`);
}

/** Something that may be imported, tested for and extended, but not used. */
export function standIn(name: string): object {
  const use = () => unsupported(name);
  const isInspection = (key: string | symbol) => typeof key === "symbol" || ["prototype", "then"].includes(key);
  return new Proxy(function () {}, {
    apply: use,
    construct: use,
    get: (target, key) => (isInspection(key) ? Reflect.get(target, key) : unsupported(`${name}.${String(key)}`)),
  });
}

/** Gives `ours` a stand-in for each name that only Node's has. */
export function fillGaps(ours: object, node: Shape, prefix: string): void {
  if (typeof node === "string" || !Object.isExtensible(ours)) return;
  for (const [key, shape] of Object.entries(node)) {
    const name = prefix + key;
    if (key in ours) {
      const member: unknown = Object.getOwnPropertyDescriptor(ours, key)?.value;
      if (Object(member) === member) fillGaps(member as object, shape, `${name}.`);
    } else {
      Object.defineProperty(ours, key, {
        configurable: true,
        get: () => (shape === "value" ? unsupported(name) : standIn(name)),
        set(this: object, value: unknown) {
          Object.defineProperty(this, key, { value, configurable: true, enumerable: true, writable: true });
        },
      });
    }
  }
}

export function isGap(owner: object, key: string): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(owner, key);
  return descriptor?.get !== undefined && !descriptor.enumerable;
}

/** Adds or replaces members as the language's own are defined: out of sight of `for … in`. */
export function define<T extends object>(owner: T, members: Record<string, unknown> & ThisType<T>): void {
  for (const [key, value] of Object.entries(members)) {
    Object.defineProperty(owner, key, { value, configurable: true, writable: true, enumerable: false });
  }
}
