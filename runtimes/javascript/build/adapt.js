// An esbuild plugin that joins a file written for Node to the runtime, which it knows as `__program`.

import fs from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

import esbuild from "esbuild";

const LITERAL = String.raw`(?:'[^'\\\n]*'|"[^"\\\n]*")`;
/** `require(path.join(__dirname, "lib", "util.js"))`, which a bundler cannot follow as written. */
const REQUIRE_BESIDE = new RegExp(
  String.raw`\brequire\(\s*(?:\w+\.)?(?:join|resolve)\(\s*__dirname((?:\s*,\s*${LITERAL})+)\s*,?\s*\)\s*\)`,
  "g",
);
/** Without its declaration, such a `require` is the bundler's. */
const OWN_REQUIRE = /\b(?:const|let|var) require = (?:\w+\.)?createRequire\(import\.meta\.url\)/g;
/** Packages whose only job is to find and load a native module. */
const NATIVE_LOADERS = /\.node$|^(bindings|node-gyp-build(-optional-packages)?|(@mapbox\/)?node-pre-gyp)$/;

/**
 * @param {esbuild.PluginBuild} build
 * @param {{entry: string, shown: (file: string) => string, loaders: string[]}} program
 */
export function adapt(build, { entry, shown, loaders }) {
  // A script's package may claim to have no side effects, though they are all that the script is for.
  build.onResolve({ filter: /^hookcell:entry$/ }, () => ({ path: entry, sideEffects: true }));
  build.onResolve({ filter: NATIVE_LOADERS }, ({ path: name, importer }) => {
    const what = name.endsWith(".node") ? name : importer.split("node_modules/").at(-1);
    return { errors: [{ text: `${what} is a native module, which cannot run in the sandbox` }] };
  });
  build.onResolve({ filter: /^[a-z]/ }, ({ path: name, kind }) => {
    if (isBuiltin(name) && kind === "import-statement") return { path: name, namespace: "runtime-import" };
    return isBuiltin(name) || /^(node|hookcell):/.test(name) ? { path: name, namespace: "runtime" } : undefined;
  });
  build.onLoad({ filter: /^hookcell:neighbours$/, namespace: "runtime" }, () => ({
    contents: `__program.require.neighbours = {${loaders.join()}};`,
    resolveDir: path.dirname(entry),
  }));
  build.onLoad({ filter: /./, namespace: "runtime" }, ({ path: name }) => ({
    contents: `module.exports = __program.require(${JSON.stringify(name)});`,
  }));
  build.onLoad({ filter: /./, namespace: "runtime-import" }, ({ path: name }) => ({ contents: asModule(name) }));
  // A file of no extension is taken for TypeScript, of which JavaScript is nearly a part.
  build.onLoad({ filter: /(\.[cm]?[jt]s|\/[^./]+)$/, namespace: "file" }, ({ path: file }) => {
    const written = new TextDecoder().decode(fs.readFileSync(file));
    const source = written.replace(OWN_REQUIRE, "").replace(REQUIRE_BESIDE, (call, /** @type {string} */ list) => {
      const parts = [...list.matchAll(new RegExp(LITERAL, "g"))].map(([literal]) => literal.slice(1, -1));
      return `require(${JSON.stringify(`./${path.join(...parts)}`)}${call.replace(/[^\n]/g, "")})`;
    });
    const transformed = esbuild.transform(source, {
      loader: /\.[cm]?js$/.test(file) ? "js" : "ts",
      sourcefile: file,
      sourcemap: "inline",
      sourcesContent: false,
      target: "es2024",
      define: ownNames(shown(file), file === entry),
    });
    // Thrown, a syntax error would be shown at the place that imports its file.
    return transformed.then(
      ({ code }) => ({ contents: code, loader: "js" }),
      (/** @type {esbuild.TransformFailure} */ { errors }) => ({ errors }),
    );
  });
}

/**
 * What a file can learn of itself.
 * @param {string} file
 * @param {boolean} isMain
 */
function ownNames(file, isMain) {
  const [filename, dirname] = [file, path.dirname(file)];
  const url = pathToFileURL(path.resolve("/", file)).href;
  return {
    __filename: JSON.stringify(filename),
    __dirname: JSON.stringify(dirname),
    "import.meta": JSON.stringify({ url, filename, dirname, dir: dirname, main: isMain }),
    "module.filename": JSON.stringify(filename),
    "module.parent": isMain ? "null" : "__program.main",
    "require.main": isMain ? "module" : "__program.main",
    "require.main.filename": "__program.main.filename",
  };
}

/**
 * One of Node's modules with its exports spelt out, so that a call pays only for those that the script uses.
 * @param {string} name
 */
function asModule(name) {
  const keys = Object.keys(createRequire(import.meta.url)(name)).filter((key) => /^(?!default$)[a-z]\w*$/i.test(key));
  const members = keys.map((key) => `var _${key} = /* @__PURE__ */ __program.member(whole, "${key}");`);
  const exports = keys.map((key) => `_${key} as ${key}`);
  return `var whole = __program.require("${name}"); ${members.join("")} export { whole as default, ${exports.join()} };`;
}
