// Turns an author's files into the text of one function, without running any of them.

import fs from "node:fs";
import { isBuiltin, SourceMap } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

import esbuild from "esbuild";

/** Nothing runs QuickJS's own promise jobs, so `await` becomes calls on the runtime's `Promise`. */
export const WITHOUT_NATIVE_PROMISES = {
  "async-await": false,
  "async-generator": false,
  "for-await": false,
  "dynamic-import": false,
  using: false,
};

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
 * @param {string} entry The real path of the first file.
 * @param {boolean} isPlugin A plugin goes to other machines, so its paths are relative.
 */
export async function bundleProgram(entry, isPlugin) {
  const folder = path.dirname(entry);
  /** @type {(file: string) => string} */
  const shown = (file) => (isPlugin ? path.relative(folder, file) : file);
  /** @type {(format: esbuild.Format) => Promise<esbuild.BuildResult<{write: false, metafile: true}>>} */
  const bundle = (format) =>
    esbuild.build({
      absWorkingDir: folder,
      stdin: {
        contents: isPlugin
          ? `import hook from ${JSON.stringify(entry)}; __program.exported = hook;`
          : `import ${JSON.stringify(entry)};`,
        resolveDir: folder,
      },
      bundle: true,
      write: false,
      metafile: true,
      platform: "node",
      format,
      sourcemap: "inline",
      sourcesContent: false,
      // A script's package may claim to have no side effects, though they are all that the script is for.
      ignoreAnnotations: true,
      supported: { "dynamic-import": false },
      logLevel: "silent",
      plugins: [{ name: "hookcell", setup: (/** @type {esbuild.PluginBuild} */ build) => adapt(build, entry, shown) }],
    });
  // Only the first format allows sloppy code, and only the second a top-level `await`.
  const { outputFiles, metafile } = await bundle("iife").catch(() => bundle("esm"));

  const [body, map] = outputFiles[0].text.split(/^(?=\/\/# sourceMappingURL=data:.*\n$(?![^]))/m);
  const lowered = await esbuild.transform(`(async function (require, module, __program) {${body}})\n${map}`, {
    supported: WITHOUT_NATIVE_PROMISES,
    sourcemap: "external",
    sourcesContent: false,
  });
  const inputs = Object.entries(metafile.inputs).filter(([name]) => !/^(<stdin>|<define:.*>|runtime:.*)$/.test(name));
  const imports = inputs.flatMap(([, input]) => input.imports);
  const program = {
    path: shown(entry),
    code: lowered.code,
    origins: originsOfLines(lowered, (source) => shown(path.resolve(folder, source))),
    isModule: metafile.inputs[path.basename(entry)]?.format === "esm",
    absent: imports.filter((it) => it.external).map((it) => it.path),
  };
  const files = inputs.map(([name]) => path.resolve(folder, name));
  return { program, files: files.filter((file) => !file.split(path.sep).includes("node_modules")) };
}

/**
 * @param {esbuild.PluginBuild} build
 * @param {string} entry
 * @param {(file: string) => string} shown
 */
function adapt(build, entry, shown) {
  build.onResolve({ filter: NATIVE_LOADERS }, ({ path: name, importer }) => {
    const what = name.endsWith(".node") ? name : importer.split("node_modules/").at(-1);
    return { errors: [{ text: `${what} is a native module, which cannot run in the sandbox` }] };
  });
  build.onResolve({ filter: /^[a-z]/ }, ({ path: name }) =>
    isBuiltin(name) || /^(node|hookcell):/.test(name) ? { path: name, namespace: "runtime" } : undefined,
  );
  build.onLoad({ filter: /./, namespace: "runtime" }, ({ path: name }) => ({
    contents: `module.exports = __program.require(${JSON.stringify(name)});`,
  }));
  // A file of no extension is taken for TypeScript, of which JavaScript is nearly a part.
  build.onLoad({ filter: /(\.[cm]?[jt]s|\/[^./]+)$/, namespace: "file" }, async ({ path: file }) => {
    const written = new TextDecoder().decode(fs.readFileSync(file));
    const source = written.replace(OWN_REQUIRE, "").replace(REQUIRE_BESIDE, (call, /** @type {string} */ list) => {
      const parts = [...list.matchAll(new RegExp(LITERAL, "g"))].map(([literal]) => literal.slice(1, -1));
      return `require(${JSON.stringify(`./${path.join(...parts)}`)}${call.replace(/[^\n]/g, "")})`;
    });
    const { code } = await esbuild.transform(source, {
      loader: /\.[cm]?js$/.test(file) ? "js" : "ts",
      sourcefile: file,
      sourcemap: "inline",
      sourcesContent: false,
      target: "es2024",
      define: ownNames(shown(file), file === entry),
    });
    return { contents: code, loader: "js" };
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
 * The `file:line` that each line of the code came from, for stack traces.
 * @param {{code: string, map: string}} lowered
 * @param {(source: string) => string} shown
 */
function originsOfLines({ code, map }, shown) {
  const sourceMap = new SourceMap(JSON.parse(map));
  return code.split("\n").map((text, line) => {
    const origin = sourceMap.findEntry(line, text.length - text.trimStart().length);
    const isAuthors =
      "originalSource" in origin && origin.generatedLine === line && !/^<|^runtime:/.test(origin.originalSource);
    return isAuthors ? `${shown(origin.originalSource)}:${origin.originalLine + 1}` : "";
  });
}
