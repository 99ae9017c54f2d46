// The `require` for what the bundler left: Node's modules, and names that a script works out as it runs.

import paths from "path-browserify";

import { unsupported } from "../gaps.ts";
import { fs } from "./fs-async.ts";
import { url } from "./small-modules.ts";

const ENDINGS = ["", ".js", ".ts", "/index.js", "/index.ts"];

export interface Known {
  /** What the script names that was not installed when it was built. */
  absent?: string[];
  /** The bundled files of its folder, by path. */
  neighbours?: Record<string, () => unknown>;
}

const notFound = (name: string) =>
  Object.assign(new Error(`Cannot find module '${name}'`), { code: "MODULE_NOT_FOUND" });

export function load(
  name: string,
  modules: Record<string, object>,
  { absent = [], neighbours = {} }: Known = {},
): unknown {
  const bare = name.startsWith("node:") ? name.slice("node:".length) : name;
  if (Object.hasOwn(modules, bare)) return modules[bare];
  if (absent.includes(name)) throw notFound(name);

  const file = name.startsWith("file:") ? url.fileURLToPath(name) : paths.normalize(name);
  const ending = ENDINGS.find((ending) => Object.hasOwn(neighbours, file + ending));
  if (ending !== undefined) return neighbours[file + ending]();
  if (!/^\/.*\.json$/.test(file)) return unsupported(`loading \`${name}\`, which the build could not foresee`);
  if (!fs.existsSync(file)) throw notFound(name);
  return JSON.parse(new TextDecoder().decode(fs.readFileSync(file) as Buffer));
}
