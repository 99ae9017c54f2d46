// A script may work out as it runs which of its own modules to load. Then those in its folder are all bundled.

import fs from "node:fs";
import path from "node:path";

const COMPUTED_LOAD = /\b(require|import)\((?!\s*(["'])[^"'\n]*\2\s*\))/;
const NEVER_LOADED = /^(node_modules|\.git|(__)?tests?(__)?)$|\.(test|spec|d)\./;
// These limits keep a script in a project's root from taking in the whole project.
const MAX_DEPTH = 2;
const MAX_NEIGHBOURS = 100;

/**
 * @param {import("esbuild").Metafile} metafile
 * @param {string} folder
 */
export function authorsFiles({ inputs }, folder) {
  const names = Object.keys(inputs).filter((name) => !/^(<.*>$|runtime[\w-]*:)/.test(name));
  return names.filter((name) => !name.split("/").includes("node_modules")).map((name) => path.resolve(folder, name));
}

/**
 * @template {{metafile: import("esbuild").Metafile}} Bundle
 * @param {(neighbours: string[]) => Promise<Bundle>} bundle
 * @param {string} entry
 */
export async function bundleWithNeighbours(bundle, entry) {
  const folder = path.dirname(entry);
  const alone = await bundle([]);
  const computes = authorsFiles(alone.metafile, folder).some((file) =>
    COMPUTED_LOAD.test(fs.readFileSync(file, "utf8")),
  );
  let neighbours = computes ? modulesIn(folder, MAX_DEPTH).filter((file) => file !== entry) : [];
  while (neighbours.length > 0 && neighbours.length <= MAX_NEIGHBOURS) {
    try {
      return await bundle(neighbours);
    } catch (error) {
      // One that cannot be built is left out, and is reported if the script does load it.
      const { errors = [] } = /** @type {import("esbuild").BuildFailure} */ (error);
      const places = errors.flatMap((it) => [it, ...it.notes]).map(({ location }) => location?.file ?? "");
      const sound = neighbours.filter((file) => !places.some((place) => path.resolve(folder, place) === file));
      neighbours = sound.length < neighbours.length ? sound : [];
    }
  }
  return alone;
}

/**
 * @param {string} folder
 * @param {number} depth
 * @returns {string[]}
 */
function modulesIn(folder, depth) {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !NEVER_LOADED.test(name));
  return entries.flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 ? modulesIn(file, depth - 1) : [];
    return entry.isFile() && /\.[cm]?[jt]s$/.test(file) ? [file] : [];
  });
}
